sinew_library(formats)
sinew_sources(sinew_formats . gltf hair landmarks obj ply usd)
target_link_libraries(sinew_formats PUBLIC sinew::types PRIVATE PkgConfig::tinygltf PNG::PNG protobuf::libprotobuf)
