#include "npy_types.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "library.hpp"

namespace pk::cli {
namespace {

uint64_t parse_count(std::string_view text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size()) fail("has `{}` for a size in its header", text);
  return count;
}

NpyType parse_number_type(const std::string& text) {
  if (text.size() < 3 || std::string_view("<>|=").find(text[0]) == std::string::npos ||
      std::string_view("biufcV").find(text[1]) == std::string::npos) {
    fail("holds elements of the type `{}`, which are not numbers", text);
  }
  return {.kind = text[1], .size = parse_count(text.substr(2)), .is_big_endian = text[0] == '>' && text[1] != 'V'};
}

uint64_t bytes_of(const NpyType& type) { return product_of(type.shape, type.size); }

// The one type of all its numbers, where they leave no gap.
std::optional<NpyType> sole_number(const NpyType& type) {
  if (type.kind == 'c') return NpyType{.kind = 'f', .size = type.size / 2};
  if (type.kind != NpyType::record)
    return NpyType{.kind = type.kind, .size = type.size, .is_plain_char = type.is_plain_char};
  std::optional<NpyType> first = sole_number(type.fields.front());
  uint64_t size = 0;
  for (const NpyType& field : type.fields) {
    const std::optional<NpyType> number = sole_number(field);
    if (!first || !number || number->kind != first->kind || number->size != first->size) return std::nullopt;
    size += bytes_of(field);
  }
  return size == type.size ? first : std::nullopt;
}

bool is_complex(const NpyType& type) {
  const std::optional<NpyType> part = sole_number(type);
  return type.fields.size() == 2 && type.fields[0].name == "re" && type.fields[1].name == "im" && part &&
         part->kind == 'f' && part->size >= 4 && type.size == 2 * part->size;
}

std::string names_of(const NpyType& record) {
  std::string names;
  for (const NpyType& field : record.fields) names += (names.empty() ? "" : ", ") + field.name;
  return names;
}

void add_runs(const NpyType& given, const NpyType& wanted, uint64_t from, uint64_t to, const std::string& path,
              std::vector<NumberRun>& runs) {
  const std::string place = path.empty() ? "" : fmt::format(" in the field `{}`", path.substr(1));
  const auto refuse_type = [&] {
    fail("holds {}{}, but the kernel takes {}; convert it with NumPy's astype", given.readable(), place,
         wanted.readable());
  };
  const auto refuse_shape = [&] {
    fail("has the shape {}{}, which does not fit the kernel's {} of the shape {}", describe(given.shape), place,
         wanted.readable(), describe(wanted.shape));
  };
  if (given.kind != NpyType::record) {
    const NpyType number = *sole_number(given);
    const std::optional<NpyType> due = sole_number(wanted);
    const bool is_byte = due && due->is_plain_char && (number.kind == 'i' || number.kind == 'u');
    if (!due || (number.kind != due->kind && !is_byte) || number.size != due->size) refuse_type();
    if (given.kind == 'c' && wanted.kind != 'c' && bytes_of(wanted) % given.size != 0) refuse_type();
    const bool is_same_kind = given.kind == wanted.kind;
    if (bytes_of(given) != bytes_of(wanted) || (is_same_kind && !path.empty() && given.shape != wanted.shape))
      refuse_shape();
    runs.push_back({from, to, number.size, bytes_of(given) / number.size, given.is_big_endian});
    return;
  }
  if (given.fields.size() != wanted.fields.size()) refuse_type();
  if (given.shape != wanted.shape) refuse_shape();
  for (uint64_t index = 0; index < product_of(wanted.shape); ++index) {
    for (const NpyType& field : wanted.fields) {
      const auto found = std::ranges::find(given.fields, field.name, &NpyType::name);
      if (found == given.fields.end()) refuse_type();
      add_runs(*found, field, from + index * given.size + found->offset, to + index * wanted.size + field.offset,
               path + "." + field.name, runs);
    }
  }
}

}  // namespace

uint64_t product_of(std::span<const uint64_t> shape, uint64_t first) {
  for (const uint64_t length : shape) {
    // Below this, sums of sizes can't overflow either.
    if (__builtin_mul_overflow(first, length, &first) || first >> 48 != 0) fail("has a shape that is too large");
  }
  return first;
}

