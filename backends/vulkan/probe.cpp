#include "probe.hpp"

#include <fmt/core.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "queue.hpp"

namespace pk::vulkan {
namespace {

constexpr uint32_t case_count = 8192;
constexpr uint32_t block_threads = 64;

template <class Float>
struct Case {
  Float a, b, c;
  Float fused, quotient, root;
};

// As compiled code sets them.
struct Controls {
  bool special, denormal, nearest;
};

// A shader in which each thread fills in one Case.
std::vector<uint32_t> write_shader(uint32_t width, Controls controls) {
  // clang-format off
  enum : uint32_t { glsl = 1, entry, none, function, u32, u64, real, u32x3, input, block, pushed, pushed_u64, to_real,
                    thread_id, arguments, zero, real_size, case_size, first_free_id };
  // clang-format on
  constexpr uint32_t id_bound = 64;
  std::vector<uint32_t> words{spv::MagicNumber, 0x10500, 0, id_bound, 0};
  uint32_t next_id = first_free_id;
  const auto emit = [&](spv::Op opcode, const std::vector<uint32_t>& operands) {
    spirv::append(words, opcode, operands);
  };
  const auto value = [&](spv::Op opcode, uint32_t type, std::vector<uint32_t> operands) {
    operands.insert(operands.begin(), {type, next_id});
    emit(opcode, operands);
    return next_id++;
  };
  const auto text = [](const char* four_letters) {
    return std::bit_cast<uint32_t>(std::array{four_letters[0], four_letters[1], four_letters[2], four_letters[3]});
  };

  for (const uint32_t capability :
       {spv::CapabilityShader, spv::CapabilityInt64, spv::CapabilityPhysicalStorageBufferAddresses}) {
    emit(spv::OpCapability, {capability});
  }
  if (width == 64) emit(spv::OpCapability, {spv::CapabilityFloat64});
  if (controls.special) emit(spv::OpCapability, {spv::CapabilitySignedZeroInfNanPreserve});
  if (controls.denormal) emit(spv::OpCapability, {spv::CapabilityDenormPreserve});
  if (controls.nearest) emit(spv::OpCapability, {spv::CapabilityRoundingModeRTE});
  emit(spv::OpExtInstImport, {glsl, text("GLSL"), text(".std"), text(".450"), 0});
  emit(spv::OpMemoryModel, {spv::AddressingModelPhysicalStorageBuffer64, spv::MemoryModelGLSL450});
  emit(spv::OpEntryPoint, {spv::ExecutionModelGLCompute, entry, text("main"), 0, thread_id, arguments});
  emit(spv::OpExecutionMode, {entry, spv::ExecutionModeLocalSize, block_threads, 1, 1});
  if (controls.special) emit(spv::OpExecutionMode, {entry, spv::ExecutionModeSignedZeroInfNanPreserve, width});
  if (controls.denormal) emit(spv::OpExecutionMode, {entry, spv::ExecutionModeDenormPreserve, width});
  if (controls.nearest) emit(spv::OpExecutionMode, {entry, spv::ExecutionModeRoundingModeRTE, width});
  const std::array results{id_bound - 3, id_bound - 2, id_bound - 1};
  for (const uint32_t result : results) emit(spv::OpDecorate, {result, spv::DecorationNoContraction});
  emit(spv::OpDecorate, {thread_id, spv::DecorationBuiltIn, spv::BuiltInGlobalInvocationId});
  emit(spv::OpDecorate, {block, spv::DecorationBlock});
  emit(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});

  emit(spv::OpTypeVoid, {none});
  emit(spv::OpTypeFunction, {function, none});
  emit(spv::OpTypeInt, {u32, 32, 0});
  emit(spv::OpTypeInt, {u64, 64, 0});
  emit(spv::OpTypeFloat, {real, width});
  emit(spv::OpTypeVector, {u32x3, u32, 3});
  emit(spv::OpTypeStruct, {block, u64});
  emit(spv::OpTypePointer, {input, spv::StorageClassInput, u32x3});
  emit(spv::OpTypePointer, {pushed, spv::StorageClassPushConstant, block});
  emit(spv::OpTypePointer, {pushed_u64, spv::StorageClassPushConstant, u64});
  emit(spv::OpTypePointer, {to_real, spv::StorageClassPhysicalStorageBuffer, real});
  emit(spv::OpConstant, {u32, zero, 0});
  emit(spv::OpConstant, {u64, real_size, width / 8, 0});
  emit(spv::OpConstant, {u64, case_size, 6 * width / 8, 0});
  emit(spv::OpVariable, {input, thread_id, spv::StorageClassInput});
  emit(spv::OpVariable, {pushed, arguments, spv::StorageClassPushConstant});

