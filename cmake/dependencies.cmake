find_package(Protobuf REQUIRED) # Debian ships no config file for it.
foreach(package gRPC Eigen3 TBB fmt spdlog embree hwy nanoflann CLI11 prometheus-cpp)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(Threads REQUIRED) # glslang's config file uses these three without finding them.
foreach(package SPIRV-Tools SPIRV-Tools-opt glslang)
  find_package(${package} CONFIG REQUIRED)
endforeach()
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
foreach(package draco meshoptimizer nlohmann_json)
  find_package(${package} CONFIG REQUIRED)
endforeach()

# Last, because OpenVDB's module folder holds its own FindTBB.cmake.
list(APPEND CMAKE_MODULE_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/OpenVDB)
find_package(OpenVDB REQUIRED)
set(BUILD_SHARED_LIBS OFF) # FindOpenVDB.cmake switches it on.
