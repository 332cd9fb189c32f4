function(add_farm_suites file)
  foreach(suite ${ARGN})
    add_test(NAME Farm.${suite}
      COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} $<TARGET_FILE:sinew> ${suite})
    set_tests_properties(Farm.${suite} PROPERTIES TIMEOUT 600 ${finds_usd})
  endforeach()
endfunction()

add_farm_suites(test_farm.py Resume Logs Shell)
add_farm_suites(test_inputs.py Ranges UsdRanges Needs Fields)
add_farm_suites(test_outputs.py Inputs Edits Names Reports Usd)
add_farm_suites(test_submit.py Submit OneShot)
set_tests_properties(Farm.Usd PROPERTIES COST 30)
set_tests_properties(Farm.Resume Farm.Ranges Farm.Needs Farm.Fields Farm.Submit Farm.OneShot
  PROPERTIES COST 10)
