sinew_library(farm)
sinew_sources(sinew_farm .)
target_link_libraries(sinew_farm PUBLIC sinew::formats)
