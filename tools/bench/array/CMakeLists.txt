target_sources(polykern-bench PRIVATE reference.cpp rows.cpp task.cpp)

set(libexec ${PROJECT_BINARY_DIR}/libexec)
configure_file(peers.py ${libexec}/polykern-bench-python COPYONLY)
install(PROGRAMS ${libexec}/polykern-bench-python DESTINATION libexec)

find_program(POLYKERN_NVCC nvcc PATHS /usr/local/cuda/bin)
if(POLYKERN_NVCC)
  set(POLYKERN_BENCH_CUB_ARCH native CACHE STRING "The GPU that CUB is tuned for, such as sm_90")
  add_custom_command(OUTPUT ${libexec}/polykern-bench-cub DEPENDS cub_peer.cu
                     COMMAND ${POLYKERN_NVCC} -O3 -std=c++17 -arch=${POLYKERN_BENCH_CUB_ARCH} -lcublas
                             -o ${libexec}/polykern-bench-cub ${CMAKE_CURRENT_SOURCE_DIR}/cub_peer.cu)
  # It takes half a minute, and cuBLAS may be missing, so it is built only on request.
  add_custom_target(polykern_bench_cub DEPENDS ${libexec}/polykern-bench-cub)
  install(PROGRAMS ${libexec}/polykern-bench-cub DESTINATION libexec OPTIONAL)
endif()
