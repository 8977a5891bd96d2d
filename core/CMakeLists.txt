find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp ${PROJECT_SOURCE_DIR}/support/*.cpp)
add_library(polykern SHARED ${sources})
add_library(polykern::polykern ALIAS polykern)

# The file is named by its soname, since a Python wheel can hold no symbolic link.
set_target_properties(polykern PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH ""
                                          LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/polykern.map)
target_include_directories(polykern PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(polykern PRIVATE polykern_format nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

target_compile_options(polykern PRIVATE -fno-plt)

# fmt's implementation takes seconds to parse, so only the file that formats gets it.
list(FILTER sources EXCLUDE REGEX "/error.cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-UFMT_HEADER_ONLY;-DFMT_ASSERT(condition,message)=")
set_source_files_properties(${PROJECT_SOURCE_DIR}/support/error.cpp PROPERTIES COMPILE_DEFINITIONS POLYKERN_VERSION="${PROJECT_VERSION}")

# The library stays mapped after dlclose, since its threads and exit handlers go on.
target_link_options(polykern PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/polykern.map"
                    "LINKER:--no-undefined" "LINKER:-z,nodelete")
add_subdirectory(${PROJECT_SOURCE_DIR}/array array)
add_subdirectory(${PROJECT_SOURCE_DIR}/testing testing)
install(TARGETS polykern EXPORT polykern LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development)
