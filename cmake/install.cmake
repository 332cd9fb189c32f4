# The component "programs" is what the Debian package holds. "libraries" is for find_package(Sinew).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS sinew sinewd sinew-assimp sinew-glsl COMPONENT programs)
install(FILES deploy/systemd/sinewd.service DESTINATION lib/systemd/system COMPONENT programs)
install(DIRECTORY proto/sinew DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew/proto COMPONENT programs)
set(manual ${CMAKE_INSTALL_DATADIR}/doc/sinew)
install(FILES README.md CHANGELOG.md THIRD-PARTY.md DESTINATION ${manual} COMPONENT programs)
install(DIRECTORY docs examples DESTINATION ${manual} COMPONENT programs)
install(DIRECTORY deploy/kubernetes deploy/systemd DESTINATION ${manual}/deploy COMPONENT programs
        FILES_MATCHING PATTERN *.yaml PATTERN *.conf)

function(sinew_install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:sinew>\" completion ${shell}
                                OUTPUT_FILE \"${script}\" COMMAND_ERROR_IS_FATAL ANY)"
          COMPONENT programs)
  install(FILES ${script} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name}
          COMPONENT programs)
endfunction()

sinew_install_completion(bash bash-completion/completions sinew)
sinew_install_completion(fish fish/vendor_completions.d sinew.fish)
sinew_install_completion(zsh zsh/vendor-completions _sinew)

set(headers ${CMAKE_INSTALL_INCLUDEDIR})
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Sinew)

function(sinew_export part)
  foreach(name IN LISTS ARGN)
    set_target_properties(sinew_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS sinew_${name} EXPORT ${part} COMPONENT libraries INCLUDES DESTINATION ${headers})
  endforeach()
  install(EXPORT ${part} NAMESPACE sinew:: DESTINATION ${package} COMPONENT libraries)
endfunction()

sinew_export(types types)
sinew_export(core geometry anatomy wearing solve curvenet wrap wig expression glsl implicit creature tail picture)
sinew_export(client proto wire client formats job)
sinew_export(server glsl_compiler nodes server)
# A program that reads FBX or STL finds this helper beside itself, or on PATH.
install(TARGETS sinew-assimp COMPONENT libraries)
# A program that embeds a server runs this helper, wherever the installation has been moved to.
install(TARGETS sinew-glsl COMPONENT libraries)
target_compile_definitions(sinew_server INTERFACE
  "$<INSTALL_INTERFACE:SINEW_INSTALLED_PROGRAMS=\"$<INSTALL_PREFIX>/${CMAKE_INSTALL_BINDIR}\">")

write_basic_package_version_file(SinewConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/SinewConfig.cmake ${PROJECT_BINARY_DIR}/SinewConfigVersion.cmake
        DESTINATION ${package} COMPONENT libraries)

install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/sinew DESTINATION ${headers} COMPONENT libraries
        FILES_MATCHING PATTERN *.pb.h)
# They are staged while installing, since editing a header does not configure again.
set(staged ${PROJECT_BINARY_DIR}/staged)
install(CODE "set(SOURCE \"${PROJECT_SOURCE_DIR}\")
              set(GENERATED \"${PROJECT_BINARY_DIR}/generated\")
              set(DESTINATION \"${staged}\")
              file(REMOVE_RECURSE \"${staged}\")
              include(\"${CMAKE_CURRENT_LIST_DIR}/stage_headers.cmake\")"
        COMPONENT libraries)
install(DIRECTORY ${staged}/sinew DESTINATION ${headers} COMPONENT libraries)
