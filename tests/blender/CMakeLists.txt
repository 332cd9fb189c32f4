add_test(NAME Blender.ImportsWhatSinewWrites
  COMMAND blender -b --factory-startup --python-exit-code 1
          -P ${CMAKE_CURRENT_SOURCE_DIR}/import_test.py -- $<TARGET_FILE:sinew>)
# Blender takes its Python from PATH, and needs Debian's for NumPy.
set_tests_properties(Blender.ImportsWhatSinewWrites
  PROPERTIES ENVIRONMENT PATH=/usr/bin:/bin TIMEOUT 600)

file(GLOB addon_tests CONFIGURE_DEPENDS addon_*_test.py)
foreach(file IN LISTS addon_tests)
  cmake_path(GET file STEM module)
  add_test(NAME Blender.${module}
    COMMAND blender -b --factory-startup --python-exit-code 1
            -P ${CMAKE_CURRENT_SOURCE_DIR}/addon.py -- ${module})
  set_tests_properties(Blender.${module} PROPERTIES
    ENVIRONMENT "PATH=/usr/bin:/bin;SINEW_BIN=$<TARGET_FILE_DIR:sinew>" TIMEOUT 600)
endforeach()
