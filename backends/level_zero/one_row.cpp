// load WorkgroupSize       ->   (x, y, z)
// load LocalInvocationId   ->   place in the row / (1, x, x * y) % (x, y, z)
#include "one_row.hpp"

namespace pk::level_zero {

std::string as_one_row(const spirv::Binary& binary, const Block& block) {
  std::map<uint32_t, uint32_t> builtins;  // by variable
  std::map<uint32_t, uint32_t> elements;  // by vector type
  uint32_t vector = 0;                    // of three 64-bit integers, which both variables are
  const auto loads = [&](const spirv::Instruction& in, spv::BuiltIn which) {
    return in.opcode == spv::OpLoad && builtins.contains(in[2]) && builtins.at(in[2]) == which;
  };
  binary.for_each([&](const spirv::Instruction& in) {
    if (in.opcode == spv::OpDecorate && in[1] == spv::DecorationBuiltIn) builtins[in[0]] = in[2];
    if (in.opcode == spv::OpTypeVector) elements[in[0]] = in[1];
    if (loads(in, spv::BuiltInWorkgroupSize) || loads(in, spv::BuiltInLocalInvocationId)) vector = in[0];
  });
  if (vector == 0) return std::string(binary.bytes());

  std::vector<uint32_t> words(binary.words.begin(), binary.words.begin() + spirv::Binary::header_size);
  constexpr size_t id_bound = 3;
  const auto add = [&](spv::Op opcode, std::initializer_list<uint32_t> operands) {
    spirv::append(words, opcode, operands);
    return std::data(operands)[1];
  };
  const auto fresh = [&] { return words[id_bound]++; };
  const auto constant = [&](uint32_t value) { return add(spv::OpConstant, {elements.at(vector), fresh(), value, 0}); };
  const auto constants = [&](uint32_t x, uint32_t y, uint32_t z) {
    return add(spv::OpConstantComposite, {vector, fresh(), constant(x), constant(y), constant(z)});
  };
  uint32_t sizes = 0;
  uint32_t strides = 0;
  binary.for_each([&](const spirv::Instruction& in) {
    if (in.opcode == spv::OpFunction && sizes == 0) {
      sizes = constants(block[0], block[1], block[2]);
      strides = constants(1, block[0], block[0] * block[1]);
    }
    if (loads(in, spv::BuiltInWorkgroupSize)) {
      add(spv::OpCopyObject, {vector, in[1], sizes});
    } else if (loads(in, spv::BuiltInLocalInvocationId)) {
      const uint32_t loaded = add(spv::OpLoad, {vector, fresh(), in[2]});
      const uint32_t places = add(spv::OpVectorShuffle, {vector, fresh(), loaded, loaded, 0, 0, 0});
      add(spv::OpUMod, {vector, in[1], add(spv::OpUDiv, {vector, fresh(), places, strides}), sizes});
    } else {
      spirv::append(words, in.opcode, in.operands);
    }
  });
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace pk::level_zero
