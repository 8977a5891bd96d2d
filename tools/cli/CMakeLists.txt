find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(polykern_cli arguments.cpp cache.cpp compile.cpp devices.cpp files.cpp json.cpp main.cpp npy.cpp
                            npy_types.cpp numbers.cpp outputs.cpp run.cpp values.cpp)
set_target_properties(polykern_cli PROPERTIES OUTPUT_NAME polykern)
target_link_libraries(polykern_cli PRIVATE polykern polykern_fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
target_include_directories(polykern_cli PRIVATE ${PROJECT_SOURCE_DIR})
install(TARGETS polykern_cli)

# Parsing the command line takes no time, and optimising CLI11 takes long.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
