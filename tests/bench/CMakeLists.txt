sinew_executable(sinew_bench sinew_bench.cpp)
target_link_libraries(sinew_bench PRIVATE sinew::client sinew::formats sinew::implicit sinew::server sinew::wig
                                          spdlog::spdlog TBB::tbb)
