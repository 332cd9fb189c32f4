foreach(module geometry solve curvenet wrap wig implicit picture)
  add_subdirectory(${module})
endforeach()
