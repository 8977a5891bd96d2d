// pk_module_from_embedded, with code that an earlier build stored.
#include <fstream>
#include <iterator>

#include "support/harness.hpp"

namespace pk::test {
namespace {

std::string stored_code() {
  std::ifstream file(STORED_CODE, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

pk_status load(const std::string& bytes, pk_module& module) {
  const pk_embedded_code part{bytes.data(), bytes.size(), nullptr};
  return pk_module_from_embedded(device(), &part, 1, &module);
}

TEST_CASE("embedded code of format 1 runs") {
  pk_module loaded = nullptr;
  ok(load(stored_code(), loaded));
  const Module module(loaded);
  const Buffer<float> values(32);
  module.run("stored", {1, 32}, values);
  const std::vector<float> results = values.read();
  for (unsigned thread = 0; thread < 32; ++thread) CHECK(results[thread] == 2 << (31 - (thread ^ 1)) % 4);

  pk_module_info info{.struct_size = sizeof info};
  ok(pk_module_get_info(loaded, &info));
  CHECK(info.cuda_arch == 800);
  REQUIRE(info.variable_count == 1);
  CHECK(std::string(info.variables[0].name) == "scale");
}

TEST_CASE("embedded code that is damaged or too new is refused") {
  pk_module module = nullptr;
  const std::string sound = stored_code();
  const auto changed_at = [&](size_t offset) {
    std::string bytes = sound;
    ++bytes.at(offset);
    return bytes;
  };
  fails(load(changed_at(0), module), PK_ERROR_INVALID_IMAGE, {"was not made by polykern-nvcc"});
  fails(load(changed_at(8), module), PK_ERROR_INVALID_IMAGE, {"format version 2"});
  fails(load(changed_at(sound.size() / 2), module), PK_ERROR_INVALID_IMAGE, {"checksum"});
  fails(load(sound.substr(0, sound.size() - 1), module), PK_ERROR_INVALID_IMAGE, {"cut short"});
  fails(pk_module_from_embedded(device(), nullptr, 0, &module), PK_ERROR_INVALID_ARGUMENT, {"no part"});
  CHECK(module == nullptr);
}

}  // namespace
}  // namespace pk::test
