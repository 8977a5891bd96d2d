#include "format/protocol.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace pk::format {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Field, name, type, offset, bit_offset, bit_width)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, name, kind, size, alignment, element, element_is_const, length, fields)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Kernel, names, symbol, code, parameters, launch_fields, argument_size,
                                   static_shared_size, max_block_threads, flags, features, reads_variables,
                                   writes_variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, type, symbol, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariableBlock, size, contents, relocations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FaultSite, kind, text, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, kernel_abi, target, codes, types, kernels, variables, variable_block,
                                   fault_sites, warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, sources, headers, include_dirs, defines, instantiations, targets, directory,
                                   flags, format)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dependency, path, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, code, message, dependencies, images, output)

namespace {

std::string to_bytes(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

template <class Value>
Value from_bytes(std::string_view bytes) {
  try {
    return nlohmann::json::from_msgpack(bytes).get<Value>();
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(error.what());
  }
}

}  // namespace

std::string hash(std::string_view bytes) {
  const XXH128_hash_t digest = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

std::string encode(const Request& request) { return to_bytes(request); }
std::string encode(const Reply& reply) { return to_bytes(reply); }
std::string encode(const std::vector<Image>& images) { return to_bytes(images); }

Request decode_request(std::string_view bytes) { return from_bytes<Request>(bytes); }
Reply decode_reply(std::string_view bytes) { return from_bytes<Reply>(bytes); }
std::vector<Image> decode_images(std::string_view bytes) { return from_bytes<std::vector<Image>>(bytes); }

}  // namespace pk::format
