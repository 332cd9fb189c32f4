# The plain data alone, which is all that a thin client links.
sinew_library(types character.cpp curve_points.cpp geometry.cpp nurbs.cpp space.cpp triangulate.cpp)
target_link_libraries(sinew_types PUBLIC Eigen3::Eigen fmt::fmt)
sinew_batch(sinew_types 8)

sinew_library(geometry
  crossings.cpp defects.cpp edge_paths.cpp mending.cpp nearest_points.cpp parallel.cpp refitted.cpp
  resample.cpp similarity.cpp surface.cpp texture.cpp tracer.cpp triangle_contact.cpp
  triangle_mesh.cpp triangle_tree.cpp tree_search.cpp weld.cpp)
sinew_batch(sinew_geometry 8 tree_search.cpp)
target_link_libraries(sinew_geometry PUBLIC sinew::types
                      PRIVATE TBB::tbb embree hwy::hwy)
