add_subdirectory(nodes)

sinew_library(server bake.cpp bake_stream.cpp evaluator.cpp plan.cpp server.cpp
              worker_pool.cpp)
target_compile_definitions(sinew_server PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinew_server PUBLIC sinew::wire PRIVATE sinew::nodes spdlog::spdlog TBB::tbb)
sinew_batch(sinew_server 8 server.cpp)

sinew_executable(sinewd sinewd.cpp)
target_compile_definitions(sinewd PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinewd PRIVATE sinew::server CLI11::CLI11 spdlog::spdlog)
