add_executable(polykern-example-porting main.c)
target_link_libraries(polykern-example-porting PRIVATE polykern)

# Smoothing i² gives i² + 1/2 inside, and the ends repeat their sample.
add_test(NAME example_porting COMMAND polykern-example-porting ${CMAKE_CURRENT_SOURCE_DIR}/smooth.cu)
set_tests_properties(example_porting PROPERTIES PASS_REGULAR_EXPRESSION "^0.25 65536.50 997501.75\n$")
