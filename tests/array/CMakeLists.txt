# The array cases of the conformance suite that need a process of their own.
set(conformance $<TARGET_FILE:polykern-conformance>)

add_test(NAME array_on_one_cpu_thread COMMAND ${conformance} "-tc=array: a scan over many tiles*")
set_tests_properties(array_on_one_cpu_thread PROPERTIES ENVIRONMENT "POLYKERN_BACKEND=cpu;POLYKERN_CPU_THREADS=1"
                                                        DEPENDS conformance_cpu)

if(TARGET polykern_vulkan)
  add_library(polykern_modest_vulkan MODULE modest_vulkan.cpp)
  set_target_properties(polykern_modest_vulkan PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(polykern_modest_vulkan PRIVATE ..)
  target_link_libraries(polykern_modest_vulkan PRIVATE polykern_vulkan_quirks)
  set(cases "array: a device without doubles*")
  if(POLYKERN_TEST_FULL)
    string(APPEND cases ",array*every function*")
  endif()
  polykern_add_rig_test(array_without_doubles vulkan env LD_PRELOAD=$<TARGET_FILE:polykern_modest_vulkan> ${conformance}
                        --large --no-skip "-tc=${cases}")
endif()

add_test(NAME array_uses_the_public_interface WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/array
         COMMAND sh -c "! grep -rE '#include (\"|<polykern/|<cub/|<thrust/)' . | grep -vE '\"(array/|support/|kernel_files)|<polykern/[a-z_]+[.]h>'")
