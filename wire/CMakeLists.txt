sinew_library(wire)
sinew_sources(sinew_wire .)
target_link_libraries(sinew_wire PUBLIC sinew::proto sinew::types PRIVATE OpenSSL::Crypto)
