function(sinew_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -fno-math-errno)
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

# Compiles the target's sources `count` at a time. Most of a file's build and lint time goes on the
# libraries' headers, which are then read once per batch. Its private names must not collide.
# Further arguments are files to compile alone.
function(sinew_batch target count)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${count})
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
