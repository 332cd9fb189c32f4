sinew_library(client)
sinew_sources(sinew_client .)
target_link_libraries(sinew_client PUBLIC sinew::wire)
