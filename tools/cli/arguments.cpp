#include "arguments.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "files.hpp"
#include "numbers.hpp"
#include "values.hpp"

namespace pk::cli {
namespace {

constexpr std::string_view zeros_prefix = "zeros:";

bool is_null(const Json& value) { return value.kind == Json::Kind::scalar && value.text == "null"; }

Json parse_word(const std::string& name, const std::string& word) {
  const size_t start = word.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || (word[start] != '[' && word[start] != '{')) return {.text = word};
  try {
    return parse_json(word);
  } catch (const std::runtime_error& error) {
    fail("`{}`: {}, in quotes for the shell", name, error.what());
  }
}

std::string signature(const pk_kernel_info& kernel) {
  std::string text;
  for (const pk_field& parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", parameter.type->name, parameter.name);
  }
  return fmt::format("{}({})", kernel.name, text);
}

}  // namespace

Arguments::Arguments(pk_device device, pk_queue queue, const pk_kernel_info& kernel,
                     const std::vector<std::string>& words, std::mt19937_64* nudges)
    : device_(device), queue_(queue), memory_size_(get_info(pk_device_get_info, device).memory_size), nudges_(nudges) {
  const std::span parameters(kernel.parameters, kernel.parameter_count);
  if (words.size() != parameters.size()) {
    fail("{} takes {} argument{} but got {}; give one for each parameter after `--`", signature(kernel),
         parameters.size(), parameters.size() == 1 ? "" : "s", words.size());
  }
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string name = parameters[i].name;
    args_.push_back(make_arg(name, *parameters[i].type, parse_word(name, words[i])));
  }
}

pk_arg Arguments::make_arg(const std::string& name, const pk_type& type, const Json& value) {
  if ((type.kind == PK_TYPE_POINTER || type.kind == PK_TYPE_SLICE) && !is_null(value)) {
    return pk_arg_buffer(add_buffer(name, type, value).handle.get());
  }
  std::string& bytes = values_.emplace_back(type.size, '\0');
  encode_value(name, type, value, bytes.data());
  if (nudges_ != nullptr) nudge_floats(type, bytes, *nudges_);
  return pk_arg_bytes(bytes.data(), bytes.size());
}

void Arguments::encode_value(const std::string& path, const pk_type& type, const Json& value, char* bytes) {
  encode(path, type, value, bytes,
         [this](const std::string& name, const pk_type& pointer, const Json& memory, char* slot) {
           if (is_null(memory)) return;
           const ArgumentBuffer& buffer = add_buffer(name, pointer, memory);
           uint64_t address_and_length[2] = {0, buffer.size / buffer.element->size};
           check(pk_buffer_get_address(buffer.handle.get(), &address_and_length[0]));
           std::memcpy(slot, address_and_length, std::min(pointer.size, sizeof address_and_length));
         });
}

std::string Arguments::encode_elements(const std::string& path, const pk_type& element, const Json& list) {
  std::string bytes(list.items.size() * element.size, '\0');
  for (size_t i = 0; i < list.items.size(); ++i) {
    encode_value(fmt::format("{}[{}]", path, i), element, list.items[i], &bytes[i * element.size]);
  }
  return bytes;
}

Arguments::Contents Arguments::load(const std::string& path, const pk_type& pointer, const std::string& file) {
  const pk_type& element = element_of(pointer);
  const FileFormat format = format_of(file);
  std::string bytes = read_file(file, memory_size_ + element.size);
  // The caller refuses a file that is too large.
  if (bytes.size() > memory_size_) return {std::move(bytes)};
  try {
    if (format == FileFormat::npy) {
      NpyArray array = decode_npy(bytes, &element == pointer.element ? &element : nullptr);
      return {std::move(array.elements), std::move(array.layout)};
    }
    if (format == FileFormat::raw) {
      if (element.size > 1 && bytes.starts_with(npy_magic)) fail("starts as a .npy file does; end its name in .npy");
      return {std::move(bytes)};
    }
  } catch (const std::runtime_error& error) {
    fail("`{}` ({}): {} {}", path, pointer.name, file, error.what());
  }
  try {
    if (std::ranges::count(open_files_, file) != 0) fail("it names itself");
    const Json list = parse_json(bytes);
    if (list.kind != Json::Kind::array) fail("`{}` ({}) takes one JSON array, of its elements", path, pointer.name);
    open_files_.push_back(file);
    bytes = encode_elements(path, element, list);
    open_files_.pop_back();
    return {std::move(bytes)};
  } catch (const std::runtime_error& error) {
    fail("{}: {}", file, error.what());
  }
}

const ArgumentBuffer& Arguments::add_buffer(const std::string& path, const pk_type& pointer, const Json& value) {
  const std::string what = fmt::format("`{}` ({})", path, pointer.name);
  const pk_type& element = element_of(pointer);
  Contents loaded;
  std::string& contents = loaded.bytes;
  uint64_t zero_count = 0;
  if (value.kind == Json::Kind::array) {
    contents = encode_elements(path, element, value);
  } else if (value.text.starts_with(zeros_prefix)) {
    zero_count = parse_integer(what, value.text.substr(zeros_prefix.size()), false, 64);
  } else if (value.text.starts_with('@')) {
    loaded = load(path, pointer, value.text.substr(1));
  } else {
    fail("{} takes a JSON array, zeros:N, @FILE or null, not {}", what,
         value.kind == Json::Kind::object ? "an object" : "`" + value.text + "`");
  }
  if (zero_count > memory_size_ / element.size || contents.size() > memory_size_) {
    fail("{}: {} is more than the device's {} bytes of memory", what, value.text, memory_size_);
  }
  if (contents.size() % element.size != 0) {
    fail(
        "{}: {} has {} bytes, which is not a whole number of {}-byte elements; such a file must hold raw values, "
        "unless its name ends in .npy or .json",
        what, value.text, contents.size(), element.size);
  }

  if (nudges_ != nullptr) nudge_floats(element, contents, *nudges_);
  const uint64_t size = contents.size() + zero_count * element.size;
  Owned<pk_buffer> buffer = make(pk_buffer_release, pk_buffer_create, device_, pk_memory_kind{PK_MEMORY_DEVICE}, size);
  constexpr char zero = 0;
  check(contents.empty() ? pk_buffer_fill(queue_, buffer.get(), 0, size, &zero, 1)
                         : pk_buffer_write(queue_, buffer.get(), 0, contents.data(), size));
  buffers_.push_back(
      {path, &element, pointer.element_is_const == 0, size, std::move(buffer), std::move(loaded.layout)});
  return buffers_.back();
}

}  // namespace pk::cli
