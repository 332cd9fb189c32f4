# The plain data alone, which is all that a thin client links.
sinew_library(types)
sinew_sources(sinew_types geometry)
target_link_libraries(sinew_types PUBLIC Eigen3::Eigen fmt::fmt)

sinew_library(geometry)
sinew_sources(sinew_geometry mesh base spatial)
target_link_libraries(sinew_geometry PUBLIC sinew::types
                      PRIVATE TBB::tbb embree hwy::hwy $<BUILD_INTERFACE:nanoflann::nanoflann>)

foreach(system anatomy wearing solve curvenet wrap wig implicit creature tail picture)
  add_subdirectory(${system})
endforeach()
