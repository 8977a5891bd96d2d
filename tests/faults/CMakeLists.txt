add_library(polykern_faulty_plugin MODULE faulty_plugin.cpp)
target_link_libraries(polykern_faulty_plugin PRIVATE polykern_abi ${CMAKE_DL_LIBS})
target_compile_definitions(polykern_faulty_plugin PRIVATE CPU_PLUGIN="$<TARGET_FILE:polykern_cpu>")
set_target_properties(polykern_faulty_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(fault-tests faults.cpp workload.cpp)
target_link_libraries(fault-tests PRIVATE polykern_test_support ${CMAKE_DL_LIBS})
target_compile_definitions(fault-tests PRIVATE FAULTY_PLUGIN="$<TARGET_FILE:polykern_faulty_plugin>")
set_target_properties(fault-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(fault-tests polykern_faulty_plugin polykern_cpu)

add_test(NAME faults COMMAND fault-tests)
set_tests_properties(faults PROPERTIES TIMEOUT 300)
