# What the two plugins that load SPIR-V have in common.
include_guard(GLOBAL)

# The static form keeps SPIRV-Tools out of what users need.
find_library(POLYKERN_SPIRV_TOOLS libSPIRV-Tools.a REQUIRED)
add_library(polykern_spirv INTERFACE)
target_include_directories(polykern_spirv INTERFACE ${POLYKERN_ROOT} ${POLYKERN_ROOT}/backends)
# For spv::HasResultAndType.
target_compile_definitions(polykern_spirv INTERFACE SPV_ENABLE_UTILITY_CODE)
target_link_libraries(polykern_spirv INTERFACE ${POLYKERN_SPIRV_TOOLS})
