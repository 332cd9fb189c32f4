# What scripts/fuzz explores with libFuzzer, the tests try on a few hundred seeded inputs each.
sinew_library(fuzz_subjects)
sinew_sources(sinew_fuzz_subjects . EXCEPT fuzzer.cpp property_test.cpp)
target_compile_options(sinew_fuzz_subjects PRIVATE -O0)
target_compile_definitions(sinew_fuzz_subjects PRIVATE
  SINEW_SEED_JOBS="${PROJECT_SOURCE_DIR}/tests/compatibility/release-1/jobs")
target_link_libraries(sinew_fuzz_subjects PUBLIC sinew::creature sinew::implicit sinew::job
  sinew::nodes sinew::server sinew::test_programs)

sinew_library(fuzzer_entry OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(sinew_fuzzer_entry PUBLIC sinew::fuzz_subjects TBB::tbb)

option(SINEW_FUZZ "Build the fuzzer, which needs the flags of the preset fuzz" OFF)
if(SINEW_FUZZ)
  add_executable(sinew_fuzzer)
  target_link_libraries(sinew_fuzzer PRIVATE sinew::fuzzer_entry)
  target_link_options(sinew_fuzzer PRIVATE -fsanitize=fuzzer)
  target_compile_options(sinew_proto PRIVATE -fno-sanitize=all -O0)
  # The fuzzer sees neither a helper's coverage nor its reports, so each need only start quickly.
  foreach(helper sinew-assimp sinew-glsl)
    target_compile_options(${helper} PRIVATE -fno-sanitize=all)
    target_link_options(${helper} PRIVATE -fno-sanitize=all)
  endforeach()
  # Tracing each comparison helps to guess a format's words, and only slows a solver.
  foreach(solver geometry solve curvenet wrap wig expression implicit creature tail picture)
    target_compile_options(sinew_${solver} PRIVATE -fno-sanitize-coverage=trace-cmp,stack-depth)
  endforeach()
endif()
