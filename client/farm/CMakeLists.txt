sinew_library(farm kubernetes.cpp openjd.cpp quoting.cpp slurm.cpp submission.cpp)
target_link_libraries(sinew_farm PUBLIC sinew::formats)
sinew_batch(sinew_farm 8)
