add_subdirectory(nodes)

sinew_library(server
  evaluator.cpp machine.cpp metrics.cpp plan.cpp worker_pool.cpp
  bake_stream.cpp call_record.cpp intake.cpp preview_stream.cpp server.cpp)
target_compile_definitions(sinew_server PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinew_server PUBLIC sinew::wire
  PRIVATE sinew::nodes OpenSSL::Crypto prometheus-cpp::core spdlog::spdlog TBB::tbb)
sinew_batch(sinew_server 5)

sinew_executable(sinewd sinewd.cpp)
target_compile_definitions(sinewd PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinewd PRIVATE sinew::server CLI11::CLI11 gRPC::grpc++_reflection
                                     prometheus-cpp::pull spdlog::spdlog)
target_compile_options(sinewd PRIVATE -O0)
