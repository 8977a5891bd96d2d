function(polykern_add_install_test name)
  add_test(NAME install_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(install_${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT POLYKERN_DEPS_DIR=${POLYKERN_DEPS_DIR})
endfunction()

polykern_add_install_test(incomplete -DPOLYKERN_DEPS_DIR=${POLYKERN_DEPS_DIR})
if(POLYKERN_BUILD_COMPILER OR POLYKERN_PREBUILT_COMPILER)
  polykern_add_install_test(tree)
  polykern_add_install_test(bundle)
  polykern_add_install_test(cuda)
  polykern_add_install_test(getting-started)
  # xz takes a minute over the compiler. bundle.sh uses it on the runtime.
  if(POLYKERN_TEST_FULL)
    polykern_add_install_test(deb xz)
    polykern_add_install_test(archive TXZ)
  else()
    polykern_add_install_test(deb none)
    polykern_add_install_test(archive TZST)
  endif()
else()
  polykern_add_skipped_test(install_packages "the build has no compiler")
endif()

foreach(backend IN LISTS polykern_backends)
  # Each is built a second time, which takes the others up to a minute.
  if(TARGET polykern_${backend} AND (POLYKERN_TEST_FULL OR backend STREQUAL cpu))
    add_test(NAME plugin_alone_${backend} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plugin-alone.sh ${PROJECT_SOURCE_DIR}
                                                  ${PROJECT_BINARY_DIR} ${backend} -G ${CMAKE_GENERATOR}
                                                  -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                                  -DPOLYKERN_DEPS_DIR=${POLYKERN_DEPS_DIR})
  endif()
endforeach()
