# polykern_add_stream_plugin(NAME HEADER_DIR SOURCE...) builds the shared sources over the driver.hpp of the calling folder.
function(polykern_add_stream_plugin name header_dir)
  set(shared backend.cpp elf.cpp graph.cpp module.cpp queue.cpp wrapping.cpp)
  list(TRANSFORM shared PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  polykern_add_plugin(${name} ${shared} ${ARGN})
  target_include_directories(polykern_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..)
  target_include_directories(polykern_${name} SYSTEM PRIVATE ${header_dir})
endfunction()
