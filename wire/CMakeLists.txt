sinew_library(wire
  blobs.cpp characters.cpp messages.cpp parameters.cpp playback.cpp setups.cpp timeline.cpp
  values.cpp)
target_link_libraries(sinew_wire PUBLIC sinew::proto sinew::types PRIVATE OpenSSL::Crypto)
sinew_batch(sinew_wire 8)
