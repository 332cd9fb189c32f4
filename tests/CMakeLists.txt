find_package(GTest CONFIG REQUIRED)
find_package(tinyobjloader CONFIG REQUIRED)

sinew_library(test_programs support/programs.cpp)
target_compile_definitions(sinew_test_programs PRIVATE SINEW_PROGRAMS="$<TARGET_FILE_DIR:sinew>")

sinew_library(test_support)
sinew_sources(sinew_test_support support EXCEPT support/programs.cpp)
sinew_optimise_lightly(sinew_test_support)
target_compile_definitions(sinew_test_support PUBLIC
  SINEW_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
  SINEW_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
target_link_libraries(sinew_test_support PUBLIC
  sinew::client sinew::examples sinew::server sinew::test_programs GTest::gmock hwy::hwy)

# Adds every test file in and below the named folders, as one translation unit. A file that includes
# OpenVDB is compiled alone, because scripts/lint needs another clang-tidy for it.
function(sinew_test_folders)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  list(TRANSFORM files REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
  list(REMOVE_DUPLICATES folders)
  sinew_sources(sinew_tests ${folders} ALONE core/implicit/openvdb_test.cpp)
endfunction()

sinew_executable(sinew_tests fuzz/property_test.cpp)
sinew_test_folders(core)
sinew_test_folders(server wire)
sinew_test_folders(client)
sinew_test_folders(schema)
set_source_files_properties(fuzz/property_test.cpp PROPERTIES UNITY_GROUP schema)
target_link_libraries(sinew_tests PRIVATE
  sinew::creature sinew::fuzz_subjects sinew::implicit sinew::job sinew::nodes sinew::picture
  sinew::tail sinew::test_support sinew::wig
  GTest::gtest_main OpenVDB::openvdb prometheus-cpp::core tinyobjloader::tinyobjloader)
# The product does the tests' work, so optimising them would only cost build time.
target_compile_options(sinew_tests PRIVATE -O0)
# The linker keeps the first copy of an inline function, and with the tests' unoptimised copies the
# solvers run ten times slower. Options precede objects on its command line, so these copies win.
set(optimised types geometry anatomy solve curvenet wrap wig expression implicit creature tail picture
  formats examples nodes test_support)
list(TRANSFORM optimised REPLACE ".+" "$<TARGET_FILE:sinew_\\0>")
target_link_options(sinew_tests PRIVATE LINKER:--whole-archive ${optimised} LINKER:--no-whole-archive)
add_dependencies(sinew_tests sinew sinewd)
# scripts/test builds sinew-usd once, in build/bin, and every preset finds it there.
set(finds_usd ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${PROJECT_SOURCE_DIR}/build/bin)
file(GENERATE OUTPUT suites.cmake CONTENT "set(program [[$<TARGET_FILE:sinew_tests>]])
set(environment [[${finds_usd}]])
include([[${CMAKE_CURRENT_SOURCE_DIR}/suites.cmake]])")
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/suites.cmake)
add_test(NAME OpenUsd.AcceptsWhatSinewWrites
  COMMAND ${PROJECT_SOURCE_DIR}/build/tools/usd/bin/python
          ${CMAKE_CURRENT_SOURCE_DIR}/usd/test_openusd.py $<TARGET_FILE:sinew>)
# ctest starts the tests of highest COST, in seconds, first, so that no core idles at the end.
set_tests_properties(OpenUsd.AcceptsWhatSinewWrites PROPERTIES TIMEOUT 600 COST 20 ${finds_usd})
add_test(NAME Daemon.ServesOtherClientsWithinItsLimits
  COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/server/daemon_test.py $<TARGET_FILE_DIR:sinewd>
          ${PROJECT_SOURCE_DIR}/build/tools/grpcurl/bin/grpcurl)
set_tests_properties(Daemon.ServesOtherClientsWithinItsLimits PROPERTIES TIMEOUT 600)

add_subdirectory(bench)
add_subdirectory(blender)
add_subdirectory(compatibility)
add_subdirectory(farm)
add_subdirectory(formats)
add_subdirectory(fuzz)
add_subdirectory(manual)
add_subdirectory(python)
add_subdirectory(sanitised)
