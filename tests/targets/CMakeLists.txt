add_library(polykern_test_images STATIC images.cpp ${PROJECT_SOURCE_DIR}/core/compile/bundle.cpp)
target_link_libraries(polykern_test_images PUBLIC polykern_test_support polykern_format)

# add_target_check(NAME [RIG]) builds NAME.cpp as targets-NAME, and runs it after the conformance
# suite has saved its modules. A rig supplies the checker.
function(add_target_check name)
  add_executable(targets-${name} ${name}.cpp)
  target_link_libraries(targets-${name} PRIVATE polykern_test_images)
  if(ARGN)
    polykern_add_rig_test(targets_${name} ${ARGN} $<TARGET_FILE:targets-${name}>)
  else()
    add_test(NAME targets_${name} COMMAND targets-${name})
  endif()
  set_tests_properties(targets_${name} PROPERTIES FIXTURES_REQUIRED saved_modules)
  set_property(TEST targets_${name} APPEND PROPERTY ENVIRONMENT POLYKERN_TEST_DUMP=${saved_modules})
  if(POLYKERN_TEST_FULL)
    set_property(TEST targets_${name} APPEND PROPERTY ENVIRONMENT POLYKERN_TEST_FULL=1)
  endif()
endfunction()

add_executable(targets-instructions fast_forms.cpp instructions.cpp matrices.cpp)
target_link_libraries(targets-instructions PRIVATE polykern_test_images)
add_test(NAME targets_instructions COMMAND targets-instructions)

find_program(POLYKERN_PTXAS ptxas HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
if(POLYKERN_PTXAS)
  add_target_check(ptxas)
  target_compile_definitions(targets-ptxas PRIVATE "POLYKERN_PTXAS=\"${POLYKERN_PTXAS}\"")
else()
  polykern_add_skipped_test(targets_ptxas "ptxas is not installed")
endif()

# Debian 12's own spirv-val is older than some of the extensions in use.
add_target_check(spirv_val vulkan)
add_target_check(ocloc level_zero)

set(rocm ${POLYKERN_DEPS_DIR}/rig-hip/rocm)
if(EXISTS ${rocm}/lib/libamd_comgr.so)
  add_target_check(comgr)
  target_include_directories(targets-comgr SYSTEM PRIVATE ${rocm}/include)
  # It needs the newer C++ runtime that lies beside it.
  target_link_libraries(targets-comgr PRIVATE ${rocm}/lib/libamd_comgr.so)
  target_link_options(targets-comgr PRIVATE LINKER:--allow-shlib-undefined)
else()
  polykern_add_skipped_test(targets_comgr "AMD's comgr is missing; `tools/with-rig hip` fetches it with micromamba")
endif()
