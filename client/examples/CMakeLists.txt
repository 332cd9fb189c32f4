sinew_library(examples bust.cpp)
target_link_libraries(sinew_examples PUBLIC sinew::types)
