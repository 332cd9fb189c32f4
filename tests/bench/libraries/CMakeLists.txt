# Sinew with a library in the place of one of its own kernels. Only scripts/bench builds these.
get_target_property(sinew_links sinew LINK_LIBRARIES)
set(core ${PROJECT_SOURCE_DIR}/core)

sinew_executable(kernel_bench EXCLUDE_FROM_ALL ../kernel_bench.cpp)
sinew_executable(kernel_bench_libraries EXCLUDE_FROM_ALL ../kernel_bench.cpp)
foreach(timer kernel_bench kernel_bench_libraries)
  target_link_libraries(${timer} PRIVATE sinew::formats sinew::implicit sinew::picture)
endforeach()
add_custom_target(library_bench DEPENDS sinew kernel_bench kernel_bench_libraries)

# The headers under ./core hide the product's, and the linker keeps the first definition it meets.
function(sinew_prefer_libraries target)
  target_include_directories(${target} BEFORE PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_options(${target} PRIVATE LINKER:--allow-multiple-definition)
  target_link_libraries(${target} PRIVATE embree OpenVDB::openvdb TBB::tbb)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()
sinew_prefer_libraries(kernel_bench_libraries)

# Adds the program sinew_NAME, whose kernel comes from NAME.cpp. Further arguments are the product's
# files that call the kernel from its own translation unit, where it may have been inlined.
function(sinew_swap name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp ${ARGN})
  sinew_configure(${name})
  sinew_batch(${name} 0)
  target_link_libraries(${name} PRIVATE sinew::geometry)
  sinew_executable(sinew_${name} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${name}> $<TARGET_OBJECTS:sinew>)
  target_link_libraries(sinew_${name} PRIVATE ${sinew_links})
  sinew_prefer_libraries(${name})
  sinew_prefer_libraries(sinew_${name})
  target_sources(kernel_bench_libraries PRIVATE $<TARGET_OBJECTS:${name}>)
  add_dependencies(library_bench sinew_${name})
endfunction()

sinew_swap(embree_triangles ${core}/spatial/closest_point.cpp ${core}/mesh/hole_filling.cpp)
sinew_swap(embree_rays ${core}/picture/picture.cpp ${core}/picture/stage.cpp)
sinew_swap(openvdb_contour ${core}/implicit/meshing/mesher.cpp ${core}/implicit/volume/offset_solids.cpp)
sinew_swap(eigen_cholesky ${core}/solve/arap_solver.cpp ${core}/solve/laplacian.cpp
           ${core}/solve/local_rotations.cpp)
