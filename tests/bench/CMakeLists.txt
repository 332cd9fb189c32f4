sinew_executable(sinew_bench
  blob_timer.cpp file_timer.cpp sinew_bench.cpp skin_timers.cpp tail_timer.cpp)
sinew_batch(sinew_bench 8)
target_link_libraries(sinew_bench PRIVATE
  sinew::client sinew::creature sinew::formats sinew::implicit sinew::server sinew::tail
  sinew::wig
  spdlog::spdlog TBB::tbb)
