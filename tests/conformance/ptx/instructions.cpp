#include "conformance/ptx/instructions.hpp"

#include <regex>

namespace pk::test::ptx {
namespace {

unsigned width_of(char kind) {
  if (kind == 'p') return 1;
  if (kind == 'h' || kind == 'H' || kind == 'B') return 16;
  return kind == 'l' || kind == 'd' ? 64 : 32;
}

u64 cut(u64 value, unsigned bits) { return bits == 64 ? value : value % (u64{1} << bits); }

// clang-format off
HOST_AND_DEVICE(canonical_source,
  __device__ u64 one_nan(u64 bits, u64 infinity, u64 sign) { return (bits & (sign - 1)) > infinity ? sign - 1 : bits; }
  __device__ u64 canonical(char kind, u64 bits) {
    if (kind == 'f') return one_nan(bits, 0x7f800000, 1ull << 31);
    if (kind == 'd') return one_nan(bits, 0x7ffull << 52, 1ull << 63);
    const u64 infinity = kind == 'H' || kind == 'X' ? 0x7c00 : kind == 'B' || kind == 'Y' ? 0x7f80 : 0;
    return infinity == 0 ? bits : one_nan(bits & 0xffff, infinity, 0x8000) | one_nan(bits >> 16, infinity, 0x8000) << 16;
  }
)
// clang-format on

std::string statements(const std::string& name, const std::string& kinds) {
  std::string before = "{ .reg .pred p<4>; ";
  std::string operands;
  for (size_t index = 0; index < kinds.size(); ++index) {
    const std::string number = std::to_string(index);
    operands += (index == 0 ? " " : ", ") + ((kinds[index] == 'p' ? "p" : "%") + number);
    if (kinds[index] == 'p' && index > 0) before += "setp.ne.u32 p" + number + ", %" + number + ", 0; ";
  }
  return before + name + operands + (kinds.front() == 'p' ? "; selp.u32 %0, 1, 0, p0; }" : "; }");
}

std::string type_for(char kind) { return kind == 'p' ? "u32" : "u" + std::to_string(width_of(kind)); }
std::string constraint_for(char kind) { return width_of(kind) == 16 ? "h" : width_of(kind) == 64 ? "l" : "r"; }

}  // namespace

Expression instruction(const std::string& text, const std::string& kinds, std::function<u64(u64, u64, u64)> reference) {
  std::string device = "[&] { " + type_for(kinds[0]) + " d; asm(\"" +
                       (text.find(';') == std::string::npos ? statements(text, kinds) : text) +
                       "\" : \"=" + constraint_for(kinds[0]) + "\"(d) :";
  for (size_t index = 1; index < kinds.size(); ++index) {
    device += (index == 1 ? " \"" : ", \"") + constraint_for(kinds[index]) + "\"(" + type_for(kinds[index]) + "(" +
              "abc"[index - 1] + (kinds[index] == 'p' ? " & 1))" : "))");
  }
  device += "); return canonical('" + kinds.substr(0, 1) + "', d); }()";
  return {device, [kinds = kinds + "lll", reference = std::move(reference)](u64 a, u64 b, u64 c) {
            const u64 result =
                reference(cut(a, width_of(kinds[1])), cut(b, width_of(kinds[2])), cut(c, width_of(kinds[3])));
            return result == unspecified ? result : canonical(kinds[0], cut(result, width_of(kinds[0])));
          }};
}

std::string own_target() {
  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  return target;
}

void compare_instructions(Instructions instructions, const std::vector<Operands>& operands) {
  if (!has_sm90_instructions()) {
    const std::regex of_sm90("bf16|[su]16x2|relu|xorsign");
    std::erase_if(instructions, [&](const Expression& one) { return std::regex_search(one.device, of_sm90); });
  }
  compare(canonical_source, instructions, operands);
}

i128 IntegerType::value(u64 raw) const {
  const i128 plain = cut(raw, bits);
  return is_signed && plain >> (bits - 1) != 0 ? plain - (i128{1} << bits) : plain;
}

i128 IntegerType::clamp(i128 exact) const {
  const i128 end = i128{1} << (bits - is_signed);
  return std::clamp(exact, is_signed ? -end : 0, end - 1);
}

IntegerType integer_type(const std::string& name) {
  return {name, static_cast<unsigned>(std::stoi(name.substr(1))), name.front() == 's'};
}

std::vector<Operands> integer_operands() {
  std::vector<Operands> operands =
      operands_from({0,   1,      7,      16,       31,         32,         33,         63,         64,         255,
                     256, 0x7fff, 0x8000, 0x800000, 0x7f80ff01, 0x7fffffff, 0x80000000, 0xffffffff, 1ULL << 63, ~0ULL},
                    400);
  for (auto small = operands.end() - 200; small != operands.end(); ++small) {
    (*small)[1] %= 70;
    (*small)[2] %= 70;
  }
  return operands;
}

}  // namespace pk::test::ptx
