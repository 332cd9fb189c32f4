file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/*.proto)

add_library(sinew_proto)
add_library(sinew::proto ALIAS sinew_proto)
protobuf_generate(TARGET sinew_proto PROTOS ${protos} LANGUAGE cpp
                  IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
protobuf_generate(TARGET sinew_proto PROTOS sinew/v1/service.proto LANGUAGE grpc
                  IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR}
                  GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
target_compile_features(sinew_proto PUBLIC cxx_std_20)
target_include_directories(sinew_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(sinew_proto PUBLIC protobuf::libprotobuf gRPC::grpc++)
# One translation unit halves its build time. protoc gives two static tables the same names in every
# file, so each file's are renamed.
set_target_properties(sinew_proto PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 UNITY_BUILD_UNIQUE_ID SINEW_FILE
  UNITY_BUILD_CODE_BEFORE_INCLUDE [[
#include <google/protobuf/generated_message_reflection.h>
#define SINEW_PASTE(a, b) a##b
#define SINEW_JOIN(a, b) SINEW_PASTE(a, b)
#define schemas SINEW_JOIN(SINEW_FILE, _schemas)
#define file_default_instances SINEW_JOIN(SINEW_FILE, _default_instances)]])

# The generator has its own copy of the annotations' classes, so that core waits for no others.
add_executable(sinew_generate generate.cpp)
set(options_folder ${CMAKE_CURRENT_BINARY_DIR}/generator)
file(MAKE_DIRECTORY ${options_folder})
protobuf_generate(TARGET sinew_generate PROTOS sinew/v1/options.proto LANGUAGE cpp
                  IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} PROTOC_OUT_DIR ${options_folder})
sinew_configure(sinew_generate)
target_include_directories(sinew_generate SYSTEM PRIVATE ${options_folder})
target_compile_options(sinew_generate PRIVATE -O0 -fno-sanitize=all)
target_link_libraries(sinew_generate PRIVATE protobuf::libprotobuf fmt::fmt)
set_target_properties(sinew_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${options_folder})

# The Python package and the Blender add-on run from the source tree, so their copies go there.
# Python's is also committed, because `pip install git+URL` has no protoc to make it with.
set(generated ${PROJECT_BINARY_DIR}/generated)
set(python_schema ${PROJECT_SOURCE_DIR}/client/python/sinew/schema.binpb)
set(blender_parameters ${PROJECT_SOURCE_DIR}/client/blender/sinew_blender/parameters.json)
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/descriptors.binpb)
list(TRANSFORM protos REPLACE "sinew/v1/(.+)\\.proto" "${generated}/core/parameters/\\1.h"
     OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${descriptors} ${headers} ${generated}/server/nodes/dispatch.h ${blender_parameters}
  COMMAND protobuf::protoc -o ${descriptors} ${protos}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${descriptors} ${python_schema}
  COMMAND protobuf::protoc -o ${descriptors} --include_imports --include_source_info ${protos}
  COMMAND sinew_generate ${descriptors} ${generated} ${blender_parameters}
  DEPENDS sinew_generate ${protos}
  COMMENT "Generating from the nodes' annotations"
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
add_custom_target(sinew_schema DEPENDS ${descriptors})
add_dependencies(sinew_types sinew_schema)
target_include_directories(sinew_types PUBLIC $<BUILD_INTERFACE:${generated}>)
