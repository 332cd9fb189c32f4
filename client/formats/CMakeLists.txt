sinew_library(formats
  edge_chains.cpp files.cpp formats.cpp gltf_file.cpp gltf_mesh.cpp gltf_model.cpp gltf_reader.cpp
  gltf_skeleton.cpp gltf_writer.cpp hair.cpp landmarks.cpp obj_nurbs.cpp obj_reader.cpp
  obj_writer.cpp ply_attributes.cpp ply_reader.cpp ply_tables.cpp ply_writer.cpp png.cpp
  programs.cpp tfx.cpp usd.cpp dependencies.cpp drafts.cpp input_limits.cpp text_table.cpp)
target_link_libraries(sinew_formats PUBLIC sinew::types PRIVATE PkgConfig::tinygltf PNG::PNG protobuf::libprotobuf)
sinew_batch(sinew_formats 8)
