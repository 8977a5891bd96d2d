#include "format/protocol.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "format/embedded.hpp"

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
                                   flags, format, is_embedded, splits)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dependency, path, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, code, message, dependencies, images, output)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceCode, bitcode, types, kernels, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DevicePass, cuda_arch, code)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FinishedImage, cuda_arch, image)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Embedded, name, flags, codes, passes, finished)

namespace {

std::string to_bytes(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_msgpack(value, bytes);
  return bytes;
}

// The library's own builder lets its parser recurse until the stack ends, and would have any number
// cast to an integer. This one takes only what `to_bytes` writes.
class Builder {
 public:
  using Json = nlohmann::json;

  const Json& result() const { return result_; }

  bool boolean(bool value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool string(std::string& text) { return add(std::move(text)); }
  bool start_object(size_t) { return open(Json::object()); }
  bool start_array(size_t) { return open(Json::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    key_ = std::move(name);
    return true;
  }

  static bool null() { refuse("nil"); }
  static bool number_integer(int64_t) { refuse("a signed number"); }
  static bool number_float(double, const std::string&) { refuse("a float"); }
  static bool binary(Json::binary_t&) { refuse("an extension"); }
  static bool parse_error(size_t, const std::string&, const Json::exception& error) {
    throw std::runtime_error(error.what());
  }

 private:
  static constexpr size_t max_depth = 32;

  [[noreturn]] static void refuse(const char* what) { throw std::runtime_error(std::string("it holds ") + what); }

  Json& next_place() {
    if (open_.empty()) return result_;
    return open_.back()->is_array() ? open_.back()->emplace_back() : (*open_.back())[key_];
  }

  bool add(Json value) {
    next_place() = std::move(value);
    return true;
  }

  bool open(Json empty) {
    if (open_.size() == max_depth) refuse("lists that are nested too deeply");
    open_.push_back(&(next_place() = std::move(empty)));
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  Json result_;
  std::vector<Json*> open_;
  std::string key_;
};

template <class Value>
Value from_bytes(std::string_view bytes) {
  try {
    Builder builder;
    nlohmann::json::sax_parse(bytes, &builder, nlohmann::json::input_format_t::msgpack);
    return builder.result().get<Value>();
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
std::string encode(const DeviceCode& code) { return to_bytes(code); }
std::string encode(const Embedded& embedded) { return to_bytes(embedded); }

Request decode_request(std::string_view bytes) { return from_bytes<Request>(bytes); }
Reply decode_reply(std::string_view bytes) { return from_bytes<Reply>(bytes); }
std::vector<Image> decode_images(std::string_view bytes) { return from_bytes<std::vector<Image>>(bytes); }
DeviceCode decode_device_code(std::string_view bytes) { return from_bytes<DeviceCode>(bytes); }

Embedded decode_embedded(std::string_view bytes) {
  Embedded embedded = from_bytes<Embedded>(bytes);
  if (embedded.passes.empty()) throw std::runtime_error("it has no device pass");
  for (const DevicePass& pass : embedded.passes) {
    if (pass.code >= embedded.codes.size()) throw std::runtime_error("it has an invalid code index");
  }
  return embedded;
}

}  // namespace pk::format
