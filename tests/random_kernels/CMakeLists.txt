add_executable(polykern-random-kernels check.cpp code.cpp expressions.cpp generator.cpp main.cpp prelude.cpp reference.cpp)
target_link_libraries(polykern-random-kernels PRIVATE polykern_test_support polykern_fmt ${CMAKE_DL_LIBS})
install(TARGETS polykern-random-kernels)

set(extent --count 30 --scale 50)
if(POLYKERN_TEST_FULL)
  set(extent --count 1000)
endif()
polykern_add_device_tests(random_kernels $<TARGET_FILE:polykern-random-kernels> ${extent})

# Vector lanes have other code without AVX-512.
add_test(NAME random_kernels_avx2 COMMAND polykern-random-kernels --seed 100001 ${extent})
add_test(NAME lanes_avx2 COMMAND polykern-conformance --source-file=*/kernels/lanes.cpp,*/kernels/warp*)
set_tests_properties(random_kernels_avx2 lanes_avx2 PROPERTIES ENVIRONMENT "POLYKERN_BACKEND=cpu;POLYKERN_CPU_LEVEL=3")

# Each of these seeds once showed a fault of NVIDIA's compilers that only a whole kernel brings out.
foreach(device IN LISTS POLYKERN_TEST_GPUS)
  foreach(seed 12 339 1112 1576 2112 2807 3531 3737)
    add_test(NAME random_kernel_${seed}_${device} COMMAND polykern-random-kernels --seed ${seed} --count 1)
    set_tests_properties(random_kernel_${seed}_${device} PROPERTIES ENVIRONMENT POLYKERN_BACKEND=${device})
  endforeach()
endforeach()

# This one has lavapipe compute an address in a loop that no lane enters, unless the compiler hoists it.
if(TARGET polykern_vulkan)
  polykern_add_rig_test(random_kernel_203481_vulkan_rig vulkan $<TARGET_FILE:polykern-random-kernels> --seed 203481
                        --scale 25 --count 1)
endif()
