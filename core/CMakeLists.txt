foreach(module geometry solve curvenet wrap wig picture)
  add_subdirectory(${module})
endforeach()
