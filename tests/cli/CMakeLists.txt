find_package(nlohmann_json 3.11 REQUIRED)

add_executable(cli-tests command.cpp compile.cpp devices.cpp run.cpp values.cpp)
target_link_libraries(cli-tests PRIVATE polykern_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(cli-tests PRIVATE "POLYKERN_COMMAND=\"$<TARGET_FILE:polykern_cli>\"")
add_dependencies(cli-tests polykern_cli)
add_test(NAME cli COMMAND cli-tests)
set_tests_properties(cli PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu)
