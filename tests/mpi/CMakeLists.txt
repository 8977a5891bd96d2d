# Under this name it hides the real plugin, and is the first that the default choice tries.
add_library(polykern_test_many_gpus MODULE many_gpus.c)
target_link_libraries(polykern_test_many_gpus PRIVATE polykern_abi ${CMAKE_DL_LIBS})
target_compile_definitions(polykern_test_many_gpus PRIVATE CPU_PLUGIN="$<TARGET_FILE:polykern_cpu>")
set_target_properties(polykern_test_many_gpus PROPERTIES OUTPUT_NAME polykern_cuda
                                                         LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(polykern-local-rank-tests local_rank.cpp)
target_link_libraries(polykern-local-rank-tests PRIVATE polykern_test_support)
add_dependencies(polykern-local-rank-tests polykern_test_many_gpus polykern_cpu)
add_test(NAME local_rank COMMAND polykern-local-rank-tests)
set_tests_properties(local_rank PROPERTIES ENVIRONMENT POLYKERN_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR})

add_executable(polykern-halo-reference reference.c)
set_target_properties(polykern-local-rank-tests polykern-halo-reference
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(TARGET polykern-example-halo)
  set(halo ${CMAKE_CURRENT_SOURCE_DIR}/halo.sh ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:polykern-example-halo>
           $<TARGET_FILE:polykern-halo-reference>)
  # With the stand-in's three GPUs, each rank must get its own.
  add_test(NAME halo COMMAND ${halo} 1=cuda:1 2=cuda:1,cuda:3 3=cuda:1,cuda:3,cuda:4)
  set_tests_properties(halo PROPERTIES ENVIRONMENT_MODIFICATION POLYKERN_BACKEND=unset:
                                       ENVIRONMENT POLYKERN_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR})
  polykern_add_rig_test(halo_vulkan_rig vulkan env POLYKERN_BACKEND=vulkan:local ${halo} 2=vulkan:0,vulkan:0)
elseif("$ENV{CI}" STREQUAL true)
  message(SEND_ERROR "MPI was not found; run tools/setup --test")
else()
  polykern_add_skipped_test(halo "MPI was not found; run tools/setup --test")
endif()
