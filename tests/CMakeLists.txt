find_package(GTest CONFIG REQUIRED)
find_package(tinyobjloader CONFIG REQUIRED)
include(GoogleTest)

sinew_library(test_programs support/programs.cpp)
target_compile_definitions(sinew_test_programs PRIVATE SINEW_PROGRAMS="$<TARGET_FILE_DIR:sinew>")

sinew_executable(sinew_tests
  client/cli_test.cpp
  client/formats_test.cpp
  client/gltf_test.cpp
  client/job_test.cpp
  client/obj_nurbs_test.cpp
  client/ply_test.cpp
  client/spaces_test.cpp
  client/usd_test.cpp
  core/crossings_test.cpp
  core/curvenet_test.cpp
  core/first_setup_test.cpp
  core/geometry_test.cpp
  core/glsl_test.cpp
  core/implicit_test.cpp
  core/muscle_test.cpp
  core/picture_test.cpp
  core/shell_test.cpp
  core/skin_test.cpp
  core/skinning_test.cpp
  core/solve_test.cpp
  core/tail_test.cpp
  core/volume_file_test.cpp
  core/wrap_test.cpp
  server/cache_test.cpp
  server/creature_test.cpp
  server/implicit_rig_test.cpp
  server/messy_test.cpp
  server/operation_test.cpp
  server/preview_test.cpp
  server/production_test.cpp
  server/service_test.cpp
  server/skin_rig_test.cpp
  server/stream_test.cpp
  server/tail_rig_test.cpp
  server/wig_test.cpp
  server/wiring_test.cpp
  fuzz/findings_test.cpp
  fuzz/property_test.cpp
  support/shapes.cpp
  support/wigs.cpp
  client/input_limits_test.cpp
  client/landmarks_test.cpp
  client/misreadings_test.cpp
  server/coiled_hair_test.cpp
  schema/probe.cpp
  schema/scenes.cpp
  schema/schema_test.cpp)
target_compile_definitions(sinew_tests PRIVATE
  SINEW_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
  SINEW_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
target_link_libraries(sinew_tests PRIVATE
  sinew::client sinew::creature sinew::examples sinew::fuzz_subjects sinew::implicit sinew::job sinew::nodes sinew::picture
  sinew::server sinew::tail sinew::test_programs sinew::wig
  GTest::gmock GTest::gtest_main hwy::hwy OpenVDB::openvdb prometheus-cpp::core tinyobjloader::tinyobjloader)
sinew_batch(sinew_tests 5 core/volume_file_test.cpp server/messy_test.cpp)
# The product does the tests' work, so optimising them further would only cost build time.
target_compile_options(sinew_tests PRIVATE -O1)
add_dependencies(sinew_tests sinew sinewd)
# scripts/test builds sinew-usd once, in build/bin, and every preset finds it there.
set(finds_usd ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/build/bin)
gtest_discover_tests(sinew_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 ${finds_usd})
add_test(NAME OpenUsd.AcceptsWhatSinewWrites
  COMMAND ${PROJECT_SOURCE_DIR}/build/tools/usd/bin/python
          ${CMAKE_CURRENT_SOURCE_DIR}/usd/test_openusd.py $<TARGET_FILE:sinew>)
set_tests_properties(OpenUsd.AcceptsWhatSinewWrites PROPERTIES TIMEOUT 600 ${finds_usd})
add_test(NAME Daemon.ServesOtherClientsWithinItsLimits
  COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/server/daemon_test.py $<TARGET_FILE_DIR:sinewd>
          ${PROJECT_SOURCE_DIR}/build/tools/grpcurl/bin/grpcurl)
set_tests_properties(Daemon.ServesOtherClientsWithinItsLimits PROPERTIES TIMEOUT 600)

add_subdirectory(bench)
add_subdirectory(blender)
add_subdirectory(compatibility)
add_subdirectory(farm)
add_subdirectory(fuzz)
add_subdirectory(manual)
add_subdirectory(python)
add_subdirectory(sanitised)
