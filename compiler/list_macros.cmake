# cmake -DCOMPILER=... -DFOLDER=... -DC_HEADERS=... -DCXX_HEADERS=... -P list_macros.cmake
# Writes the names of the macros that the system's headers define, one a line: a file for each C header, and the files
# `c++` and `cuda_runtime.h`.

function(macros_of result)
  list(TRANSFORM ARGN REPLACE ".+" "#if __has_include(<\\0>)\n#include <\\0>\n#endif\n" OUTPUT_VARIABLE source)
  file(WRITE ${FOLDER}/source.cpp "" ${source})
  execute_process(COMMAND ${COMPILER} -std=c++20 -w -dM -E ${FOLDER}/source.cpp OUTPUT_VARIABLE text
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define [A-Za-z0-9_]+" names "${text}")
  string(REPLACE "#define " "" names "${names}")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

function(write_list name)
  macros_of(names ${ARGN})
  list(REMOVE_ITEM names ${predefined})
  list(SORT names)
  list(JOIN names "\n" text)
  file(WRITE ${FOLDER}/${name} "\n${text}\n")
endfunction()

macros_of(predefined)
foreach(header IN LISTS C_HEADERS)
  write_list(${header} ${header})
endforeach()
write_list(c++ ${CXX_HEADERS})
write_list(cuda_runtime.h assert.h ctype.h limits.h math.h stdio.h stdlib.h string.h time.h)
