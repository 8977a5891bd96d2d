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
    fail("`{}`: {}", name, error.what());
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
                     const std::vector<std::string>& words)
    : device_(device), queue_(queue), memory_size_(get_info(pk_device_get_info, device).memory_size) {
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

const ArgumentBuffer& Arguments::add_buffer(const std::string& path, const pk_type& pointer, const Json& value) {
  const std::string what = fmt::format("`{}` ({})", path, pointer.name);
  const pk_type& element = element_of(pointer);
  std::string contents;
  uint64_t zero_count = 0;
  if (value.kind == Json::Kind::array) {
    contents.resize(value.items.size() * element.size);
    for (size_t i = 0; i < value.items.size(); ++i) {
      encode_value(fmt::format("{}[{}]", path, i), element, value.items[i], &contents[i * element.size]);
    }
  } else if (value.text.starts_with(zeros_prefix)) {
    zero_count = parse_integer(what, value.text.substr(zeros_prefix.size()), false, 64);
  } else if (value.text.starts_with('@')) {
    contents = read_file(value.text.substr(1), memory_size_ + element.size);
  } else {
    fail("{} takes a JSON array, zeros:N, @FILE or null, not {}", what,
         value.kind == Json::Kind::object ? "an object" : "`" + value.text + "`");
  }
  if (zero_count > memory_size_ / element.size || contents.size() > memory_size_) {
    fail("{}: {} is more than the device's {} bytes of memory", what, value.text, memory_size_);
  }
  if (contents.size() % element.size != 0) {
    fail(
        "{}: {} has {} bytes, which is not a whole number of {}-byte elements; the file must hold raw values, not text",
        what, value.text, contents.size(), element.size);
  }

  const uint64_t size = contents.size() + zero_count * element.size;
  Owned<pk_buffer> buffer = make(pk_buffer_release, pk_buffer_create, device_, pk_memory_kind{PK_MEMORY_DEVICE}, size);
  constexpr char zero = 0;
  check(contents.empty() ? pk_buffer_fill(queue_, buffer.get(), 0, size, &zero, 1)
                         : pk_buffer_write(queue_, buffer.get(), 0, contents.data(), size));
  buffers_.push_back({path, &element, pointer.element_is_const == 0, size, std::move(buffer)});
  return buffers_.back();
}

}  // namespace pk::cli
