sinew_library(glsl
  algebra.cpp
  bits.cpp
  built_ins.cpp
  child_process.cpp
  compiler.cpp
  dialect.cpp
  evaluator.cpp
  interpreter.cpp
  matrices.cpp
  obstacles.cpp
  operators.cpp
  paths.cpp
  places.cpp
  program.cpp
  reach.cpp
  spirv.cpp
  uniforms.cpp)
# glslang is built without the type information that this check reads.
target_compile_options(sinew_glsl PRIVATE -fno-sanitize=vptr)
target_link_libraries(sinew_glsl
  PUBLIC sinew::expression
  PRIVATE fmt::fmt glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)
sinew_batch(sinew_glsl 9 compiler.cpp reach.cpp)
