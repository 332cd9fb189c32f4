sinew_library(wearing)
sinew_sources(sinew_wearing .)
target_link_libraries(sinew_wearing PUBLIC sinew::anatomy)
