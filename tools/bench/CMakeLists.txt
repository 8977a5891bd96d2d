find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_path(POLYKERN_OPENCL_INCLUDE_DIR CL/cl.h)
find_path(POLYKERN_BENCH_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
find_path(POLYKERN_BENCH_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp)

file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kernels kernels/*)
foreach(name IN LISTS kernel_files)
  file(READ kernels/${name} text)
  string(APPEND embedded_kernels "{\"${name}\", R\"kernel(${text})kernel\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${name})
endforeach()
configure_file(embedded_kernels.cpp.in embedded_kernels.cpp @ONLY)

add_library(polykern_bench_peers STATIC peers/absent.cpp peers/nvrtc.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded_kernels.cpp)
target_include_directories(polykern_bench_peers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(polykern_bench_peers PUBLIC ${CMAKE_DL_LIBS})

function(polykern_add_peer name)
  string(TOUPPER ${name} macro)
  target_sources(polykern_bench_peers PRIVATE peers/${name}.cpp)
  target_compile_definitions(polykern_bench_peers PRIVATE POLYKERN_BENCH_${macro})
  target_include_directories(polykern_bench_peers SYSTEM PRIVATE ${ARGN})
endfunction()

if(POLYKERN_CUDA_INCLUDE_DIR)
  polykern_add_peer(cuda ${POLYKERN_CUDA_INCLUDE_DIR})
endif()
if(POLYKERN_BENCH_VULKAN_INCLUDE_DIR AND POLYKERN_BENCH_SPIRV_INCLUDE_DIR)
  polykern_add_peer(vulkan ${POLYKERN_BENCH_VULKAN_INCLUDE_DIR} ${POLYKERN_BENCH_SPIRV_INCLUDE_DIR})
endif()
if(POLYKERN_OPENCL_INCLUDE_DIR)
  polykern_add_peer(pocl ${POLYKERN_OPENCL_INCLUDE_DIR})
endif()

file(GLOB row_sources CONFIGURE_DEPENDS rows/*.cpp)
add_executable(polykern-bench goals.cpp job.cpp main.cpp polykern_runtime.cpp report.cpp session.cpp supervisor.cpp
                              ${row_sources})
target_link_libraries(polykern-bench PRIVATE polykern polykern_bench_peers polykern_fmt CLI11::CLI11
                                             nlohmann_json::nlohmann_json Threads::Threads)
# These time nothing, and build much faster without optimisation.
set_source_files_properties(main.cpp report.cpp supervisor.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_subdirectory(array)

if(OpenMP_CXX_FOUND)
  polykern_add_peer(openmp)
  set_source_files_properties(peers/openmp.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast;-fno-math-errno;${OpenMP_CXX_FLAGS}")
  target_link_libraries(polykern-bench PRIVATE ${OpenMP_CXX_LIBRARIES})
endif()

find_program(POLYKERN_BENCH_ISPC ispc)
if(OpenMP_CXX_FOUND AND POLYKERN_BENCH_ISPC)
  polykern_add_peer(ispc)
  set(objects divergent.o divergent_avx2.o divergent_avx512skx.o)
  add_custom_command(OUTPUT ${objects} DEPENDS peers/divergent.ispc VERBATIM
                     COMMAND ${POLYKERN_BENCH_ISPC} -O3 --pic --wno-perf --target=avx2-i32x16,avx512skx-i32x16
                             ${CMAKE_CURRENT_SOURCE_DIR}/peers/divergent.ispc -o divergent.o)
  target_sources(polykern_bench_peers PRIVATE ${objects})
endif()

add_executable(polykern-bench-start start.cpp)
target_link_libraries(polykern-bench-start PRIVATE polykern_bench_peers)
set_target_properties(polykern-bench-start PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
add_dependencies(polykern-bench polykern-bench-start)

install(TARGETS polykern-bench)
install(TARGETS polykern-bench-start DESTINATION libexec)

add_test(NAME bench COMMAND polykern-bench --quick)
set_tests_properties(bench PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu)
