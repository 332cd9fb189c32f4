function(sinew_manual_test name)
  add_test(NAME Manual.${name} COMMAND /usr/bin/python3 -B -m unittest ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Manual.${name} PROPERTIES TIMEOUT 600 ${finds_usd}
    ENVIRONMENT "SINEW_BIN=$<TARGET_FILE_DIR:sinew>")
endfunction()

sinew_manual_test(HasNoBrokenLinks test_links)
sinew_manual_test(HasCurrentReferences test_reference)
sinew_manual_test(ImageNeedsNoBuildKit test_dockerfile)

file(GLOB tutorials CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/tutorials/*.md)
foreach(page IN LISTS tutorials)
  cmake_path(GET page STEM name)
  sinew_manual_test(Tutorial.${name} test_tutorial)
  set_property(TEST Manual.Tutorial.${name} APPEND PROPERTY ENVIRONMENT "SINEW_TUTORIAL=${page}")
endforeach()
