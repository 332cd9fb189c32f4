sinew_library(anatomy)
sinew_sources(sinew_anatomy .)
target_link_libraries(sinew_anatomy PUBLIC sinew::geometry)
