#include "probe.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <random>

#include "matrix_probe.hpp"
#include "queue.hpp"

namespace pk::vulkan {
namespace {

constexpr uint32_t case_count = 8192;

template <class Float>
struct Case {
  Float a, b, c;
  Float fused, quotient, root;
};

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
std::string probe(Context& context, Transfers& transfers, const std::string& stated) {
  constexpr uint32_t width = sizeof(Float) * 8;
  const auto states = [&](const std::string& trait) { return stated.find(trait) != std::string::npos; };
  const FloatControls controls{states(fmt::format("special{}", width)), states(fmt::format("denormal{}", width)),
                               states("nearest") && !states("tight")};
  OwnShader shader(context, probe_assembly(width, controls));
  Memory memory(context, PK_MEMORY_PINNED, case_count * sizeof(Case<Float>));
  const pk_plugin_memory place = memory.at(0);
  const std::span cases(static_cast<Case<Float>*>(place.host), case_count);
  choose_operands(cases);
  Queue queue(context, transfers);
  const std::array<uint64_t, 3> arguments{place.address};
  queue.launch(shader.launch(case_count / OwnShader::block_threads, arguments));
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

std::string probed_traits(Context& context, Transfers& transfers) {
  const std::string stated = context.adapter.stated_traits();
  const std::string key = "vulkan probe 2 " + context.adapter.identity() + stated;
  if (const auto known = plugin::cache_load(key)) return *known;
  std::string traits = probe<float>(context, transfers, stated);
  if (context.adapter.features.features.shaderFloat64) traits += probe<double>(context, transfers, stated);
  traits += probed_matrix_traits(context, transfers);
  plugin::cache_store(key, traits);
  return traits;
}

}  // namespace pk::vulkan