  emit(spv::OpFunction, {none, entry, spv::FunctionControlMaskNone, function});
  emit(spv::OpLabel, {next_id++});
  const uint32_t thread = value(spv::OpCompositeExtract, u32, {value(spv::OpLoad, u32x3, {thread_id}), 0});
  const uint32_t cases = value(spv::OpLoad, u64, {value(spv::OpAccessChain, pushed_u64, {arguments, zero})});
  const uint32_t offset = value(spv::OpIMul, u64, {value(spv::OpUConvert, u64, {thread}), case_size});
  uint32_t address = value(spv::OpIAdd, u64, {cases, offset});
  const auto next_field = [&] {
    return value(spv::OpConvertUToPtr, to_real,
                 {std::exchange(address, value(spv::OpIAdd, u64, {address, real_size}))});
  };
  const auto load = [&] { return value(spv::OpLoad, real, {next_field(), spv::MemoryAccessAlignedMask, width / 8}); };
  const auto [a, b, c] = std::array{load(), load(), load()};
  emit(spv::OpExtInst, {real, results[0], glsl, GLSLstd450Fma, a, b, c});
  emit(spv::OpFDiv, {real, results[1], a, b});
  emit(spv::OpExtInst, {real, results[2], glsl, GLSLstd450Sqrt, a});
  for (const uint32_t result : results) {
    emit(spv::OpStore, {next_field(), result, spv::MemoryAccessAlignedMask, width / 8});
  }
  emit(spv::OpReturn, {});
  emit(spv::OpFunctionEnd, {});
  return words;
}

// Each triple of edge values, then seeded ones: over the whole range, and with sums that cancel.
template <class Float>
void choose_operands(std::span<Case<Float>> cases) {
  using Limits = std::numeric_limits<Float>;
  const std::array<Float, 12> edges{0,
                                    -Float{0},
                                    1,
                                    -1,
                                    3,
                                    1 + Limits::epsilon(),
                                    2 - Limits::epsilon(),
                                    Limits::min(),
                                    Limits::max(),
                                    Limits::denorm_min(),
                                    Limits::infinity(),
                                    Limits::quiet_NaN()};
  auto next = cases.begin();
  for (const Float a : edges) {
    for (const Float b : edges) {
      for (const Float c : edges) *next++ = {a, b, c};
    }
  }
  std::mt19937_64 random(1);
  const auto draw = [&](int exponents) {
    const auto exponent = static_cast<int>(random() % (2 * exponents)) - exponents;
    return std::ldexp(static_cast<Float>(random() | uint64_t{1} << 63), exponent - 64);
  };
  for (bool is_wide = false; next != cases.end(); is_wide = !is_wide) {
    const int exponents = is_wide ? Limits::max_exponent : 8;
    const auto [a, b, c] = std::array{draw(exponents), draw(exponents), draw(exponents)};
    *next++ = {a, b, is_wide ? c : -a * b};
  }
}

template <class Float>
std::string probe(Context& context, Memory& byte_table, const std::string& stated) {
  constexpr uint32_t width = sizeof(Float) * 8;
  const auto states = [&](const std::string& trait) { return stated.find(trait) != std::string::npos; };
  const Controls controls{states(fmt::format("special{}", width)), states(fmt::format("denormal{}", width)),
                          states("nearest")};
  const std::vector<uint32_t> words = write_shader(width, controls);
  const spirv::Binary binary({reinterpret_cast<const char*>(words.data()), words.size() * 4},
                             spv::ExecutionModelGLCompute, "compute shader");
  Kernel kernel(context, binary, {.symbol = "main", .name = "probe"});
  Memory memory(context, PK_MEMORY_PINNED, case_count * sizeof(Case<Float>));
  const pk_plugin_memory place = memory.at(0);
  const std::span cases(static_cast<Case<Float>*>(place.host), case_count);
  choose_operands(cases);
  Queue queue(context, byte_table);
  queue.launch({.kernel = reinterpret_cast<pk_plugin_kernel>(static_cast<plugin::Kernel*>(&kernel)),
                .grid = {case_count / block_threads, 1, 1},
                .block = {block_threads, 1, 1},
                .argument_size = sizeof place.address,
                .arguments = &place.address});
  queue.stream().wait(queue.stream().pushed());

  // Values that the device does not promise to preserve prove nothing.
  const auto is_promised = [&](Float value) {
    return std::isnormal(value) || (std::fpclassify(value) == FP_SUBNORMAL ? controls.denormal : controls.special);
  };
  const auto agrees = [&](Float actual, Float expected, auto... operands) {
    if (!is_promised(expected) || !(is_promised(operands) && ...)) return true;
    return std::isnan(expected) ? std::isnan(actual)
                                : actual == expected && std::signbit(actual) == std::signbit(expected);
  };
  bool is_fused = true;
  bool is_exact = true;
  for (const auto& [a, b, c, fused, quotient, root] : cases) {
    is_fused &= agrees(fused, std::fma(a, b, c), a, b, c);
    is_exact &= agrees(quotient, a / b, a, b) && agrees(root, std::sqrt(a), a);
  }
  return (is_fused ? fmt::format("fma{},", width) : "") + (is_exact ? fmt::format("exact{},", width) : "");
}

}  // namespace

std::string probed_traits(Context& context, Memory& byte_table) {
  const std::string stated = context.adapter.stated_traits();
  const std::string key = "vulkan probe 1 " + context.adapter.identity() + stated;
  if (const auto known = plugin::cache_load(key)) return *known;
  std::string traits = probe<float>(context, byte_table, stated);
  if (context.adapter.features.features.shaderFloat64) traits += probe<double>(context, byte_table, stated);
  plugin::cache_store(key, traits);
  return traits;
}

}  // namespace pk::vulkan
