sinew_library(tail
  clones.cpp columns.cpp controls.cpp face_splitting.cpp feather.cpp measure.cpp obstacle.cpp
  peacock_feather.cpp placement.cpp roster.cpp shaft.cpp sheet.cpp spokes.cpp stack.cpp tail.cpp)
target_link_libraries(sinew_tail PUBLIC sinew::geometry)
sinew_batch(sinew_tail 7)
