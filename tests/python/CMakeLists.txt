function(sinew_python_test name python)
  add_test(NAME Python.${name} COMMAND ${python} -B -m unittest ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600 ${finds_usd}
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/client/python;SINEW_BIN=$<TARGET_FILE_DIR:sinew>")
endfunction()

set(current_python ${PROJECT_SOURCE_DIR}/build/tools/python/bin/python)
sinew_python_test(AgreesWithTheCommandLine /usr/bin/python3 test_jobs)
sinew_python_test(WorksWithDebiansLibraries /usr/bin/python3 test_calls test_values)
sinew_python_test(PassesNoPoorResultAndLosesNoWork /usr/bin/python3 test_storing test_verdicts)
sinew_python_test(WorksWithCurrentLibraries ${current_python}
  test_calls.Bakes test_calls.Previews test_values.Values)
sinew_python_test(ExchangesPrims ${current_python} test_usd)
sinew_python_test(RunsItsManual ${current_python} test_manual)
sinew_python_test(SharesAServer /usr/bin/python3 test_sharing)
if(SINEW_METERED_MALLOC)
  sinew_python_test(KeepsToAMemoryBudget /usr/bin/python3 test_memory)
  set_tests_properties(Python.KeepsToAMemoryBudget PROPERTIES COST 60)
endif()
sinew_python_test(SetUpsFollowTheirCharacters /usr/bin/python3 test_placement)
sinew_python_test(SkinTakesAnyScaleAndKeys /usr/bin/python3 test_skin)
sinew_python_test(RemediesCureTheirFaults /usr/bin/python3 test_remedies)
sinew_python_test(RunsTheGlslHelper /usr/bin/python3 test_glsl_helper)

sinew_executable(expand-rigs expand_rigs.cpp)
sinew_optimise_lightly(expand-rigs)
target_link_libraries(expand-rigs PRIVATE sinew::client)
sinew_python_test(HasTheStandardRigs /usr/bin/python3 test_standard_rigs)
set_tests_properties(Python.SetUpsFollowTheirCharacters Python.SkinTakesAnyScaleAndKeys
  Python.SharesAServer Python.AgreesWithTheCommandLine Python.PassesNoPoorResultAndLosesNoWork
  PROPERTIES COST 20)
sinew_python_test(FacialHairAndFurRideTheSkin /usr/bin/python3 test_facial_hair)
set_tests_properties(Python.FacialHairAndFurRideTheSkin PROPERTIES COST 30)
sinew_python_test(WigsFindTheirHeads /usr/bin/python3 test_characters.Heads)
sinew_python_test(WigsKnowPartsAndBodies /usr/bin/python3 test_characters.Roles)
sinew_python_test(LongHairFalls /usr/bin/python3 test_long_hair)
set_tests_properties(Python.WigsFindTheirHeads Python.WigsKnowPartsAndBodies PROPERTIES COST 30)
