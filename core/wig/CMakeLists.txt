sinew_library(wig
  attachment.cpp cranium.cpp curvenet_carry.cpp curvenet_fit.cpp density.cpp growth.cpp
  hair_operators.cpp hair_paths.cpp head.cpp landmark_refit.cpp landmarks.cpp lattice.cpp
  lattice_kernel.cpp mean_value_kernel.cpp misfit.cpp proposal.cpp quality.cpp roots.cpp
  scalp.cpp seating.cpp shaping.cpp shell_binding.cpp shell_builder.cpp shell_refit.cpp stance.cpp
  strand_mender.cpp face_places.cpp probe_grid.cpp strand_shape.cpp)
target_link_libraries(sinew_wig PUBLIC sinew::curvenet sinew::wrap
                      PRIVATE hwy::hwy OpenVDB::openvdb TBB::tbb)
sinew_batch(sinew_wig 8 lattice_kernel.cpp mean_value_kernel.cpp shell_builder.cpp)
