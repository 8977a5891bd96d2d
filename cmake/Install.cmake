# The development component, and the notices of the other two. No installed file names the prefix.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/polykern abi/polykern DESTINATION include COMPONENT development)

configure_file(cmake/package/polykern.pc.in package/polykern.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/polykern.pc DESTINATION lib/pkgconfig COMPONENT development)

write_basic_package_version_file(package/polykern-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT polykern FILE polykern-targets.cmake NAMESPACE polykern:: DESTINATION lib/cmake/polykern
        COMPONENT development)
install(FILES cmake/package/polykern-config.cmake cmake/package/PolykernBundle.cmake cmake/package/EmbedBundle.cmake
              ${PROJECT_BINARY_DIR}/package/polykern-config-version.cmake
        DESTINATION lib/cmake/polykern COMPONENT development)

block()
  set(doc /usr/share/doc)
  set(in_both
      "{fmt}" ${doc}/libfmt-dev/copyright
      "nlohmann/json" ${doc}/nlohmann-json3-dev/copyright
      "xxHash" ${doc}/libxxhash-dev/copyright
      "SPIRV-Headers" ${doc}/spirv-headers/copyright
      "SPIRV-Tools" ${doc}/spirv-tools/copyright)

  if(TARGET polykern_cuda)
    list(APPEND vendors "NVIDIA's CUDA driver API header" ${POLYKERN_CUDA_INCLUDE_DIR}/cuda.h)
  endif()
  if(TARGET polykern_hip)
    list(APPEND vendors "AMD's HIP headers" ${POLYKERN_HIP_INCLUDE_DIR}/hip/hip_runtime_api.h)
  endif()
  polykern_install_notices(runtime ${in_both} ${vendors}
    "CLI11" ${doc}/libcli11-dev/copyright
    "Eigen, whose source is at https://libeigen.gitlab.io" ${doc}/libeigen3-dev/copyright
    "volk" ${doc}/libvulkan-volk-dev/copyright
    "Vulkan-Headers" ${doc}/libvulkan-dev/copyright
    "Level Zero's headers" ${doc}/libze-dev/copyright)

  if(POLYKERN_BUILD_COMPILER OR POLYKERN_PREBUILT_COMPILER)
    polykern_install_notices(compiler ${in_both}
      "LLVM, Clang, LLD and Polly" ${doc}/llvm-22-dev/copyright
      "libc++" ${POLYKERN_DEPS_DIR}/libcxx${doc}/libc++-22-dev/copyright
      ${polykern_toolkit_notices}
      "libclc" ${POLYKERN_DEPS_DIR}/libclc${doc}/libclc-22/copyright
      "rocRAND's table of Sobol direction numbers" ${POLYKERN_DEPS_DIR}/rocrand${doc}/librocrand-dev/copyright
      "Zstandard" ${doc}/libzstd-dev/copyright
      "zlib" ${doc}/zlib1g-dev/copyright
      "The GNU C Library" ${doc}/libc6-dev/copyright
      "GCC's libstdc++ and libgcc" ${doc}/libstdc++6/copyright)
  endif()
endblock()
