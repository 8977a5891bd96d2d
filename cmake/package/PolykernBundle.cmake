# polykern_add_bundle(NAME SOURCES file... [TARGETS target...] [KERNELS instantiation...] [DEFINES name[=value]...]
#                     [INCLUDE_DIRS folder...] [FAST_MATH])
#
# Compiles the sources into NAME.pkb, and makes a static library NAME that holds it. The library's header, NAME.h,
# declares NAME_data and NAME_size for pk_module_from_bundle. TARGETS defaults to `all`.
cmake_policy(PUSH)
cmake_policy(VERSION 3.22...3.25)

function(polykern_add_bundle name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FAST_MATH" "" "SOURCES;TARGETS;KERNELS;DEFINES;INCLUDE_DIRS")
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "polykern_add_bundle: the name `${name}` is not a C identifier; use letters, digits and _")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "polykern_add_bundle: write polykern_add_bundle(${name} SOURCES file...)")
  endif()
  if(NOT DEFINED arg_TARGETS)
    set(arg_TARGETS all)
  endif()

  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources "${source}")
  endforeach()
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  list(TRANSFORM arg_KERNELS PREPEND --kernel=)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  list(TRANSFORM arg_INCLUDE_DIRS PREPEND -I)
  set(options ${arg_TARGETS} ${arg_KERNELS} ${arg_DEFINES} ${arg_INCLUDE_DIRS})
  if(arg_FAST_MATH)
    list(APPEND options --fast-math)
  endif()

  # The bundle holds its sources' names for fault reports, so they are passed as given.
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/${name}.pkb")
  add_custom_command(
    OUTPUT "${bundle}"
    COMMAND polykern::cli compile ${arg_SOURCES} ${options} -o "${bundle}" --depfile "${bundle}.d"
    DEPENDS ${sources} polykern::cli $<TARGET_NAME_IF_EXISTS:polykern-compiler>
    DEPFILE "${bundle}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the kernel bundle ${name}"
    VERBATIM)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.embedded")
  file(CONFIGURE OUTPUT "${folder}/${name}.h" @ONLY CONTENT [[
/* Written by polykern_add_bundle. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const unsigned char @name@_data[];
extern const size_t @name@_size;

#ifdef __cplusplus
}
#endif
]])
  if(CMAKE_C_COMPILER_LOADED)
    set(embedded "${folder}/${name}.c")
  else()
    set(embedded "${folder}/${name}.cpp")
  endif()
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedBundle.cmake")
  add_custom_command(
    OUTPUT "${embedded}"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DBUNDLE=${bundle}" "-DOUTPUT=${embedded}" -P "${script}"
    DEPENDS "${bundle}" "${script}"
    VERBATIM)

  add_library(${name} STATIC "${embedded}")
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                           CXX_VISIBILITY_PRESET hidden)
  target_include_directories(${name} INTERFACE "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${name} INTERFACE polykern::polykern)
endfunction()

cmake_policy(POP)
