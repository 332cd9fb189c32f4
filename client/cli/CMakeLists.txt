# The parser is slow to compile and runs once, so it is one batch, and not optimised.
add_library(sinew_options OBJECT
  main.cpp command_options.cpp completion.cpp option_kinds.cpp options.cpp reference.cpp
  run_options.cpp)
sinew_configure(sinew_options)
target_compile_definitions(sinew_options PUBLIC SINEW_VERSION="${PROJECT_VERSION}")
target_compile_options(sinew_options PRIVATE -O0)
target_link_libraries(sinew_options PRIVATE CLI11::CLI11)
sinew_batch(sinew_options 8)

sinew_executable(sinew
  bake.cpp console.cpp contents.cpp frame_store.cpp frame_writer.cpp guard.cpp inputs.cpp names.cpp
  outputs.cpp preview.cpp records.cpp reports.cpp results.cpp session.cpp shot.cpp signals.cpp
  submitter.cpp trial.cpp wig_inputs.cpp

  blob_mesh.cpp check.cpp convert.cpp example.cpp pack.cpp ping.cpp run.cpp skin_init.cpp submit.cpp
  tail_init.cpp wig_init.cpp wig_refit.cpp wrap.cpp)
target_link_libraries(sinew PRIVATE sinew_options sinew::client sinew::examples sinew::farm
                                    sinew::geometry sinew::job sinew::server OpenSSL::Crypto
                                    ${SINEW_METERED_MALLOC})
sinew_batch(sinew 11)
