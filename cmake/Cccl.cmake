# Puts Thrust, CUB and libcu++ (CCCL) where a CUDA toolkit has them, in lib/polykern/cuda, and gathers their licences.
find_path(POLYKERN_CCCL_DIR include/cccl/thrust/version.h HINTS ${POLYKERN_DEPS_DIR}/cccl/nvidia/cu13 NO_DEFAULT_PATH
          DOC "The folder nvidia/cu13 of the Python package nvidia-cuda-cccl, which tools/setup unpacks" REQUIRED)
set(polykern_cccl_headers ${PROJECT_BINARY_DIR}/lib/polykern/cuda/include)

block(PROPAGATE polykern_cccl_notices)
  # These four files are not open source, and their licence is for systems with NVIDIA's GPUs alone.
  file(COPY ${POLYKERN_CCCL_DIR}/include/cccl/ DESTINATION ${polykern_cccl_headers} NO_SOURCE_PERMISSIONS
       REGEX "/cuda/(pipeline|annotated_ptr|std/detail/__(access_property|annotated_ptr))$" EXCLUDE)
  set(packages ${POLYKERN_CCCL_DIR}/lib/cmake)
  file(COPY ${packages}/cccl ${packages}/cub ${packages}/libcudacxx ${packages}/thrust
       DESTINATION ${polykern_cccl_headers}/../lib64/cmake NO_SOURCE_PERMISSIONS)

  # The package's one licence file is that of the whole toolkit. Its section on Thrust has the text of Boost's licence.
  file(GLOB agreement ${POLYKERN_CCCL_DIR}/../../nvidia_cuda_cccl-*.dist-info/licenses/License.txt)
  file(READ ${agreement} text)
  string(REGEX MATCH "(Licensee's use of the Thrust library.*)4\\. Licensee's use of the LLVM" text "${text}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/package/thrust.txt CONTENT "${CMAKE_MATCH_1}" @ONLY)
  set(polykern_cccl_notices
      "Thrust" ${polykern_cccl_headers}/thrust/version.h
      "Thrust's parts from Boost" ${PROJECT_BINARY_DIR}/package/thrust.txt
      "CUB" ${polykern_cccl_headers}/cub/cub.cuh
      "libcu++, which is under the licence of libc++" ${POLYKERN_DEPS_DIR}/libcxx/usr/share/doc/libc++-22-dev/copyright)
endblock()
