# The array library is part of libpolykern.so, but reaches the rest of it through the public headers and support/ alone.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/Eigenvalues PATH_SUFFIXES eigen3 REQUIRED)

# The library holds the text of its kernels, and of the headers that they share with the host.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *.cu *.cuh *interface.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
set(kernel_table "")
foreach(path IN LISTS kernels)
  cmake_path(RELATIVE_PATH path BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
  file(READ ${path} text)
  string(APPEND kernel_table "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(CONFIGURE OUTPUT kernel_files.inc CONTENT "@kernel_table@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(polykern_array OBJECT ${sources})
target_include_directories(polykern_array PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(polykern_array SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${EIGEN_INCLUDE_DIR})
set_source_files_properties(ops/eig/host_solver.cpp PROPERTIES COMPILE_OPTIONS "-g0;-O2" SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(polykern_array PRIVATE plan/context.hpp)
target_include_directories(polykern_array SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

# fmt's implementation takes seconds to parse, so only support/error.cpp includes it.
target_compile_options(polykern_array PRIVATE "-DFMT_ASSERT(condition,message)=")

target_sources(polykern PRIVATE $<TARGET_OBJECTS:polykern_array>)
