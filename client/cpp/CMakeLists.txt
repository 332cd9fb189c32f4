sinew_library(client client.cpp exchange.cpp preview.cpp rig.cpp skin_rig.cpp wig_rig.cpp)
target_link_libraries(sinew_client PUBLIC sinew::wire)
sinew_batch(sinew_client 8)
