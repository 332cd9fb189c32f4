sinew_library(anatomy)
sinew_sources(sinew_anatomy .)
sinew_sources(sinew_anatomy face)
target_link_libraries(sinew_anatomy PUBLIC sinew::geometry)
