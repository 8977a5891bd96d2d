// Bundles whose checksum is right but whose contents are not, and printf records that don't match.
#include <polykern/detail/messages.h>

#include <bit>
#include <random>

#include "child.hpp"
#include "core/compile/bundle.hpp"
#include "core/queue/kernel_printf.hpp"
#include "format/protocol.hpp"
#include "fuzz/sample_image.hpp"

namespace pk::test {
namespace {

using namespace runtime;
using detail::OutputItem;

format::Image own_image() {
  pk_blob blob = nullptr;
  ok(pk_module_get_code(kernels().get(), PK_FORMAT_BUNDLE, &blob));
  return core::read_bundle(take_blob(blob)).at(0);
}

pk_status load(const std::vector<format::Image>& images, pk_module& module) {
  const std::string bundle = core::write_bundle(images);
  return pk_module_from_bundle(device(), bundle.data(), bundle.size(), &module);
}

using Item = std::vector<uint64_t>;

Item item(OutputItem kind, uint64_t size, uint64_t bits) { return {static_cast<uint64_t>(kind) | size << 8, bits}; }
Item integer(int32_t value) { return item(OutputItem::integer, 4, static_cast<uint64_t>(value)); }
Item real(double value) { return item(OutputItem::float64, 8, std::bit_cast<uint64_t>(value)); }

Item string(std::string_view text) {
  Item words = item(OutputItem::string, text.size(), 0);
  words.resize(1 + (text.size() + 7) / 8);
  text.copy(reinterpret_cast<char*>(words.data() + 1), text.size());
  return words;
}

std::string printed(std::string_view format, std::vector<Item> items) {
  Item words = {0};
  items.insert(items.begin(), string(format));
  for (const Item& each : items) words.insert(words.end(), each.begin(), each.end());
  words[0] = words.size();
  std::string output;
  core::format_printf_calls(words, output);
  return output;
}

}  // namespace

TEST_CASE("every index and offset of a bundle's image is checked") {
  using Spoiler = void (*)(format::Image&);
  const Spoiler spoilers[] = {
      [](format::Image& image) { image.codes.clear(); },
      [](format::Image& image) { image.codes[0].resize(100); },
      [](format::Image& image) { image.types.pop_back(); },
      [](format::Image& image) { image.types[0].element = 9999; },
      [](format::Image& image) { image.types[0].alignment = 0; },
      [](format::Image& image) { image.types[0].fields.push_back({.offset = 9999}); },
      [](format::Image& image) { image.kernels[0].names.clear(); },
      [](format::Image& image) { image.kernels[0].code = 1; },
      [](format::Image& image) { image.kernels[0].argument_size = 0; },
      [](format::Image& image) { image.kernels[0].parameters[0].offset = UINT64_MAX; },
      [](format::Image& image) { image.kernels[0].launch_fields.clear(); },
      [](format::Image& image) { image.kernels[0].launch_fields[0] = image.kernels[0].argument_size - 4; },
      [](format::Image& image) { image.variables.push_back({.name = "outside", .offset = 9999}); },
      [](format::Image& image) { image.variable_block = {.size = 2, .contents = "long"}; },
      [](format::Image& image) { image.variable_block = {.size = 8, .relocations = {1}}; }};
  const format::Image original = own_image();
  for (const Spoiler& spoil : spoilers) {
    CAPTURE(&spoil - spoilers);
    format::Image image = original;
    spoil(image);
    pk_module module = nullptr;
    fails(load({image}, module), PK_ERROR_INVALID_IMAGE);
  }
}

TEST_CASE("an image's types can't lead a reader outside a value, or round in circles") {
  using namespace fuzz::sample;
  using Types = std::vector<format::Type>;
  const std::pair<const char*, void (*)(Types&)> spoilers[] = {
      {"bit-field", [](Types& types) { types[bits].fields[0].bit_offset = UINT32_MAX; }},
      {"bit-field", [](Types& types) { types[bits].fields[1].bit_width = 65; }},
      {"bit-field", [](Types& types) { types[bits].fields[0].type = node; }},
      {"bit-field", [](Types& types) { types[node].fields[0].bit_offset = 1; }},
      {"field offset", [](Types& types) { types[bits].fields[1].offset = 8; }},
      {"size of a type", [](Types& types) { types[small].size = 0; }},
      {"size of a type", [](Types& types) { types[single].size = 3; }},
      {"size of a type", [](Types& types) { types[triple].element = full; }},
      {"size of a type", [](Types& types) { types[triple].length += uint64_t{1} << 63; }},
      {"nesting", [](Types& types) { types[node].fields[0].type = node; }},
      {"nesting", [](Types& types) { types[triple] = {"", PK_TYPE_ARRAY, 6, 2, triple, false, 1}; }},
      {"nesting", [](Types& types) {
         while (types.size() < 2000) types.push_back({"", PK_TYPE_ARRAY, 16, 8, uint32_t(types.size() - 1), false, 1});
       }}};
  core::check_image(image());
  for (const auto& spoiler : spoilers) {
    CAPTURE(&spoiler - spoilers);
    format::Image spoiled = image();
    spoiler.second(spoiled.types);
    pk_module module = nullptr;
    fails(load({spoiled}, module), PK_ERROR_INVALID_IMAGE, {spoiler.first});
  }
}

TEST_CASE("the compiler's odd but valid types pass the checks") {
  const Module module(R"(
    struct Empty {};
    struct Base { int word; char letter; Base() = default; private: char hidden; };
    struct Odd : Base {
      Empty empty, several[3];
      [[no_unique_address]] Empty absent;
      char padded : 100;
      bool flag : 1;
      __int128 wide : 70;
      _BitInt(24) narrow;
      long double real;
      int none[0];
      Odd* next;
      int open[];
    };
    __global__ void first(Odd* odd, int* out) { *out = odd->word; })");
  const Buffer<int> odd(std::vector(64, 9)), out(1);
  module.run("first", {1, 1}, odd, out);
  CHECK(out.read()[0] == 9);
}

TEST_CASE("a reply or bundle of endless lists, or with a float for an integer, is refused") {
  const std::string nested(1'000'000, '\x91');
  CHECK_THROWS_WITH(format::decode_images(nested), doctest::Contains("nested too deeply"));
  CHECK_THROWS_WITH(format::decode_reply(nested), doctest::Contains("nested too deeply"));
  CHECK_THROWS_WITH(format::decode_reply(std::string("\x81\xa4"
                                                     "code\xcb\x7f\xe0") +
                                         std::string(6, '\0')),
                    doctest::Contains("float"));
}

TEST_CASE("a bundle's best image of our kernel ABI is chosen, with no compiler") {
  format::Image best = own_image();
  format::Image baseline = best;
  format::Image future = best;
  best.warnings = "best";
  baseline.target = "cpu:x86-64";
  future.kernel_abi = format::kernel_abi_version + 1;
  const Setting no_compiler("POLYKERN_COMPILER", "/nowhere");
  pk_module module = nullptr;
  fails(load({future}, module), PK_ERROR_INVALID_IMAGE, {"kernel ABI 2"});
  ok(load({future, baseline, best, baseline}, module));
  pk_module_info info{.struct_size = sizeof info};
  ok(pk_module_get_info(module, &info));
  CHECK((std::string(info.warnings) == "best" || best.target == baseline.target));
  ok(pk_module_release(module));
}

TEST_CASE("a kernel that needs what the device lacks is an error that names both") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  format::Image image = own_image();
  for (format::Kernel& kernel : image.kernels) kernel.features = kernel.names[0] == "add" ? PK_FEATURE_FLOAT64 : 0;
  pk_module handle = nullptr;
  ok(load({image}, handle));
  pk_kernel kernel = nullptr;
  fails(pk_module_get_kernel(handle, "add", &kernel), PK_ERROR_UNSUPPORTED, {"add:", "PK_FEATURE_FLOAT64", "gpu:0"});
  const Buffer<uint32_t> out(1);
  Module(handle).run("set", {1, 1}, out, 2U);
  CHECK(out.read()[0] == 2);
}

TEST_CASE("a printf conversion without a fitting argument is printed as written") {
  CHECK(printed("%d %s %f|%5d", {real(1), integer(7), integer(7)}) == "%d %s %f|%5d");
  CHECK(printed("%n %q %d 100%", {integer(1), integer(2), integer(3)}) == "%n %q 3 100%");
  CHECK(printed("%s|%-*.*s|%hhx|%lu|%.1Lf%%", {integer(0), integer(4), integer(2), string("abc"), integer(-1),
                                               integer(5), real(0.25)}) == "(null)|ab  |ff|5|0.2%");
  CHECK(printed("%2147483647d", {integer(1)}).size() == 65'536);
}

TEST_CASE("printf records that a kernel overwrote are safe to read") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    Item words = {0};
    for (const Item& each : {string("a%s%*d%f"), string("text"), integer(3), integer(4), real(1)}) {
      words.insert(words.end(), each.begin(), each.end());
    }
    words[0] = words.size();
    words[random() % words.size()] = random() >> random() % 64;
    std::string output;
    core::format_printf_calls(words, output);
    REQUIRE(output.size() < 100'000);
  }
}

}  // namespace pk::test
