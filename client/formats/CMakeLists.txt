sinew_library(formats edge_chains.cpp files.cpp formats.cpp hair.cpp landmarks.cpp obj_reader.cpp
              obj_writer.cpp ply_attributes.cpp ply_reader.cpp ply_tables.cpp ply_writer.cpp
              png.cpp tfx.cpp)
target_link_libraries(sinew_formats PUBLIC sinew::types PRIVATE PNG::PNG protobuf::libprotobuf)
