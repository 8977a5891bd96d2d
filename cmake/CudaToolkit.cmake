# What build systems look for in a CUDA toolkit, in lib/polykern/cuda, and the toolchain file that leads CMake there.
# Each file points into the rest of the tree by a relative path, and none is a symbolic link, which a wheel can't hold.
block()
  set(toolkit ${PROJECT_BINARY_DIR}/lib/polykern/cuda)
  function(polykern_write_in_toolkit path text)
    file(CONFIGURE OUTPUT ${toolkit}/${path} CONTENT "${text}" @ONLY)
  endfunction()

  polykern_write_in_toolkit(bin/nvcc [=[#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/../../../../bin/polykern-nvcc" "$@"
]=])
  file(CHMOD ${toolkit}/bin/nvcc PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                             WORLD_EXECUTE)

  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/compat/include
       ${PROJECT_SOURCE_DIR}/compat/include/*)
  foreach(header IN LISTS headers)
    # The headers of cuBLAS and the like are found only through these, which give way where NVIDIA's are asked for.
    string(REGEX REPLACE "^libraries/" "" name ${header})
    cmake_path(GET name PARENT_PATH folder)
    file(RELATIVE_PATH target ${toolkit}/include/${folder} ${PROJECT_BINARY_DIR}/include/polykern/cuda/${header})
    set(text "#include \"${target}\"\n")
    if(NOT name STREQUAL header)
      set(text "#ifdef POLYKERN_NVIDIA_LIBRARIES\n#include_next <${name}>\n#else\n${text}#endif\n")
    endif()
    polykern_write_in_toolkit(include/${name} "${text}")
  endforeach()

  # Linker scripts. A linker looks for their input beside them first.
  foreach(library libcudart.so libcudart_static.a)
    polykern_write_in_toolkit(lib64/${library}
      "INPUT(libpolykern_undeclared_calls.a ../../../libpolykern-cudart.so.${PROJECT_VERSION_MAJOR})\n")
  endforeach()
  polykern_write_in_toolkit(lib64/libcudadevrt.a "!<arch>\n")
  # Many Makefiles name the driver's library and use none of it.
  polykern_write_in_toolkit(lib64/libcuda.a "!<arch>\n")
  # NVTX is all in its headers now. These are its earlier names.
  polykern_write_in_toolkit(lib64/libnvToolsExt.a "!<arch>\n")
  foreach(header nvToolsExt.h nvToolsExtCudaRt.h)
    polykern_write_in_toolkit(include/${header} "#include <nvtx3/${header}>\n")
  endforeach()
  polykern_write_in_toolkit(nvvm/libdevice/README
                            "CMake knows a toolkit by this folder. Polykern's compiler holds its own math library.\n")

  configure_file(cmake/package/cuda-toolchain.cmake lib/cmake/polykern/cuda-toolchain.cmake COPYONLY)
  install(DIRECTORY ${toolkit} DESTINATION lib/polykern USE_SOURCE_PERMISSIONS COMPONENT compiler)
  install(FILES cmake/package/cuda-toolchain.cmake DESTINATION lib/cmake/polykern COMPONENT compiler)
endblock()
