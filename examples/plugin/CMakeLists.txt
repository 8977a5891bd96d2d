# A plugin outside Polykern's tree. It needs only the installed headers:
#   cmake -S examples/plugin -B build/serial -DCMAKE_PREFIX_PATH=WHERE_POLYKERN_IS_INSTALLED
cmake_minimum_required(VERSION 3.25)
project(polykern_serial LANGUAGES CXX)

find_path(POLYKERN_INCLUDE_DIR polykern/plugin.hpp REQUIRED)

add_library(polykern_serial MODULE serial.cpp)
target_compile_features(polykern_serial PRIVATE cxx_std_20)
target_include_directories(polykern_serial PRIVATE ${POLYKERN_INCLUDE_DIR})
target_link_libraries(polykern_serial PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(polykern_serial PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
