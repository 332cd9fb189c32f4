# glslang runs in a program of its own, where a user's text can exhaust or crash nothing else.
sinew_executable(sinew-glsl helper/main.cpp helper/compiler.cpp helper/dead_code.cpp
                 ${PROJECT_SOURCE_DIR}/core/implicit/glsl/dialect.cpp)
sinew_batch(sinew-glsl 0 helper/dead_code.cpp)
# glslang is built without the type information that this check reads.
target_compile_options(sinew-glsl PRIVATE -fno-sanitize=vptr)
target_link_libraries(sinew-glsl PRIVATE
  fmt::fmt glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)

sinew_library(glsl_compiler compile.cpp)
target_link_libraries(sinew_glsl_compiler PUBLIC sinew::glsl PRIVATE fmt::fmt)
add_dependencies(sinew_glsl_compiler sinew-glsl)
sinew_optimise_lightly(sinew-glsl sinew_glsl_compiler)
