# Other programs' readers judge the files that sinew writes. Each test_*.py here is one test.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM modules REPLACE "^test_(.*)\\.py$" "\\1")
foreach(module IN LISTS modules)
  add_test(NAME Files.${module}
    COMMAND ${PROJECT_SOURCE_DIR}/build/tools/python/bin/python -B -m unittest test_${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Files.${module} PROPERTIES TIMEOUT 600 COST 15 ${finds_usd}
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/client/python;SINEW_BIN=$<TARGET_FILE_DIR:sinew>")
endforeach()
