sinew_library(job
  arrays.cpp file_values.cpp frames.cpp job.cpp job_files.cpp playing.cpp setup.cpp spaces.cpp
  timing.cpp uploading.cpp migration.cpp)
target_link_libraries(sinew_job PUBLIC sinew::client sinew::formats)
sinew_batch(sinew_job 12)
