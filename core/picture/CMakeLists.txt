sinew_library(picture)
sinew_sources(sinew_picture .)
target_link_libraries(sinew_picture PUBLIC sinew::geometry PRIVATE PkgConfig::stb)
