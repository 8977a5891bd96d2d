# Self-checking programs of Thrust, CUB and libcu++. They also build with nvcc, given --extended-lambda.
if(NOT POLYKERN_BUILD_COMPILER AND NOT POLYKERN_PREBUILT_COMPILER)
  polykern_add_skipped_test(cccl "it needs the compiler")
  return()
endif()

set(programs basics)
if(POLYKERN_TEST_FULL)
  list(APPEND programs collectives cub_device elements scanning sorting)
endif()

add_custom_target(cccl-tests ALL)
add_dependencies(cccl-tests polykern_cudart)
foreach(name IN LISTS programs)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${program}
                     COMMAND polykern-nvcc ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu -o ${program} -MD -MF ${program}.d
                     DEPENDS ${name}.cu polykern-nvcc $<TARGET_NAME_IF_EXISTS:polykern-compiler> DEPFILE ${program}.d
                     VERBATIM)
  target_sources(cccl-tests PRIVATE ${program})
  if(POLYKERN_TEST_FULL)
    polykern_add_device_tests(cccl_${name} ${program})
  endif()
endforeach()

# Each of CUB's kernels takes seconds to compile for the CPU or a rig.
add_test(NAME cccl_scan_cpu COMMAND ${CMAKE_CURRENT_BINARY_DIR}/basics scan)
set_tests_properties(cccl_scan_cpu PROPERTIES ENVIRONMENT POLYKERN_BACKEND=cpu)
if(TARGET polykern_vulkan)
  polykern_add_rig_test(cccl_scan_vulkan_rig vulkan ${CMAKE_CURRENT_BINARY_DIR}/basics scan)
endif()
