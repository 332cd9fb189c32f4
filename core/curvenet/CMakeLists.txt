sinew_library(curvenet)
sinew_sources(sinew_curvenet .)
target_link_libraries(sinew_curvenet PUBLIC sinew::geometry PRIVATE sinew::solve)
