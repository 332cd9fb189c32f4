sinew_library(solve gradient_operator.cpp laplacian.cpp local_rotations.cpp rigid_solver.cpp
              rotation_kernel.cpp
              sparse_kernels.cpp sparse_solver.cpp)
target_link_libraries(sinew_solve PUBLIC sinew::geometry PRIVATE hwy::hwy)
