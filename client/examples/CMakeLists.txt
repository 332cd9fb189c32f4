sinew_library(examples bust.cpp limb.cpp)
target_link_libraries(sinew_examples PUBLIC sinew::types)
