sinew_executable(sinew-assimp main.cpp)
target_link_libraries(sinew-assimp PRIVATE PkgConfig::assimp)
sinew_optimise_lightly(sinew-assimp)
add_dependencies(sinew_formats sinew-assimp)
