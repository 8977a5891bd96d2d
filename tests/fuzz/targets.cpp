// polykern-fuzz --target=NAME [LIBFUZZER_OPTION...] CORPUS_FOLDER
// A parser may refuse any input with std::runtime_error. What it accepts is used as its callers use it.
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <span>

#include "core/compile/bundle.hpp"
#include "core/launch/reflection.hpp"
#include "core/lifecycle/selector.hpp"
#include "format/protocol.hpp"
#include "sample_image.hpp"
#include "support/error.hpp"
#include "tools/cli/arguments.hpp"
#include "tools/cli/files.hpp"
#include "tools/cli/values.hpp"

namespace pk::fuzz {
namespace {

using Seeds = std::vector<std::string>;
using Random = std::mt19937_64;

constexpr uint64_t memory_size = 4096;

// Not a std::runtime_error, so it ends the run.
void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// The text of a value, which is read from a block of just its size.
std::string printed(const pk_type& type, const void* bytes) {
  const std::vector<char> block(static_cast<const char*>(bytes), static_cast<const char*>(bytes) + type.size);
  return cli::format_array(type, {block.data(), block.size()});
}

// ---- Bundles and the compiler's replies ----

void use_images(const std::vector<format::Image>& images) {
  static const std::string ones(memory_size, '\xff');
  for (const format::Image& image : images) {
    core::check_image(image);
    const core::Reflection reflection(image);
    for (const format::Kernel& kernel : image.kernels) {
      require(kernel.code < image.codes.size(), "a kernel has no code");
      for (const pk_field& parameter : reflection.fields(kernel.parameters)) {
        require(parameter.offset + __uint128_t{parameter.type->size} <= kernel.argument_size, "a parameter sticks out");
        if (parameter.type->size <= ones.size()) printed(*parameter.type, ones.data());
      }
    }
    for (size_t index = 0; index < image.kernels.size(); ++index) {
      require(reflection.kernel_name(index) != nullptr, "a kernel has no name");
      reflection.find_kernel(image.kernels[index].names[0]);
    }
  }
}

// Changed bytes seldom leave a message whole, so a quarter of the mutations change an image's numbers.
void change_numbers(std::vector<format::Image>& images, Random& random) {
  const auto change = [&](auto&... numbers) {
    const auto other = [&] { return random() % 2 ? random() % 17 : (uint64_t{1} << random() % 64) - random() % 3; };
    ((numbers = random() % 100 == 0 ? other() : numbers), ...);
  };
  const auto change_fields = [&](std::vector<format::Field>& fields) {
    for (format::Field& field : fields) change(field.type, field.offset, field.bit_offset, field.bit_width);
  };
  for (format::Image& image : images) {
    for (format::Type& type : image.types) {
      change(type.kind, type.size, type.alignment, type.element, type.length);
      change_fields(type.fields);
    }
    for (format::Kernel& kernel : image.kernels) {
      change(kernel.code, kernel.argument_size);
      change_fields(kernel.parameters);
      for (uint32_t& offset : kernel.launch_fields) change(offset);
    }
    for (format::Variable& variable : image.variables) change(variable.type, variable.offset);
    for (uint64_t& offset : image.variable_block.relocations) change(offset);
    change(image.variable_block.size);
  }
}

constexpr size_t header_size = 56;

// The input is read as it is, and then with its header's size and checksum made right.
void bundle(std::string_view input) {
  constexpr size_t size_offset = 16;
  constexpr size_t checksum_offset = 24;
  std::string sealed(input);
  if (input.size() >= header_size) {
    const uint64_t size = input.size() - header_size;
    std::memcpy(&sealed[size_offset], &size, sizeof size);
    format::hash(input.substr(header_size)).copy(&sealed[checksum_offset], header_size - checksum_offset);
  }
  try {
    core::read_bundle(input);
    require(sealed == input, "a wrong checksum passed");
  } catch (const std::runtime_error& error) {
    require(*error.what() != '\0', "a refusal has no reason");
  }
  use_images(core::read_bundle(sealed));
}

std::string changed_bundle(std::string_view input, Random& random) {
  std::vector<format::Image> images = format::decode_images(input.substr(std::min(header_size, input.size())));
  change_numbers(images, random);
  return core::write_bundle(images);
}

Seeds bundle_seeds() {
  return {core::write_bundle({}), core::write_bundle({{}}), core::write_bundle({sample::image()})};
}

void reply(std::string_view input) {
  const format::Reply decoded = format::decode_reply(input);
  const std::string cached = format::encode(decoded);
  require(format::encode(format::decode_reply(cached)) == cached, "the cache would change a reply");
  use_images(decoded.images);
}

std::string changed_reply(std::string_view input, Random& random) {
  format::Reply decoded = format::decode_reply(input);
  change_numbers(decoded.images, random);
  return format::encode(decoded);
}

Seeds reply_seeds() {
  return {format::encode(format::Reply{.code = PK_ERROR_COMPILE, .message = "error"}),
          format::encode(format::Reply{.dependencies = {{"/a.h", "00"}}, .images = {sample::image()}})};
}

// ---- The command's arguments: the first byte picks a parameter, and the rest is its word ----

std::vector<std::vector<char>> buffers;

std::string argument_as_printed(const pk_field& parameter, const std::string& word) {
  buffers.clear();
  const pk_kernel_info kernel{.name = "k", .parameters = &parameter, .parameter_count = 1};
  const cli::Arguments parsed(nullptr, nullptr, kernel, {word}, nullptr);
  const pk_arg& arg = parsed.args().at(0);
  if (arg.kind != PK_ARG_BYTES) return {};
  require(arg.size == parameter.type->size, "an argument has the wrong size");
  return printed(*parameter.type, reinterpret_cast<const void*>(arg.value));
}

void arguments(std::string_view input) {
  static const format::Image image = sample::image();
  static const core::Reflection reflection(image);
  static const std::vector<pk_field> parameters = reflection.fields(image.kernels[0].parameters);
  if (input.empty() || input.find('\0', 1) != std::string_view::npos) return;
  const pk_field& parameter = parameters[static_cast<uint8_t>(input[0]) % parameters.size()];
  const std::string first = argument_as_printed(parameter, std::string(input.substr(1)));
  // A union prints all its fields and takes one, and a pointer prints its address.
  if (&parameter >= &parameters[sample::either]) return;
  std::string word = first.substr(1, first.size() - 2);
  if (word.starts_with('"')) std::erase(word, '"');
  try {
    require(argument_as_printed(parameter, word) == first, "a printed value reads back as another");
  } catch (const std::runtime_error& error) {
    require(false, error.what());
  }
}

Seeds argument_seeds() {
  Seeds seeds = {"true",
                 "-128",
                 "0xffffffffffffffff",
                 "-9e18",
                 "65504",
                 "-Infinity",
                 "1e-45",
                 "0x1.8p3",
                 "[0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,255]",
                 R"([1.5, -0, "NaN"])",
                 R"({"b": 18446744073709551615, "a": -4})",
                 R"({"y": [1, 2, 3]})",
                 R"({"v": 2, "next": [[3, "zeros:2"], [4, null], [5, "@sixteen bytes..."]]})",
                 "zeros:3",
                 "@file"};
  for (size_t index = 0; index < seeds.size(); ++index) seeds[index].insert(0, 1, static_cast<char>(index));
  return seeds;
}

// ---- The device selector ----

std::string spelled(const std::vector<core::Choice>& choices) {
  std::string text;
  for (const core::Choice& choice : choices) {
    require(choice.backend.find_first_of(",:ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string::npos, "a name is not plain");
    require(!choice.by_local_rank || !choice.index, "a choice has two indices");
    require(choice.by_local_rank || !choice.backend.empty(), "a choice has no name");
    text += (text.empty() ? "" : ",") + choice.backend;
    if (choice.index) text += ":" + std::to_string(*choice.index);
    if (choice.by_local_rank) text += choice.backend.empty() ? "local" : ":local";
  }
  return text;
}

// The input is also the launcher's variable.
void selector(std::string_view input) {
  const std::string text(input.substr(0, input.find('\0')));
  static std::string variable;
  unsetenv("LOCAL_RANK");
  variable = "LOCAL_RANK=" + text;
  putenv(variable.data());
  try {
    const uint32_t rank = core::local_rank();
    require(text.empty() || std::stoull(text) == rank, "a rank is misread");
  } catch (const core::Error& error) {
    require(std::strstr(error.what(), "LOCAL_RANK") != nullptr, "a refusal does not name the variable");
  }
  const std::vector<core::Choice> choices = core::parse_selector(text, "the selector");
  require(std::ssize(choices) == std::ranges::count(text, ',') + 1, "a choice is lost");
  const std::string plain = spelled(choices);
  require(spelled(core::parse_selector(plain, "the selector")) == plain, "a selector reads back as another");
}

Seeds selector_seeds() { return {"cpu", "CUDA:0, vulkan:4294967295 ,cpu", "hip:local,Local", "17"}; }

struct Target {
  void (*run)(std::string_view input);
  Seeds (*seeds)();
  std::string (*change)(std::string_view input, Random& random) = nullptr;
};

const std::map<std::string_view, Target> targets = {{"--target=bundle", {bundle, bundle_seeds, changed_bundle}},
                                                    {"--target=reply", {reply, reply_seeds, changed_reply}},
                                                    {"--target=arguments", {arguments, argument_seeds}},
                                                    {"--target=selector", {selector, selector_seeds}}};
Target chosen;

}  // namespace
}  // namespace pk::fuzz

using namespace pk::fuzz;

// ---- In place of the disk and the device. A file holds its own name. ----

std::string pk::cli::read_file(const std::string& path, uint64_t limit) { return path.substr(0, limit); }

pk::cli::FileFormat pk::cli::format_of(const std::string& path) {
  return path.starts_with(npy_magic) ? FileFormat::npy : path.starts_with('[') ? FileFormat::json : FileFormat::raw;
}

pk_status pk_device_get_info(pk_device, pk_device_info* info) {
  info->memory_size = memory_size;
  return PK_OK;
}

pk_status pk_buffer_create(pk_device, pk_memory_kind, uint64_t size, pk_buffer* buffer) {
  require(size <= memory_size, "a buffer is larger than the device");
  *buffer = reinterpret_cast<pk_buffer>(buffers.emplace_back(size + 1).data());
  return PK_OK;
}

pk_status pk_buffer_write(pk_queue, pk_buffer buffer, uint64_t offset, const void* source, uint64_t size) {
  std::memcpy(reinterpret_cast<char*>(buffer) + offset, source, size);
  return PK_OK;
}

pk_status pk_buffer_get_address(pk_buffer, uint64_t* address) {
  *address = 256;
  return PK_OK;
}

pk_status pk_buffer_fill(pk_queue, pk_buffer, uint64_t, uint64_t, const void*, uint32_t) { return PK_OK; }
pk_status pk_buffer_release(pk_buffer) { return PK_OK; }
pk_arg pk_arg_buffer(pk_buffer) { return {.kind = PK_ARG_BUFFER}; }
pk_arg pk_arg_bytes(const void* data, uint64_t size) {
  return {.kind = PK_ARG_BYTES, .value = reinterpret_cast<uintptr_t>(data), .size = size};
}

// ---- libFuzzer's entry points ----

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::span command(*words, *count);
  chosen = targets.at(command.size() > 2 ? command[1] : "");
  if (const std::filesystem::path corpus = command.back(); *command.back() != '-' && !is_regular_file(corpus)) {
    std::filesystem::create_directories(corpus);
    for (const std::string& seed : chosen.seeds()) {
      chosen.run(seed);
      std::ofstream(corpus / pk::format::hash(seed), std::ios::binary) << seed;
    }
  }
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  if (chosen.change == nullptr || seed % 4 != 0) return LLVMFuzzerMutate(data, size, room);
  Random random(seed);
  char* bytes = reinterpret_cast<char*>(data);
  try {
    return chosen.change({bytes, size}, random).copy(bytes, room);
  } catch (const std::runtime_error&) {
    static const std::string whole = chosen.seeds().back();
    return chosen.change(whole, random).copy(bytes, room);
  }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    chosen.run({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error& error) {
    require(*error.what() != '\0', "a refusal has no reason");
  }
  return 0;
}
