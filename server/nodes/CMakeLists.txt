sinew_library(nodes build_shell.cpp cache.cpp conform_scalp.cpp context.cpp fit_curvenet.cpp
              follow_shell.cpp kinds.cpp measure_refit.cpp picture.cpp profile_mover.cpp
              propose_curvenet.cpp refit_shell.cpp seat_hair.cpp upload.cpp wig_bindings.cpp)
target_link_libraries(sinew_nodes PUBLIC sinew::wire PRIVATE sinew::wig sinew::picture)
