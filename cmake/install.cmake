# The component "programs" is what the Debian package holds. "libraries" is for find_package(Sinew).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS sinew sinewd COMPONENT programs)
install(FILES deploy/systemd/sinewd.service DESTINATION lib/systemd/system COMPONENT programs)
install(DIRECTORY proto/sinew DESTINATION ${CMAKE_INSTALL_DATADIR}/sinew/proto COMPONENT programs)
set(manual ${CMAKE_INSTALL_DATADIR}/doc/sinew)
install(FILES README.md DESTINATION ${manual} COMPONENT programs)
install(DIRECTORY docs examples DESTINATION ${manual} COMPONENT programs)
install(DIRECTORY deploy/kubernetes deploy/systemd DESTINATION ${manual}/deploy COMPONENT programs
        FILES_MATCHING PATTERN *.yaml PATTERN *.conf)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/sinew)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Sinew)

function(sinew_export part)
  foreach(name IN LISTS ARGN)
    set_target_properties(sinew_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS sinew_${name} EXPORT ${part} COMPONENT libraries INCLUDES DESTINATION ${headers})
  endforeach()
  install(EXPORT ${part} NAMESPACE sinew:: DESTINATION ${package} COMPONENT libraries)
endfunction()

sinew_export(types types)
sinew_export(core geometry solve curvenet wrap wig expression glsl implicit creature tail picture)
sinew_export(client proto wire client formats job)

write_basic_package_version_file(SinewConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/SinewConfig.cmake ${PROJECT_BINARY_DIR}/SinewConfigVersion.cmake
        DESTINATION ${package} COMPONENT libraries)

install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/sinew DESTINATION ${headers} COMPONENT libraries
        FILES_MATCHING PATTERN *.pb.h)
# Their includes are followed while installing, since editing a header does not configure again.
install(CODE "include(\"${CMAKE_CURRENT_LIST_DIR}/public_headers.cmake\")
              sinew_install_headers(\"${PROJECT_SOURCE_DIR}\" \"${headers}\")"
        COMPONENT libraries)
