find_package(Python3 3.11 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME bench_publish COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_publish.py
                                      $<TARGET_FILE:polykern-bench>)
else()
  polykern_add_skipped_test(bench_publish "Python 3.11 was not found")
endif()
