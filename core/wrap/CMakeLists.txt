sinew_library(wrap affine_rounds.cpp affine_wrap.cpp align.cpp cloud.cpp conform.cpp surface_binding.cpp warp.cpp)
target_link_libraries(sinew_wrap PUBLIC sinew::solve)
