sinew_library(curvenet curvenet.cpp cut_mesh.cpp net_frames.cpp profile_mover.cpp surface_path.cpp)
target_link_libraries(sinew_curvenet PUBLIC sinew::geometry PRIVATE sinew::solve)
sinew_batch(sinew_curvenet 8)
