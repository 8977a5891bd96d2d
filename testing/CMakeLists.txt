# Like the array library, the kit is part of libpolykern.so and reaches devices and
# arrays through the public headers alone.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(polykern_testing OBJECT ${sources})
target_include_directories(polykern_testing PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(polykern_testing SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(polykern_testing PRIVATE "-DFMT_ASSERT(condition,message)=")

target_sources(polykern PRIVATE $<TARGET_OBJECTS:polykern_testing>)
