foreach(module geometry solve curvenet wrap wig implicit creature picture)
  add_subdirectory(${module})
endforeach()
