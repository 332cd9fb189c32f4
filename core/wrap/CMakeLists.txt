sinew_library(wrap)
sinew_sources(sinew_wrap .)
target_link_libraries(sinew_wrap PUBLIC sinew::solve PRIVATE hwy::hwy)
