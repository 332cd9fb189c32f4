sinew_library(nodes)
sinew_sources(sinew_nodes . creature general implicit tail wig)
target_link_libraries(sinew_nodes PUBLIC sinew::wire
                      PRIVATE sinew::creature sinew::glsl_compiler sinew::implicit sinew::picture
                              sinew::tail sinew::wig)
