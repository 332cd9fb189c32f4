set(messages creature curvenet geometry growth implicit input inspection job picture report rig
             tail wig wrap)
list(TRANSFORM messages REPLACE "(.+)" "sinew/v1/\\1.proto")

add_library(sinew_proto)
add_library(sinew::proto ALIAS sinew_proto)
protobuf_generate(TARGET sinew_proto PROTOS ${messages} sinew/v1/service.proto LANGUAGE cpp
                  IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
protobuf_generate(TARGET sinew_proto PROTOS sinew/v1/service.proto LANGUAGE grpc
                  IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR}
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
target_compile_features(sinew_proto PUBLIC cxx_std_20)
target_include_directories(sinew_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(sinew_proto PUBLIC protobuf::libprotobuf gRPC::grpc++)
