sinew_library(wrap)
sinew_sources(sinew_wrap .)
sinew_sources(sinew_wrap character)
target_link_libraries(sinew_wrap PUBLIC sinew::solve PRIVATE sinew::anatomy hwy::hwy)
