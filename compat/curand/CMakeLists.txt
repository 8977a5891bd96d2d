# cuRAND's host calls are a CUDA program's code, so polykern-nvcc builds them. The archive lies beside the linker
# script that stands for -lcurand, and is installed with that.
if(NOT POLYKERN_BUILD_COMPILER AND NOT POLYKERN_PREBUILT_COMPILER)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
file(GLOB headers CONFIGURE_DEPENDS *.cuh ../include/*.h)
set(objects "")
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.o
                     COMMAND polykern-nvcc -O2 -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra -c ${source} -o ${name}.o
                     DEPENDS ${source} ${headers} polykern-nvcc $<TARGET_NAME_IF_EXISTS:polykern-compiler>
                     VERBATIM)
  list(APPEND objects ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
endforeach()

add_library(polykern_curand STATIC ${objects})
set(folder ${PROJECT_BINARY_DIR}/lib/polykern/cuda/lib64)
set_target_properties(polykern_curand PROPERTIES LINKER_LANGUAGE CXX ARCHIVE_OUTPUT_DIRECTORY ${folder})
foreach(library libcurand.so libcurand_static.a)
  file(CONFIGURE OUTPUT ${folder}/${library} CONTENT "INPUT(libpolykern_curand.a libcudart.so -lstdc++ -lm)\n")
endforeach()
