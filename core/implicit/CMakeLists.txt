# A field's arithmetic, and the ways of running it.
sinew_library(expression)
sinew_sources(sinew_expression expression ALONE expression/interval.cpp)
target_link_libraries(sinew_expression PRIVATE hwy::hwy)
# GCC 12's vectoriser drops a pair of roundings from double to float and back.
set_source_files_properties(expression/interval.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)

add_subdirectory(glsl)

sinew_library(implicit)
sinew_sources(sinew_implicit . circuits meshing shapes volume ALONE volume/volumes.cpp)
target_link_libraries(sinew_implicit PUBLIC sinew::glsl sinew::wrap
                      PRIVATE OpenVDB::openvdb TBB::tbb)
