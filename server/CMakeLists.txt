add_subdirectory(glsl)
add_subdirectory(nodes)

sinew_library(server)
sinew_sources(sinew_server . memory EXCEPT log.cpp sinewd.cpp memory/metered_malloc.cpp)
target_compile_definitions(sinew_server PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinew_server PUBLIC sinew::wire
  PRIVATE sinew::nodes OpenSSL::Crypto prometheus-cpp::core spdlog::spdlog TBB::tbb)

# Only Sinew's own programs take this: a library must leave its host's allocator alone.
add_library(sinew_metered_malloc OBJECT memory/metered_malloc.cpp)
sinew_configure(sinew_metered_malloc)
target_compile_options(sinew_metered_malloc PRIVATE -fno-builtin)
# A sanitiser has an allocator of its own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(SINEW_METERED_MALLOC sinew_metered_malloc)
  set(SINEW_METERED_MALLOC sinew_metered_malloc PARENT_SCOPE)
endif()

sinew_executable(sinewd log.cpp sinewd.cpp)
target_compile_definitions(sinewd PRIVATE SINEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(sinewd PRIVATE sinew::server CLI11::CLI11 gRPC::grpc++_reflection
                                     prometheus-cpp::pull spdlog::spdlog ${SINEW_METERED_MALLOC})
target_compile_options(sinewd PRIVATE -O0)
