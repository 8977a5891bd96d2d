// Reads the frame of a SPIR-V module, for the two plugins that load one. The bytes may be damaged.
#pragma once

#include <polykern/plugin.hpp>

#include <cstring>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>

namespace pk::spirv {

[[noreturn]] inline void refuse(const std::string& cause) {
  throw plugin::Error(PK_ERROR_INVALID_IMAGE, "the image is not valid SPIR-V: " + cause);
}

struct Instruction {
  spv::Op opcode;
  std::span<const uint32_t> operands;

  uint32_t operator[](size_t index) const { return from(index).front(); }

  std::span<const uint32_t> from(size_t index) const {
    if (index >= operands.size()) refuse("an instruction lacks an operand");
    return operands.subspan(index);
  }

  std::string text(size_t index) const {
    const auto* start = reinterpret_cast<const char*>(from(index).data());
    return {start, strnlen(start, from(index).size_bytes())};
  }
};

class Binary {
 public:
  static constexpr size_t header_size = 5;

  // `model` is the kind of entry point that the backend runs, and `model_name` is for messages.
  Binary(std::string_view code, spv::ExecutionModel model, const std::string& model_name) : words(code.size() / 4) {
    if (words.size() <= header_size || code.size() % 4 != 0) refuse("it is not a header followed by whole words");
    std::memcpy(words.data(), code.data(), code.size());
    if (words[0] != spv::MagicNumber) refuse("it does not start with SPIR-V's magic number");
    std::set<uint32_t> named_functions;
    std::set<uint32_t> functions;
    spv::Op last = spv::OpNop;
    for_each([&](const Instruction& instruction) {
      last = instruction.opcode;
      if (last == spv::OpCapability) capabilities.insert(instruction[0]);
      if (last == spv::OpExtension) extensions.insert(instruction.text(0));
      if (last == spv::OpFunction) functions.insert(instruction[1]);
      if (last == spv::OpFunctionCall) named_functions.insert(instruction[2]);
      if (last == spv::OpEntryPoint) named_functions.insert(instruction[1]);
      if (last == spv::OpEntryPoint && instruction[0] == model) entry_points[instruction.text(2)] = instruction[1];
    });
    if (last != spv::OpFunctionEnd || !std::ranges::includes(functions, named_functions)) refuse("it is cut short");
    if (entry_points.empty()) {
      throw plugin::Error(PK_ERROR_INVALID_IMAGE, "the SPIR-V module has no " + model_name + " entry point",
                          "Vulkan takes compute shaders, and Level Zero takes OpenCL-style kernels");
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (auto rest = std::span(words).subspan(header_size); !rest.empty();) {
      const size_t length = rest.front() >> spv::WordCountShift;
      if (length == 0 || length > rest.size()) refuse("an instruction has an impossible length");
      visit(Instruction{static_cast<spv::Op>(rest.front() & spv::OpCodeMask), rest.subspan(1, length - 1)});
      rest = rest.subspan(length);
    }
  }

  uint32_t version() const { return words[1]; }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(words.data()), words.size() * 4}; }

  std::vector<std::string> symbols() const {
    std::vector<std::string> result;
    result.reserve(entry_points.size());
    for (const auto& entry : entry_points) result.push_back(entry.first);
    return result;
  }

  // The entry point's id.
  uint32_t find(const std::string& symbol) const {
    const auto found = entry_points.find(symbol);
    if (found == entry_points.end()) throw plugin::Error(PK_ERROR_NOT_FOUND, "the module has no kernel " + symbol);
    return found->second;
  }

  std::vector<uint32_t> words;
  std::set<uint32_t> capabilities;
  std::set<std::string> extensions;
  std::map<std::string, uint32_t> entry_points;
};

inline void append(std::vector<uint32_t>& words, spv::Op opcode, std::span<const uint32_t> operands) {
  words.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | opcode);
  words.insert(words.end(), operands.begin(), operands.end());
}

}  // namespace pk::spirv
