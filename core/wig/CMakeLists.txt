sinew_library(wig cranium.cpp curvenet_fit.cpp head.cpp lattice.cpp lattice_kernel.cpp
              mean_value_kernel.cpp proposal.cpp quality.cpp roots.cpp scalp.cpp seating.cpp
              shell_binding.cpp shell_builder.cpp shell_refit.cpp strand_mender.cpp)
target_link_libraries(sinew_wig PUBLIC sinew::curvenet sinew::wrap
                      PRIVATE hwy::hwy OpenVDB::openvdb TBB::tbb)
