sinew_library(wig)
sinew_sources(sinew_wig . drape fit groom seat shell ALONE shell/shell_builder.cpp)
sinew_sources(sinew_wig skin)
target_link_libraries(sinew_wig PUBLIC sinew::anatomy sinew::curvenet sinew::wrap
                      PRIVATE hwy::hwy OpenVDB::openvdb TBB::tbb)
