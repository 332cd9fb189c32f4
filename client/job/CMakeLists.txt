sinew_library(job)
sinew_sources(sinew_job .)
sinew_sources(sinew_job clips)
target_link_libraries(sinew_job PUBLIC sinew::client sinew::formats)
