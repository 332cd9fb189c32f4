sinew_library(examples)
sinew_sources(sinew_examples .)
target_link_libraries(sinew_examples PUBLIC sinew::job)
