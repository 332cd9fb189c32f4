sinew_executable(sinew
  console.cpp contents.cpp frame_writer.cpp inputs.cpp main.cpp outputs.cpp preview.cpp results.cpp
  session.cpp wig_inputs.cpp

  blob_mesh.cpp check.cpp convert.cpp example.cpp ping.cpp run.cpp skin_init.cpp tail_init.cpp wig_init.cpp
  wig_refit.cpp wrap.cpp)
target_compile_definitions(sinew PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinew PRIVATE sinew::client sinew::examples sinew::geometry sinew::job
                                    sinew::server spdlog::spdlog CLI11::CLI11)
sinew_batch(sinew 10 main.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
