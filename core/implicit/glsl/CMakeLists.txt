sinew_library(glsl)
sinew_sources(sinew_glsl .)
target_link_libraries(sinew_glsl PUBLIC sinew::expression PRIVATE fmt::fmt)
