#include "values.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "library.hpp"
#include "numbers.hpp"

namespace pk::cli {
namespace {

constexpr pk_type byte_type{.name = "unsigned char", .kind = PK_TYPE_UINT, .alignment = 1, .size = 1};

// Where a number lies: all of its type's bytes, or a bit-field.
struct Bits {
  unsigned offset;
  unsigned width;
};

Bits bits_of(const pk_field& field) {
  return {field.bit_offset, field.bit_width != 0 ? field.bit_width : static_cast<unsigned>(8 * field.type->size)};
}

bool is_number(const pk_type& type) {
  return type.kind >= PK_TYPE_BOOL && type.kind <= PK_TYPE_BFLOAT && type.size <= 8;
}

bool has_fields(const pk_type& type) { return type.kind == PK_TYPE_STRUCT || type.kind == PK_TYPE_UNION; }

std::span<const pk_field> fields_of(const pk_type& type) { return {type.fields, type.field_count}; }

// Any type without a better form, such as a 128-bit integer, is an array of bytes.
const pk_type& item_of(const pk_type& type) { return type.kind == PK_TYPE_ARRAY ? *type.element : byte_type; }

FloatFormat float_format(const pk_type& type) {
  if (type.kind == PK_TYPE_BFLOAT) return FloatFormat::bfloat;
  return type.size == 2 ? FloatFormat::half : type.size == 4 ? FloatFormat::single : FloatFormat::full;
}

uint64_t parse_number(const std::string& path, const pk_type& type, const Json& value, unsigned width) {
  const std::string what = fmt::format("`{}` ({})", path, type.name);
  if (value.kind != Json::Kind::scalar) fail("{} takes one number, not a list", what);
  if (type.kind == PK_TYPE_BOOL) {
    return value.text == "true" || (value.text != "false" && parse_integer(what, value.text, false, 1) != 0);
  }
  if (type.kind == PK_TYPE_INT || type.kind == PK_TYPE_UINT) {
    return parse_integer(what, value.text, type.kind == PK_TYPE_INT, width);
  }
  return parse_float(what, value.text, float_format(type));
}

std::string format_number(const pk_type& type, const char* bytes, Bits bits) {
  __uint128_t window = 0;
  std::memcpy(&window, bytes, (bits.offset + bits.width + 7) / 8);
  const unsigned unused = 64 - bits.width;
  const uint64_t high = static_cast<uint64_t>(window >> bits.offset) << unused;
  if (type.kind == PK_TYPE_BOOL) return high != 0 ? "true" : "false";
  if (type.kind == PK_TYPE_INT) return std::to_string(static_cast<int64_t>(high) >> unused);
  if (type.kind == PK_TYPE_UINT) return std::to_string(high >> unused);
  return format_float(high >> unused, float_format(type));
}

std::string field_names(const pk_type& type) {
  std::string names;
  for (const pk_field& field : fields_of(type)) names += fmt::format("{}{}", names.empty() ? "" : ", ", field.name);
  return names;
}

class Encoder {
 public:
  explicit Encoder(const PointerEncoder& encode_pointer) : encode_pointer_(encode_pointer) {}

  void encode(const std::string& path, const pk_field& field, const Json& value, char* base) const {
    const pk_type& type = *field.type;
    char* bytes = base + field.offset;
    if (is_number(type)) {
      const Bits bits = bits_of(field);
      const uint64_t number = parse_number(path, type, value, bits.width) & UINT64_MAX >> (64 - bits.width);
      const __uint128_t window = __uint128_t{number} << bits.offset;
      for (unsigned bit = 0; bit < bits.offset + bits.width; bit += 8)
        bytes[bit / 8] |= static_cast<char>(window >> bit);
    } else if (type.kind == PK_TYPE_POINTER || type.kind == PK_TYPE_SLICE) {
      encode_pointer_(path, type, value, bytes);
    } else if (has_fields(type)) {
      encode_fields(path, type, value, bytes);
    } else {
      encode_items(path, type, value, bytes);
    }
  }

 private:
  void encode_items(const std::string& path, const pk_type& type, const Json& value, char* bytes) const {
    const pk_type& item = item_of(type);
    const uint64_t length = type.kind == PK_TYPE_ARRAY ? type.length : type.size;
    if (value.kind != Json::Kind::array || value.items.size() != length) {
      fail("`{}` ({}) takes a JSON array of {} values", path, type.name, length);
    }
    for (uint64_t i = 0; i < length; ++i) {
      encode(fmt::format("{}[{}]", path, i), {.type = &item, .offset = i * item.size}, value.items[i], bytes);
    }
  }

  void encode_fields(const std::string& path, const pk_type& type, const Json& value, char* bytes) const {
    const bool is_union = type.kind == PK_TYPE_UNION;
    const auto refuse = [&](const std::string& problem) {
      fail("`{}` ({}){} takes a JSON object or array with {} of its fields: {}", path, type.name, problem,
           is_union ? "one" : "each", field_names(type));
    };
    const std::span<const pk_field> fields = fields_of(type);
    std::vector<bool> given(fields.size());
    if (value.kind == Json::Kind::scalar || value.items.size() != (is_union ? 1 : fields.size())) refuse("");
    for (size_t i = 0; i < value.items.size(); ++i) {
      const Json& item = value.items[i];
      const size_t index =
          value.kind == Json::Kind::array ? i : std::ranges::find(fields, item.key, &pk_field::name) - fields.begin();
      if (index == fields.size()) refuse(fmt::format(" has no field `{}`; it", item.key));
      if (given[index]) refuse(fmt::format(" got `{}` twice; it", item.key));
      given[index] = true;
      encode(fmt::format("{}.{}", path, fields[index].name), fields[index], item, bytes);
    }
  }

  const PointerEncoder& encode_pointer_;
};

std::string format_value(const pk_field& field, const char* base) {
  constexpr pk_type word{.kind = PK_TYPE_UINT, .size = 8};
  const pk_type& type = *field.type;
  const char* bytes = base + field.offset;
  if (is_number(type)) return format_number(type, bytes, bits_of(field));
  if (type.kind == PK_TYPE_POINTER) return format_value({.type = &word}, bytes);
  if (type.kind == PK_TYPE_SLICE) return format_array(word, {bytes, type.size});
  if (!has_fields(type)) return format_array(item_of(type), {bytes, type.size});
  std::string text = "{";
  for (const pk_field& member : fields_of(type)) {
    text += (text.size() > 1 ? ", " : "") + json_string(member.name) + ": " + format_value(member, bytes);
  }
  return text + "}";
}

}  // namespace

void encode(const std::string& path, const pk_type& type, const Json& value, char* bytes,
            const PointerEncoder& encode_pointer) {
  Encoder(encode_pointer).encode(path, {.type = &type}, value, bytes);
}

std::string format_array(const pk_type& element, std::string_view bytes) {
  std::string text = "[";
  for (uint64_t offset = 0; offset < bytes.size(); offset += element.size) {
    if (offset != 0) text += ", ";
    text += format_value({.type = &element, .offset = offset}, bytes.data());
  }
  text += "]";
  return text;
}

const pk_type& element_of(const pk_type& pointer) {
  const pk_type* element = pointer.element;
  return element == nullptr || element->kind == PK_TYPE_OPAQUE || element->size == 0 ? byte_type : *element;
}

}  // namespace pk::cli
