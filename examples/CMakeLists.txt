foreach(example saxpy mandelbrot)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE polykern)
  add_test(NAME example_${example} COMMAND ${example})
  # These are found at run time.
  foreach(part polykern-compiler polykern_cpu polykern_cuda polykern_hip polykern_level_zero polykern_vulkan)
    if(TARGET ${part})
      add_dependencies(${example} ${part})
    endif()
  endforeach()
endforeach()

set_tests_properties(example_saxpy PROPERTIES PASS_REGULAR_EXPRESSION "^12 24 36 48\n$")
# The Mandelbrot set's area is 1.507, and stopping after 1,000 steps adds a little.
set_tests_properties(example_mandelbrot PROPERTIES PASS_REGULAR_EXPRESSION "Wrote mandelbrot.ppm.*area is about 1\\.51")
add_subdirectory(porting)
add_subdirectory(halo)
add_subdirectory(interop)
