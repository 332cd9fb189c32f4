# A project of its own, because OpenUSD brings a TBB that cannot share a process with Sinew's.
cmake_minimum_required(VERSION 3.25)
project(SinewUsd LANGUAGES C CXX)

find_package(Eigen3 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(pxr CONFIG REQUIRED)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(plain_data character geometry object_paths parts pose rebinding space subdivision surface_maps)
list(TRANSFORM plain_data APPEND .cpp)
list(TRANSFORM plain_data PREPEND ${root}/core/geometry/)
list(APPEND plain_data ${root}/client/formats/image_files.cpp)
add_executable(sinew-usd ${sources} ${plain_data})
target_compile_features(sinew-usd PRIVATE cxx_std_20)
target_compile_options(sinew-usd PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                         -Wno-deprecated)
target_include_directories(sinew-usd PRIVATE ${root})
target_link_libraries(sinew-usd PRIVATE
  ar pcp ts usd usdGeom usdShade usdSkel usdUtils Eigen3::Eigen fmt::fmt-header-only)
# OpenUSD needs the newer C++ library that lies beside it, which is found only at run time.
target_link_options(sinew-usd PRIVATE LINKER:--allow-shlib-undefined)
set_target_properties(sinew-usd PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_MODE GROUP INSTALL_RPATH_USE_LINK_PATH ON)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP usd)
set_source_files_properties(${plain_data} PROPERTIES UNITY_GROUP plain_data)
install(TARGETS sinew-usd)
