sinew_library(glsl)
sinew_sources(sinew_glsl . ALONE compiler.cpp dead_code.cpp)
# glslang is built without the type information that this check reads.
target_compile_options(sinew_glsl PRIVATE -fno-sanitize=vptr)
target_link_libraries(sinew_glsl
  PUBLIC sinew::expression
  PRIVATE fmt::fmt glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)
