#include "own_shaders.hpp"

#include <fmt/core.h>

#include <spirv-tools/libspirv.hpp>

namespace pk::vulkan {
namespace {

struct Parts {
  std::string capabilities, modes, declarations, body;
  uint32_t argument_count = 3;
};

// The body has %thread, the arguments as %all, and the first three as %first, %second and %third.
std::string frame(const Parts& parts) {
  std::string offsets;
  std::string members;
  for (uint32_t index = 0; index < parts.argument_count; ++index) {
    offsets += fmt::format("OpMemberDecorate %block {} Offset {} ", index, 8 * index);
    members += "%u64 ";
  }
  return fmt::format(R"(
    OpCapability Shader  OpCapability Int64  OpCapability PhysicalStorageBufferAddresses  {0}
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel PhysicalStorageBuffer64 GLSL450
    OpEntryPoint GLCompute %main "main" %position %arguments
    OpExecutionMode %main LocalSize {4} 1 1  {1}
    OpDecorate %position BuiltIn GlobalInvocationId  OpDecorate %block Block
    {5}
    %void = OpTypeVoid  %function = OpTypeFunction %void
    %u32 = OpTypeInt 32 0  %u64 = OpTypeInt 64 0  %u32x3 = OpTypeVector %u32 3  %block = OpTypeStruct {6}
    %input = OpTypePointer Input %u32x3  %position = OpVariable %input Input
    %pushed = OpTypePointer PushConstant %block  %arguments = OpVariable %pushed PushConstant
    {2}
    %main = OpFunction %void None %function  %start = OpLabel
    %xyz = OpLoad %u32x3 %position  %x = OpCompositeExtract %u32 %xyz 0  %thread = OpUConvert %u64 %x
    %all = OpLoad %block %arguments
    %first = OpCompositeExtract %u64 %all 0  %second = OpCompositeExtract %u64 %all 1
    %third = OpCompositeExtract %u64 %all 2
    {3}
    OpReturn  OpFunctionEnd)",
                     parts.capabilities, parts.modes, parts.declarations, parts.body, OwnShader::block_threads, offsets,
                     members);
}

std::string assemble(const std::string& assembly) {
  std::vector<uint32_t> words;
  if (!spvtools::SpirvTools(SPV_ENV_VULKAN_1_2).Assemble(assembly, &words)) throw std::logic_error("bad assembly");
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

}  // namespace

OwnShader::OwnShader(const Context& context, const std::string& assembly)
    : binary(assemble(assembly), spv::ExecutionModelGLCompute, "compute shader"),
      kernel(context, binary, {.symbol = "main", .name = "main"}) {}

pk_plugin_launch OwnShader::launch(uint32_t blocks, std::span<const uint64_t> arguments) {
  return {.kernel = reinterpret_cast<pk_plugin_kernel>(static_cast<plugin::Kernel*>(&kernel)),
          .grid = {blocks, 1, 1},
          .block = {block_threads, 1, 1},
          .argument_size = static_cast<uint32_t>(arguments.size_bytes()),
          .arguments = arguments.data()};
}

std::string probe_assembly(uint32_t width, FloatControls controls) {
  Parts parts{.capabilities = width == 64 ? "OpCapability Float64 " : ""};
  const auto set = [&](bool is_on, const char* control) {
    if (!is_on) return;
    parts.capabilities += fmt::format("OpCapability {} ", control);
    parts.modes += fmt::format("OpExecutionMode %main {} {} ", control, width);
  };
  set(controls.special, "SignedZeroInfNanPreserve");
  set(controls.denormal, "DenormPreserve");
  set(controls.nearest, "RoundingModeRTE");
  parts.modes += fmt::format(R"(
    OpDecorate %fused NoContraction  OpDecorate %quotient NoContraction  OpDecorate %root NoContraction
    OpDecorate %triple ArrayStride {})",
                             width / 8);
  parts.declarations = fmt::format(R"(
    %three = OpConstant %u32 3  %real = OpTypeFloat {}  %triple = OpTypeArray %real %three
    %pointer = OpTypePointer PhysicalStorageBuffer %triple  %half = OpConstant %u64 {}  %whole = OpConstant %u64 {})",
                                   width, 3 * width / 8, 6 * width / 8);
  parts.body = fmt::format(R"(
    %offset = OpIMul %u64 %thread %whole  %from = OpIAdd %u64 %first %offset  %to = OpIAdd %u64 %from %half
    %in = OpConvertUToPtr %pointer %from  %abc = OpLoad %triple %in Aligned {0}
    %a = OpCompositeExtract %real %abc 0  %b = OpCompositeExtract %real %abc 1  %c = OpCompositeExtract %real %abc 2
    %fused = OpExtInst %real %glsl Fma %a %b %c  %quotient = OpFDiv %real %a %b  %root = OpExtInst %real %glsl Sqrt %a
    %results = OpCompositeConstruct %triple %fused %quotient %root
    %out = OpConvertUToPtr %pointer %to  OpStore %out %results Aligned {0})",
                           width / 8);
  return frame(parts);
}

