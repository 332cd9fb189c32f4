add_test(NAME Blender.ImportsWhatSinewWrites
  COMMAND blender -b --factory-startup --python-exit-code 1
          -P ${CMAKE_CURRENT_SOURCE_DIR}/import_test.py -- $<TARGET_FILE:sinew>)
# Blender takes its Python from PATH, and needs Debian's for NumPy.
set_tests_properties(Blender.ImportsWhatSinewWrites
  PROPERTIES ENVIRONMENT PATH=/usr/bin:/bin TIMEOUT 600)
