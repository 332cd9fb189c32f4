foreach(module geometry solve curvenet wrap wig implicit creature tail picture)
  add_subdirectory(${module})
endforeach()
