cmake_minimum_required(VERSION 3.25)
project(Sinew VERSION 1.1.0 LANGUAGES C CXX)

option(SINEW_BUILD_TESTS "Build the tests and the benchmark" ON)

# The programs find their helpers beside them.
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(wire)
add_subdirectory(server)
add_subdirectory(client)
sinew_optimise_lightly(sinew sinew_client sinew_examples sinew_farm sinew_job sinew_nodes
                       sinew_proto sinew_server)

include(cmake/install.cmake)

if(SINEW_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
