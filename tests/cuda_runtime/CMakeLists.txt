# Self-checking programs of the CUDA runtime API. `build-with` builds them with NVIDIA's compiler too.
if(NOT POLYKERN_BUILD_COMPILER AND NOT POLYKERN_PREBUILT_COMPILER)
  polykern_add_skipped_test(cuda_runtime "it needs the compiler")
  return()
endif()

set(folder ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/compat/include/*)

# add_program(NAME SOURCE OPTION...)
function(add_program name source)
  add_custom_command(OUTPUT ${folder}/${name}
                     COMMAND polykern-nvcc ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${folder}/${name} ${ARGN}
                     DEPENDS ${source} check.h texture_model.h ${headers} polykern-nvcc $<TARGET_NAME_IF_EXISTS:polykern-compiler>
                     VERBATIM)
  target_sources(cuda-runtime-tests PRIVATE ${folder}/${name})
endfunction()

add_custom_target(cuda-runtime-tests ALL)
add_dependencies(cuda-runtime-tests polykern_cudart)
foreach(name ipc heap memory kernels streams graphs cooperative faults hip_names textures cuda_arrays texture_references inline_ptx)
  add_program(${name} ${name}.cu)
endforeach()
add_program(curand curand.cu -lcurand)
add_custom_command(OUTPUT ${folder}/curand APPEND DEPENDS polykern_curand)
add_program(cufft cufft.cu -lcufft)
add_custom_command(OUTPUT ${folder}/cufft APPEND DEPENDS polykern_cufft)
add_program(tolerance tolerance.cu -O2)
add_program(devices devices.c)
add_program(matrices matrices.cu -std=c++14)
add_program(undeclared undeclared.c)
add_program(streams_per_thread streams.cu --default-stream per-thread)
add_program(arrays arrays.cu -I${PROJECT_SOURCE_DIR}/include -L$<TARGET_FILE_DIR:polykern> -lpolykern)
polykern_add_device_tests(cuda_runtime ${CMAKE_CURRENT_SOURCE_DIR}/run ${folder})
if(POLYKERN_TEST_FULL)
  polykern_add_device_tests(cuda_runtime_textures ${folder}/textures)
  polykern_add_device_tests(cuda_runtime_cufft ${folder}/cufft)
endif()

add_test(NAME cuda_runtime_debug COMMAND ${folder}/faults bounds)
set_tests_properties(cuda_runtime_debug PROPERTIES ENVIRONMENT "POLYKERN_BACKEND=cpu;POLYKERN_DEBUG=1")

add_test(NAME cuda_runtime_trace COMMAND sh -c "\"$0\" > /dev/null && grep -q append_digit \"$POLYKERN_TRACE\"" ${folder}/graphs)
set_tests_properties(cuda_runtime_trace PROPERTIES ENVIRONMENT "POLYKERN_BACKEND=cpu;POLYKERN_TRACE=${folder}/trace.json")

add_library(cublas_stand_in SHARED cublas_stand_in.c)
set_target_properties(cublas_stand_in PROPERTIES OUTPUT_NAME cublas LIBRARY_OUTPUT_DIRECTORY ${folder})
add_executable(links-cublas cublas_stand_in.c)
set_target_properties(links-cublas PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
target_compile_definitions(links-cublas PRIVATE LINKS_IT)
target_include_directories(links-cublas PRIVATE ${PROJECT_SOURCE_DIR}/compat/include)
target_link_libraries(links-cublas PRIVATE cublas_stand_in polykern_cudart)
add_test(NAME cuda_runtime_refuses_cublas COMMAND links-cublas)
set_tests_properties(cuda_runtime_refuses_cublas PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu PASS_REGULAR_EXPRESSION
                     "uses NVIDIA's libcublas.so, which can't work on the cpu backend")
