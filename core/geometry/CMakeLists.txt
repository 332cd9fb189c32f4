# The plain data alone, which is all that a thin client links.
sinew_library(types geometry.cpp)
target_link_libraries(sinew_types PUBLIC Eigen3::Eigen fmt::fmt)

sinew_library(geometry nearest_points.cpp parallel.cpp resample.cpp similarity.cpp surface.cpp
              tracer.cpp triangle_tree.cpp triangle_tree_search.cpp triangle_mesh.cpp triangulate.cpp weld.cpp)
target_link_libraries(sinew_geometry PUBLIC sinew::types
                      PRIVATE TBB::tbb embree hwy::hwy nanoflann::nanoflann)