Shape parse_shape(const Json& lengths) {
  if (lengths.kind != Json::Kind::array) fail("has a shape that is not a tuple");
  Shape shape;
  for (const Json& length : lengths.items) shape.push_back(parse_count(length.text));
  return shape;
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const uint64_t length : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", length);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

NpyType NpyType::from_header(const Json& description) {
  if (description.kind == Json::Kind::scalar) return parse_number_type(description.text);
  NpyType type;
  for (const Json& entry : description.items) {
    if (entry.items.size() != 2 && entry.items.size() != 3) fail("has a field that is not (name, type) in its header");
    NpyType field = from_header(entry.items[1]);
    // A field with a title has (title, name).
    field.name = entry.items[0].items.empty() ? entry.items[0].text : entry.items[0].items.back().text;
    if (entry.items.size() == 3) field.shape = parse_shape(entry.items[2]);
    field.offset = type.size;
    type.size = product_of({&field.size, 1}, product_of(field.shape)) + field.offset;
    const bool is_padding = field.name.empty() && field.kind == 'V';
    if (!is_padding) type.fields.push_back(std::move(field));
  }
  if (type.fields.empty()) type.kind = 'V';
  return type;
}

NpyType NpyType::from_kernel(const pk_type& type) {
  const auto refuse = [&](const char* reason) {
    fail("can't hold a {}, which {}; use a .json file or raw bytes", type.name, reason);
  };
  if (type.kind == PK_TYPE_POINTER || type.kind == PK_TYPE_SLICE) refuse("is an address");
  if (type.kind == PK_TYPE_ARRAY) {
    NpyType array = from_kernel(*type.element);
    array.shape.insert(array.shape.begin(), type.length);
    return array;
  }
  // What NumPy has no type for is plain bytes there. That is how it saves bfloat16, too.
  NpyType result{.kind = 'V', .size = type.size, .is_plain_char = std::string_view(type.name) == "char"};
  if (type.kind == PK_TYPE_BOOL) result.kind = 'b';
  if (type.kind == PK_TYPE_INT && type.size <= 8) result.kind = 'i';
  if (type.kind == PK_TYPE_UINT && type.size <= 8) result.kind = 'u';
  if (type.kind == PK_TYPE_FLOAT) result.kind = 'f';
  if (type.kind != PK_TYPE_STRUCT) return result;
  for (const pk_field& member : std::span(type.fields, type.field_count)) {
    if (member.bit_width != 0) refuse("has bit-fields");
    if (*member.name == '\0' || std::ranges::count(result.fields, member.name, &NpyType::name) != 0) {
      refuse("has a field without a name of its own");
    }
    if (!result.fields.empty() && member.offset < result.fields.back().offset + bytes_of(result.fields.back())) {
      refuse("has fields that overlap");
    }
    NpyType& field = result.fields.emplace_back(from_kernel(*member.type));
    field.name = member.name;
    field.offset = member.offset;
    result.kind = record;
  }
  return result;
}

std::string NpyType::description() const {
  if (kind != record) return fmt::format("'{}{}{}'", size == 1 || kind == 'V' ? '|' : '<', kind, size);
  if (is_complex(*this)) return fmt::format("'<c{}'", size);
  std::string text;
  uint64_t end = 0;
  const auto pad_to = [&](uint64_t start) { text += start > end ? fmt::format("('', '|V{}'), ", start - end) : ""; };
  for (const NpyType& field : fields) {
    pad_to(field.offset);
    text += fmt::format("('{}', {}{}), ", field.name, field.description(),
                        field.shape.empty() ? "" : ", " + describe(field.shape));
    end = field.offset + bytes_of(field);
  }
  pad_to(size);
  return "[" + text + "]";
}

std::string NpyType::readable() const {
  if (kind == 'c' || (kind == record && is_complex(*this))) return fmt::format("complex{}", 8 * size);
  if (kind == record) return "records with the fields " + names_of(*this);
  if (kind == 'b') return "bool";
  if (kind == 'V') return fmt::format("V{}", size);
  return fmt::format("{}{}", kind == 'f' ? "float" : kind == 'i' ? "int" : "uint", 8 * size);
}

std::vector<NumberRun> match(const NpyType& given, const NpyType& wanted) {
  std::vector<NumberRun> runs;
  add_runs(given, wanted, 0, 0, "", runs);
  return runs;
}

}  // namespace pk::cli
