# polykern_add_binding_test(NAME SCRIPT OPTION...) runs a script that sources common.sh.
function(polykern_add_binding_test name script)
  add_test(NAME ${name} COMMAND ${script} ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 COST 100
                       ENVIRONMENT POLYKERN_DEPS_DIR=${POLYKERN_DEPS_DIR})
endfunction()

if(POLYKERN_TEST_FULL)
  set(full --full)
endif()
polykern_add_binding_test(generated_bindings ${CMAKE_CURRENT_SOURCE_DIR}/generated.sh)
polykern_add_binding_test(julia ${PROJECT_SOURCE_DIR}/tests/julia/installed.sh ${full})
polykern_add_binding_test(rust ${PROJECT_SOURCE_DIR}/tests/rust/installed.sh)
