sinew_executable(sinew_bench EXCLUDE_FROM_ALL
  blob_timer.cpp file_timer.cpp sinew_bench.cpp skin_timers.cpp tail_timer.cpp)
sinew_batch(sinew_bench 8)
target_link_libraries(sinew_bench PRIVATE
  sinew::client sinew::creature sinew::formats sinew::implicit sinew::server sinew::tail
  sinew::wig
  spdlog::spdlog TBB::tbb)

sinew_executable(service_bench EXCLUDE_FROM_ALL
  service_bench.cpp service_costs.cpp service_failover.cpp service_hair.cpp service_latency.cpp
  service_load.cpp service_processes.cpp service_transport.cpp
  ../support/programs.cpp ../support/shapes.cpp)
sinew_batch(service_bench 10)
target_compile_definitions(service_bench PRIVATE SINEW_PROGRAMS="$<TARGET_FILE_DIR:sinew>")
target_compile_options(service_bench PRIVATE -O1) # What it times is in the libraries.
target_link_libraries(service_bench PRIVATE
  sinew::examples sinew::geometry GTest::gtest hwy::hwy spdlog::spdlog)

add_subdirectory(libraries)
