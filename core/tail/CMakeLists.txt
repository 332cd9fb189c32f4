sinew_library(tail)
sinew_sources(sinew_tail .)
target_link_libraries(sinew_tail PUBLIC sinew::geometry PRIVATE hwy::hwy)
