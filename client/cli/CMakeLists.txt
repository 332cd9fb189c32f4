# The parser is slow to compile and runs once, so it is not optimised.
add_library(sinew_options OBJECT)
sinew_sources(sinew_options options)
sinew_configure(sinew_options)
target_compile_definitions(sinew_options PUBLIC SINEW_VERSION="${PROJECT_VERSION}")
target_compile_options(sinew_options PRIVATE -O0)
target_link_libraries(sinew_options PRIVATE sinew::types CLI11::CLI11)

sinew_executable(sinew)
sinew_sources(sinew . commands output)
target_link_libraries(sinew PRIVATE sinew_options sinew::anatomy sinew::client sinew::examples sinew::farm
                                    sinew::geometry sinew::job sinew::server sinew::wearing OpenSSL::Crypto
                                    ${SINEW_METERED_MALLOC})
