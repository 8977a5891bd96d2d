# The Python package. It can be imported from build/python, and wheel/ makes a wheel of it.
if(NOT DEFINED Python_EXECUTABLE AND EXISTS ${POLYKERN_DEPS_DIR}/python/polykern.stamp)
  set(Python_EXECUTABLE ${POLYKERN_DEPS_DIR}/python/bin/python)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3.1 QUIET CONFIG)
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The wheel needs nanobind 3.1 and the headers of Python 3.11 or later (Debian's python3-dev)")
  endif()
  message(STATUS "Leaving out the Python package: no Python 3.11 with its headers and nanobind; run tools/setup --test")
  return()
endif()

# With nanobind's own code in the nanobind-backend package, one binary serves every Python from 3.11 on.
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(polykern_python BACKEND_MODULE nanobind_backend STABLE_ABI_VERSION 3.11 NB_DOMAIN polykern
                    NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(polykern_python PRIVATE polykern Threads::Threads)

set(package ${PROJECT_BINARY_DIR}/python/polykern)
set_target_properties(polykern_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 INSTALL_RPATH "$ORIGIN/lib" INTERPRETER ${Python_EXECUTABLE})
file(MAKE_DIRECTORY ${package}/_numpy)
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/polykern polykern/*.py polykern/*.pyi polykern/py.typed)
foreach(name IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/polykern/${name} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)

add_custom_target(polykern_python_stubs VERBATIM DEPENDS polykern_python
                  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python_EXECUTABLE} -P
                          ${CMAKE_CURRENT_SOURCE_DIR}/make_stubs.py ${CMAKE_CURRENT_SOURCE_DIR}/polykern/_core.pyi)

install(TARGETS polykern_python LIBRARY DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
file(GLOB licence ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
polykern_install_notices(python "nanobind" "${licence}")
