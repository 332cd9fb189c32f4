function(sinew_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           -fno-math-errno)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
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
