# Each release leaves a folder here, which every later one must pass as it stands.
include(${PROJECT_SOURCE_DIR}/cmake/public_headers.cmake)

set(include_folder ${CMAKE_CURRENT_BINARY_DIR}/include)
set(stage ${PROJECT_SOURCE_DIR}/cmake/stage_headers.cmake)
list(TRANSFORM sinew_public_headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE originals)
list(TRANSFORM sinew_public_headers PREPEND ${include_folder}/sinew/ OUTPUT_VARIABLE copies)
add_custom_command(OUTPUT ${copies} VERBATIM
  DEPENDS ${stage} ${originals} sinew_schema ${PROJECT_BINARY_DIR}/proto/descriptors.binpb
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DGENERATED=${PROJECT_BINARY_DIR}/generated
          -DDESTINATION=${include_folder} -P ${stage})
add_custom_target(sinew_staged_headers DEPENDS ${copies})

set(programs $<TARGET_FILE_DIR:sinew>)
set(python ${PROJECT_SOURCE_DIR}/build/tools/python/bin/python -B)

# Blender takes its Python from PATH, and needs Debian's for NumPy.
function(sinew_compatibility_test name)
  add_test(NAME Compatibility.${name} COMMAND ${ARGN})
  set_tests_properties(Compatibility.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "PATH=${programs}:/usr/bin:/bin;SINEW_BIN=${programs};PYTHONPATH=${PROJECT_SOURCE_DIR}/client/python")
endfunction()

function(sinew_blender_compatibility_test name folder module)
  sinew_compatibility_test(${name} blender -b --factory-startup --python-exit-code 1
    --python-expr "__import__('sys').path.append('${folder}')"
    -P ${PROJECT_SOURCE_DIR}/tests/blender/addon.py -- ${module})
endfunction()

sinew_compatibility_test(Guards ${python} ${CMAKE_CURRENT_SOURCE_DIR}/guards_test.py)
sinew_blender_compatibility_test(BlenderValues ${CMAKE_CURRENT_SOURCE_DIR} blender_values)

file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} release-*)
foreach(release IN LISTS releases)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${release})
  sinew_executable(${release}-client ${folder}/client.cpp)
  add_dependencies(${release}-client sinew_staged_headers)
  target_include_directories(${release}-client SYSTEM PRIVATE ${include_folder})
  target_link_libraries(${release}-client PRIVATE
    sinew::creature sinew::curvenet sinew::job sinew::picture sinew::server sinew::wrap)
  target_compile_options(${release}-client PRIVATE -O0)

  sinew_compatibility_test(${release}.Cpp ${release}-client ${folder}/jobs)
  sinew_compatibility_test(${release}.Python ${python} ${folder}/client.py)
  sinew_compatibility_test(${release}.Shell ${folder}/client.sh)
  sinew_compatibility_test(${release}.Jobs ${python} ${folder}/jobs_test.py)
  sinew_blender_compatibility_test(${release}.Setups ${folder} setups_test)
endforeach()
