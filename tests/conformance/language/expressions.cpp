#include "conformance/language/expressions.hpp"

#include <cfloat>

namespace pk::test::language {

void compare(const std::string& preamble, const std::vector<Expression>& expressions,
             const std::vector<Operands>& operands) {
  std::string source = preamble + R"(
    template <class T> __device__ u64 bits_of(T value) { return u64(value); }
    __device__ u64 bits_of(float value) { return value != value ? ~0ull : __float_as_uint(value); }
    __device__ u64 bits_of(double value) { return value != value ? ~0ull : __double_as_longlong(value); }
    __global__ void evaluate(const u64* operands, u64* out) {
      const u64 a = operands[3 * blockIdx.x], b = operands[3 * blockIdx.x + 1], c = operands[3 * blockIdx.x + 2];
      out += blockIdx.x;
  )";
  for (const Expression& expression : expressions)
    source += "*out = bits_of(" + expression.device + "); out += gridDim.x;\n";
  const Buffer<u64> out(expressions.size() * operands.size());
  compile(source + "}").run("evaluate", {static_cast<u32>(operands.size()), 1}, Buffer<Operands>(operands), out);

  const std::vector<u64> results = out.read();
  const u64* actual = results.data();
  for (const Expression& expression : expressions) {
    size_t i = 0;
    u64 expected = 0;
    for (;; ++i) {
      expected = expression.host(operands[i][0], operands[i][1], operands[i][2]);
      if (expected == unspecified) expected = actual[i];
      if (expected != actual[i] || i + 1 == operands.size()) break;
    }
    INFO(expression.device, " with a, b, c = ", operands[i][0], ", ", operands[i][1], ", ", operands[i][2]);
    CHECK(actual[i] == expected);
    actual += operands.size();
  }
}

std::vector<Operands> operands_from(const std::vector<u64>& edges, size_t random_count) {
  std::vector<Operands> operands;
  for (const u64 a : edges) {
    for (const u64 b : edges) operands.push_back({a, b, edges[operands.size() / 3 % edges.size()]});
  }
  const std::vector<u64> words = random_words(3 * random_count);
  for (size_t i = 0; i < words.size(); i += 3) operands.push_back({words[i], words[i + 1], words[i + 2]});
  return operands;
}

const std::array<Mode, 4> modes = {{{"_rn", rintl}, {"_rz", truncl}, {"_rd", floorl}, {"_ru", ceill}}};

long double FloatFormat::round(long double exact, const Mode& mode) const {
  if (exact == 0 || !std::isfinite(exact)) return exact;
  const int last_place = std::max(std::ilogb(exact), 1 - max_exponent) - (digits - 1);
  const long double rounded = std::ldexp(mode.round(std::ldexp(exact, -last_place)), last_place);
  const long double largest = std::ldexp(2 - std::ldexp(1.0L, 1 - digits), max_exponent);
  if (std::fabs(rounded) <= largest) return rounded;
  const bool rounds_away = mode.round(std::copysign(0.75L, exact)) != 0;
  return std::copysign(rounds_away ? HUGE_VALL : largest, exact);
}

bool may_flush(long double value) {
  return value != 0 && std::fabs(value) < FLT_MIN && !has_feature(PK_FEATURE_FLOAT32_DENORMALS);
}

}  // namespace pk::test::language
