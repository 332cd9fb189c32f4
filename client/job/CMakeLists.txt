sinew_library(job frames.cpp job.cpp)
target_link_libraries(sinew_job PUBLIC sinew::client sinew::formats)
