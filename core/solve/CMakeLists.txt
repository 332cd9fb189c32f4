sinew_library(solve)
sinew_sources(sinew_solve .)
target_link_libraries(sinew_solve PUBLIC sinew::geometry PRIVATE hwy::hwy)
