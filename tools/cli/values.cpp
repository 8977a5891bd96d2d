#include "values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>

#include "library.hpp"
#include "numbers.hpp"
#include "support/scalar_dtype.hpp"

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

bool is_number(const pk_field& field) {
  if (field.bit_width > 64) fail("`{}` is a bit-field of more than 64 bits; use @FILE and --save", field.name);
  return field.bit_width != 0 || support::scalar_dtype(*field.type) != PK_DTYPE_AUTO;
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

// A signed integer gets its sign in all the high bits.
uint64_t load_number(const pk_field& field, const char* base) {
  const Bits bits = bits_of(field);
  __uint128_t window = 0;
  std::memcpy(&window, base + field.offset, (bits.offset + bits.width + 7) / 8);
  const unsigned unused = 64 - bits.width;
  const uint64_t high = static_cast<uint64_t>(window >> bits.offset) << unused;
  return field.type->kind == PK_TYPE_INT ? static_cast<int64_t>(high) >> unused : high >> unused;
}

std::string format_number(const pk_type& type, uint64_t number) {
  if (type.kind == PK_TYPE_BOOL) return number != 0 ? "true" : "false";
  if (type.kind == PK_TYPE_INT) return std::to_string(static_cast<int64_t>(number));
  if (type.kind == PK_TYPE_UINT) return std::to_string(number);
  return format_float(number, float_format(type));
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
    if (is_number(field)) {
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
  if (is_number(field)) return format_number(type, load_number(field, base));
  if (type.kind == PK_TYPE_POINTER) return format_value({.type = &word}, bytes);
  if (type.kind == PK_TYPE_SLICE) return format_array(word, {bytes, type.size});
  if (!has_fields(type)) return format_array(item_of(type), {bytes, type.size});
  std::string text = "{";
  for (const pk_field& member : fields_of(type)) {
    text += (text.size() > 1 ? ", " : "") + json_string(member.name) + ": " + format_value(member, bytes);
  }
  return text + "}";
}

// A bit-field of a 128-bit integer has at most 64 bits.
pk_dtype dtype_of(const pk_type& number) {
  return support::scalar_dtype({.kind = number.kind, .size = std::min<uint64_t>(number.size, 8)});
}

// Calls `use` with the start of each element.
void for_each_element(const char* base, std::span<const int64_t> shape, const int64_t* strides, const auto& use) {
  if (shape.empty()) return use(base);
  for (int64_t i = 0; i < shape[0]; ++i) for_each_element(base + i * strides[0], shape.subspan(1), strides + 1, use);
}

// `column` has the name and the axes so far.
void add_columns(std::vector<Column>& columns, Column column, std::vector<int64_t> strides, const pk_field& field,
                 const char* base) {
  const pk_type& type = *field.type;
  if (is_number(field)) {
    column.dtype = dtype_of(type);
    for_each_element(base, column.shape, strides.data(), [&](const char* element) {
      const uint64_t number = load_number(field, element);
      column.bytes.append(reinterpret_cast<const char*>(&number), std::min(type.size, sizeof number));
    });
    columns.push_back(std::move(column));
  } else if (type.kind == PK_TYPE_STRUCT) {
    for (pk_field member : fields_of(type)) {
      member.offset += field.offset;
      add_columns(columns, {column.name + "." + member.name, column.shape}, strides, member, base);
    }
  } else if (type.kind != PK_TYPE_POINTER && type.kind != PK_TYPE_SLICE) {
    const pk_type& item = item_of(type);
    column.shape.push_back(type.kind == PK_TYPE_ARRAY ? type.length : type.size);
    strides.push_back(item.size);
    add_columns(columns, std::move(column), std::move(strides), {.type = &item, .offset = field.offset}, base);
  }
}

void nudge(const pk_type& type, char* bytes, std::mt19937_64& random) {
  if (type.kind == PK_TYPE_FLOAT || type.kind == PK_TYPE_BFLOAT) {
    const double value = float_value(load_number({.type = &type}, bytes), float_format(type));
    if (value != 0 && std::isfinite(value)) bytes[0] = static_cast<char>(bytes[0] ^ (random() & 1));
  } else if (type.kind == PK_TYPE_STRUCT) {
    for (const pk_field& field : fields_of(type)) nudge(*field.type, bytes + field.offset, random);
  } else if (type.kind == PK_TYPE_ARRAY) {
    for (uint64_t i = 0; i < type.length; ++i) nudge(*type.element, bytes + i * type.element->size, random);
  }
}

}  // namespace

void nudge_floats(const pk_type& element, std::string& bytes, std::mt19937_64& random) {
  for (uint64_t offset = 0; offset < bytes.size(); offset += element.size) nudge(element, &bytes[offset], random);
}

std::vector<Column> columns_of(const std::string& name, const pk_type& element, std::string_view bytes) {
  const auto size = static_cast<int64_t>(element.size);
  std::vector<Column> columns;
  add_columns(columns, {name, {std::ssize(bytes) / size}}, {size}, {.type = &element}, bytes.data());
  return columns;
}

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
