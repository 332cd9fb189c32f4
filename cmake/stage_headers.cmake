# Copies the public headers from the tree SOURCE, and the parameters' headers from the folder
# GENERATED, to DESTINATION/sinew, and gives their includes that prefix. Fails if one includes a
# header that is not public.
cmake_policy(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/public_headers.cmake)

set(own_include "#include [\"<]((client|core|server|wire)/[^\">]+)[\">]")
file(GLOB generated_headers RELATIVE "${GENERATED}" "${GENERATED}/core/parameters/*.h")
foreach(header IN LISTS sinew_public_headers generated_headers)
  if(header IN_LIST generated_headers)
    file(READ "${GENERATED}/${header}" text)
  else()
    file(READ "${SOURCE}/${header}" text)
  endif()
  string(REGEX MATCHALL "${own_include}" unlisted "${text}")
  list(TRANSFORM unlisted REPLACE "${own_include}" "\\1")
  list(REMOVE_ITEM unlisted ${sinew_public_headers})
  list(FILTER unlisted EXCLUDE REGEX "^core/parameters/")
  if(unlisted)
    list(JOIN unlisted ", " unlisted)
    message(FATAL_ERROR "${header} is public, but includes ${unlisted}, which is not in "
                        "cmake/public_headers.cmake. Move that include to a .cpp file.")
  endif()
  string(REGEX REPLACE "${own_include}" "#include \"sinew/\\1\"" text "${text}")
  file(WRITE "${DESTINATION}/sinew/${header}" "${text}")
endforeach()
