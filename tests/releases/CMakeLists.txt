# Each folder holds what a user had with that release: its headers, a program and a plugin that are built against
# them alone, and a bundle that it wrote. Nothing in such a folder ever changes.
foreach(release 0.1.0)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${release})
  set(built ${CMAKE_CURRENT_BINARY_DIR}/${release})
  set(program program-${release})
  set(plugin plugin-${release})

  # As a target, the library would bring today's headers along.
  add_executable(${program} ${folder}/program.c)
  target_link_libraries(${program} PRIVATE $<TARGET_LINKER_FILE:polykern>)
  add_dependencies(${program} polykern)
  add_library(${plugin} MODULE ${folder}/plugin.cpp)
  target_link_libraries(${plugin} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${program} ${plugin} PROPERTIES INCLUDE_DIRECTORIES ${folder}/include EXPORT_COMPILE_COMMANDS OFF
                        RUNTIME_OUTPUT_DIRECTORY ${built} LIBRARY_OUTPUT_DIRECTORY ${built})
  set_target_properties(${program} PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:polykern>)
  set_target_properties(${plugin} PROPERTIES OUTPUT_NAME polykern_serial)

  polykern_add_device_tests(release_${release}_program $<TARGET_FILE:${program}> ${folder}/kernels.cu)

  # The hip rig runs only code that its own compiler has made.
  set(run_bundle env POLYKERN_COMPILER=/absent $<TARGET_FILE:${program}> ${folder}/kernels.pkb)
  foreach(device cpu ${POLYKERN_TEST_GPUS})
    if(NOT device MATCHES "^hip")
      add_test(NAME release_${release}_bundle_${device} COMMAND env POLYKERN_BACKEND=${device} ${run_bundle})
    endif()
  endforeach()
  foreach(rig vulkan level_zero)
    polykern_add_rig_test(release_${release}_bundle_${rig}_rig ${rig} ${run_bundle})
  endforeach()

  add_test(NAME release_${release}_plugin COMMAND $<TARGET_FILE:${program}> ${folder}/kernels.cu)
  # The core stands in for the entries that the plugin's table has gained since.
  add_test(NAME release_${release}_plugin_new_calls COMMAND polykern-conformance
           --source-file=*/runtime/boxes.cpp,*/runtime/host_functions.cpp,*/runtime/raw_memory.cpp)
  set_tests_properties(release_${release}_plugin release_${release}_plugin_new_calls PROPERTIES ENVIRONMENT
                       "POLYKERN_BACKEND=serial;POLYKERN_PLUGIN_PATH=${built}")
endforeach()
