# A program that carries its kernels, so that it runs where Polykern has no compiler:
#   cmake -S examples/bundle -B build/bundle -DCMAKE_PREFIX_PATH=WHERE_POLYKERN_IS_INSTALLED
cmake_minimum_required(VERSION 3.22)
project(brighten LANGUAGES CXX)

find_package(polykern 0.1 REQUIRED)

polykern_add_bundle(kernels SOURCES brighten.cu KERNELS "brighten<unsigned char>" DEFINES GAIN=2)

add_executable(brighten main.cpp)
target_compile_features(brighten PRIVATE cxx_std_17)
target_link_libraries(brighten PRIVATE kernels)
