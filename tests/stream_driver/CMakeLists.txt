# Tests and helpers that tests/cuda and tests/hip both link.
add_library(polykern_stream_driver_tests OBJECT images.cpp wrapping.cpp)
target_link_libraries(polykern_stream_driver_tests PUBLIC polykern_test_support)
