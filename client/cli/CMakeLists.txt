sinew_executable(sinew console.cpp example.cpp main.cpp outputs.cpp results.cpp run.cpp session.cpp
                 wig_init.cpp wig_inputs.cpp wig_refit.cpp)
target_compile_definitions(sinew PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinew PRIVATE sinew::client sinew::examples sinew::job sinew::server
                                    spdlog::spdlog CLI11::CLI11)
