find_package(nlohmann_json 3.11 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(polykern_format STATIC protocol.cpp)
target_include_directories(polykern_format PUBLIC ${PROJECT_SOURCE_DIR})
# Last, since the headers for kernels include some with standard names.
target_compile_options(polykern_format PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-idirafter${PROJECT_SOURCE_DIR}/compiler/headers>)
target_include_directories(polykern_format SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(polykern_format PUBLIC polykern_abi polykern_fmt PRIVATE nlohmann_json::nlohmann_json)
