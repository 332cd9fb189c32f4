sinew_library(creature)
sinew_sources(sinew_creature . autorig muscle skin)
target_link_libraries(sinew_creature PUBLIC sinew::solve PRIVATE hwy::hwy)