std::string copy_assembly(uint32_t source_alignment) {
  const std::string whole_words = fmt::format(R"(
    %in = OpConvertUToPtr %pointer %from  %value = OpLoad %u32x4 %in Aligned {})",
                                              source_alignment);
  const std::string parts_of_words = R"(
    %skipped = OpUMod %u64 %from %4  %low_address = OpISub %u64 %from %skipped
    %high_address = OpIAdd %u64 %low_address %4
    %low_in = OpConvertUToPtr %pointer %low_address  %low = OpLoad %u32x4 %low_in Aligned 4
    %high_in = OpConvertUToPtr %pointer %high_address  %high = OpLoad %u32x4 %high_in Aligned 4
    %bytes = OpUConvert %u32 %skipped  %down = OpIMul %u32 %bytes %8  %up = OpISub %u32 %32 %down
    %downs = OpCompositeConstruct %u32x4 %down %down %down %down  %ups = OpCompositeConstruct %u32x4 %up %up %up %up
    %lower = OpShiftRightLogical %u32x4 %low %downs  %upper = OpShiftLeftLogical %u32x4 %high %ups
    %value = OpBitwiseOr %u32x4 %lower %upper)";
  return frame({.declarations = R"(
    %bool = OpTypeBool  %u32x4 = OpTypeVector %u32 4  %pointer = OpTypePointer PhysicalStorageBuffer %u32x4
    %4 = OpConstant %u64 4  %8 = OpConstant %u32 8  %16 = OpConstant %u64 16  %32 = OpConstant %u32 32)",
                .body = fmt::format(R"(
    %has_work = OpULessThan %bool %thread %third  OpSelectionMerge %end None  OpBranchConditional %has_work %work %end
    %work = OpLabel
    %offset = OpIMul %u64 %thread %16  %to = OpIAdd %u64 %first %offset  %from = OpIAdd %u64 %second %offset
    {}
    %out = OpConvertUToPtr %pointer %to  OpStore %out %value Aligned 16  OpBranch %end
    %end = OpLabel)",
                                    source_alignment == 1 ? parts_of_words : whole_words)});
}

std::string rows_assembly(uint32_t unit) {
  return frame({.declarations = fmt::format(R"(
    %bool = OpTypeBool  %u32x4 = OpTypeVector %u32 4  %pointer = OpTypePointer PhysicalStorageBuffer {}
    %unit = OpConstant %u64 {})",
                                            unit == 16 ? "%u32x4" : "%u32", unit),
                .body = fmt::format(R"(
    %has_work = OpULessThan %bool %thread %third  OpSelectionMerge %end None  OpBranchConditional %has_work %work %end
    %work = OpLabel
    %wide_units = OpCompositeExtract %u64 %all 3  %units = OpUConvert %u32 %wide_units
    %to_pitch = OpCompositeExtract %u64 %all 4  %from_pitch = OpCompositeExtract %u64 %all 5
    %narrow_row = OpUDiv %u32 %x %units  %row = OpUConvert %u64 %narrow_row
    %narrow_column = OpUMod %u32 %x %units  %column = OpUConvert %u64 %narrow_column
    %offset = OpIMul %u64 %column %unit
    %to_row = OpIMul %u64 %row %to_pitch  %to_offset = OpIAdd %u64 %to_row %offset
    %from_row = OpIMul %u64 %row %from_pitch  %from_offset = OpIAdd %u64 %from_row %offset
    %to = OpIAdd %u64 %first %to_offset  %from = OpIAdd %u64 %second %from_offset
    %in = OpConvertUToPtr %pointer %from  %value = OpLoad {0} %in Aligned {1}
    %out = OpConvertUToPtr %pointer %to  OpStore %out %value Aligned {1}  OpBranch %end
    %end = OpLabel)",
                                    unit == 16 ? "%u32x4" : "%u32", unit),
                .argument_count = 6});
}

}  // namespace pk::vulkan
