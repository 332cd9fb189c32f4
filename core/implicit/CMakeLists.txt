# A field's arithmetic, and the ways of running it.
sinew_library(expression batch.cpp batch_kernel.cpp graph.cpp interval.cpp prune.cpp tape.cpp)
target_link_libraries(sinew_expression PRIVATE hwy::hwy)
# GCC 12's vectoriser drops a pair of roundings from double to float and back.
set_source_files_properties(interval.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

add_subdirectory(glsl)

sinew_library(implicit
  carried.cpp circuits.cpp containment.cpp contour.cpp field.cpp glsl_field.cpp grown_solids.cpp
  lattice.cpp mesher.cpp motion.cpp nest.cpp octree.cpp paint.cpp part_masks.cpp primitives.cpp
  probe.cpp projection.cpp ray_distance.cpp regions.cpp shapes.cpp solid_mesh.cpp surface_blur.cpp
  terms.cpp volumes.cpp losses.cpp)
target_link_libraries(sinew_implicit PUBLIC sinew::glsl sinew::wrap
                      PRIVATE OpenVDB::openvdb TBB::tbb)
sinew_batch(sinew_implicit 8 volumes.cpp)
