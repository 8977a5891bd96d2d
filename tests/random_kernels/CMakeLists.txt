add_executable(polykern-random-kernels check.cpp code.cpp expressions.cpp generator.cpp main.cpp prelude.cpp reference.cpp)
target_link_libraries(polykern-random-kernels PRIVATE polykern_test_support polykern_fmt ${CMAKE_DL_LIBS})
install(TARGETS polykern-random-kernels)

set(extent --count 30 --scale 50)
if(POLYKERN_TEST_FULL)
  set(extent --count 1000)
endif()
polykern_add_device_tests(random_kernels $<TARGET_FILE:polykern-random-kernels> ${extent})
