sinew_library(picture caption.cpp picture.cpp)
target_link_libraries(sinew_picture PUBLIC sinew::geometry PRIVATE PkgConfig::stb)
