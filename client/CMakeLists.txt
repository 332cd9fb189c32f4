# Ninja starts them in this order. With the longest first, no core idles at the end.
foreach(part formats cli job cpp examples farm assimp)
  add_subdirectory(${part})
endforeach()
