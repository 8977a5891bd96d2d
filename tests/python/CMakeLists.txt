if(NOT TARGET polykern_python)
  if("$ENV{CI}" STREQUAL "true" AND POLYKERN_BUILD_PYTHON)
    add_test(NAME python COMMAND sh -c "echo 'the Python package was not built' && exit 1")
  else()
    polykern_add_skipped_test(python "the Python package was not built")
  endif()
  return()
endif()
get_target_property(python polykern_python INTERPRETER)

# The tests run on what a user gets: a wheel of this build, installed outside the checkout.
set(environment ${CMAKE_CURRENT_SOURCE_DIR}/environment.sh ${python} ${CMAKE_CURRENT_BINARY_DIR}/environment)
add_test(NAME python_wheel COMMAND ${environment} wheel ${PROJECT_BINARY_DIR})
add_test(NAME python_uninstall COMMAND ${environment} remove)
set_tests_properties(python_wheel PROPERTIES FIXTURES_SETUP python COST 150)
set_tests_properties(python_uninstall PROPERTIES FIXTURES_CLEANUP python)

set(pytest ${environment} run -B -m pytest -q -p no:cacheprovider)
set(users python_vulkan_rig python_bench python_programs)
foreach(device cpu ${POLYKERN_TEST_GPUS})
  add_test(NAME python_${device} COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python_${device} PROPERTIES COST 150 ENVIRONMENT
                       "POLYKERN_BACKEND=${device};POLYKERN_TEST_FULL=${POLYKERN_TEST_FULL}")
  list(APPEND users python_${device})
endforeach()

if(POLYKERN_TEST_FULL)
  set(on_rig "")
else()
  set(on_rig -k "test_kernels or README or between_devices or forked_child")
endif()
polykern_add_rig_test(python_vulkan_rig vulkan ${pytest} ${CMAKE_CURRENT_SOURCE_DIR} ${on_rig})

add_test(NAME python_bench COMMAND ${environment} run -B ${PROJECT_SOURCE_DIR}/tools/bench/python/bench.py
                                   "launch|^map/")
add_test(NAME python_programs COMMAND ${environment} run -B ${PROJECT_SOURCE_DIR}/tools/bench/python/programs.py
                                      --small "^whole/rosenbrock")
set_tests_properties(python_bench python_programs PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu)
set_tests_properties(${users} PROPERTIES FIXTURES_REQUIRED python)

if(POLYKERN_TEST_FULL)
  add_test(NAME python_from_git COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/from-git.sh ${python})
  set_tests_properties(python_from_git PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endif()
