# The service, its client and their tests under a sanitiser, against the ordinary solvers. Only
# scripts/sanitise builds these.
get_target_property(server_sources sinew_server SOURCES)
list(TRANSFORM server_sources PREPEND ${PROJECT_SOURCE_DIR}/server/)
list(APPEND server_sources ../../server/nodes/cache.cpp
  ../../client/cpp/client.cpp ../../client/cpp/exchange.cpp ../../client/cpp/preview.cpp)
set_source_files_properties(${server_sources} PROPERTIES UNITY_GROUP service)
set(other_tests ../core/base/parallel_test.cpp ../server/nodes/general/picture_test.cpp)
set_source_files_properties(${other_tests} PROPERTIES UNITY_GROUP other_tests)

foreach(sanitiser address thread)
  set(name sinew_${sanitiser}_tests)
  sinew_executable(${name} EXCLUDE_FROM_ALL ${server_sources} ${other_tests})
  sinew_sources(${name} ../server)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # They are linted elsewhere.
  target_compile_definitions(${name} PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
  target_compile_options(${name} PRIVATE -fsanitize=${sanitiser} -fno-omit-frame-pointer -Og -g1)
  # Told of a sanitiser, Eigen and protobuf lay out their data unlike the ordinary libraries.
  target_compile_options(${name} PRIVATE -U__SANITIZE_ADDRESS__ -U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1)
  # The libraries hold some of the same functions, and the first, sanitised, definition wins.
  target_link_options(${name} PRIVATE -fsanitize=${sanitiser} LINKER:--allow-multiple-definition)
  target_link_libraries(${name} PRIVATE sinew::nodes sinew::test_support sinew::wig
    GTest::gtest_main OpenSSL::Crypto prometheus-cpp::core spdlog::spdlog TBB::tbb)
  add_dependencies(${name} sinewd)
endforeach()

add_library(sinew_grpc_order OBJECT EXCLUDE_FROM_ALL grpc_order.cpp)
sinew_configure(sinew_grpc_order)
target_link_libraries(sinew_thread_tests PRIVATE sinew_grpc_order)
