# Two options that change no generated code, and take an eighth off GCC's time. It collects its garbage
# only past a quarter of each core's share of the memory, and does not trace tokens through macros.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  math(EXPR heap_kilobytes "${megabytes} / ${cores} * 1024 / 4")
  set(sinew_quick_compile --param=ggc-min-heapsize=${heap_kilobytes} -ftrack-macro-expansion=0)
endif()

function(sinew_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-math-errno ${sinew_quick_compile})
  # Processors from before SSE4 get Highway's portable code.
  target_compile_definitions(${target} PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

# Adds the library sinew_NAME, linked as sinew::NAME.
function(sinew_library name)
  add_library(sinew_${name} ${ARGN})
  add_library(sinew::${name} ALIAS sinew_${name})
  sinew_configure(sinew_${name})
endfunction()

function(sinew_executable name)
  add_executable(${name} ${ARGN})
  sinew_configure(${name})
endfunction()

# For code that only passes data along, where full optimisation costs build time and saves none.
function(sinew_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endfunction()

# Gives the target every .cpp file in the named folders, as one translation unit. Most of a file's
# build and lint time goes on Eigen's and protobuf's templates, which are then instantiated once. So
# private names must differ within one call. Highway kernels (*_kernel.cpp, *_kernels.cpp) include
# themselves once per instruction set, and are compiled alone, as are the files after ALONE.
function(sinew_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ALONE;EXCEPT")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  list(REMOVE_ITEM sources ${arg_EXCEPT} "")
  target_sources(${target} PRIVATE ${sources})
  list(FILTER sources EXCLUDE REGEX "_kernels?\\.cpp$")
  list(REMOVE_ITEM sources ${arg_ALONE} "")
  list(GET arg_UNPARSED_ARGUMENTS 0 group)
  string(MAKE_C_IDENTIFIER ${group} group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# Compiles the target's sources `count` at a time. Further arguments are files to compile alone.
function(sinew_batch target count)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${count})
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
