#include "npy.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "library.hpp"

namespace pk::cli {
namespace {

// The header is a Python literal: a dict of strings, numbers, bools, tuples and lists.
class HeaderParser {
 public:
  HeaderParser(std::string_view text, bool is_latin1) : rest_(text), is_latin1_(is_latin1) {}

  Json parse() {
    Json header = value(0);
    skip_spaces();
    if (!rest_.empty() || header.kind != Json::Kind::object) refuse();
    return header;
  }

 private:
  [[noreturn]] static void refuse() { fail("has a damaged header"); }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(char letter) {
    skip_spaces();
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Json value(int depth) {
    if (depth > 100) refuse();
    if (take('{')) return items(Json::Kind::object, '}', depth);
    if (take('[')) return items(Json::Kind::array, ']', depth);
    if (take('(')) return items(Json::Kind::array, ')', depth);
    if (take('\'')) return string('\'');
    if (take('"')) return string('"');
    Json word;
    for (; !rest_.empty() && std::isalnum(static_cast<unsigned char>(rest_[0])) != 0; rest_.remove_prefix(1)) {
      word.text += rest_[0];
    }
    if (word.text.empty()) refuse();
    // Python 2 marked its long integers.
    if (word.text.ends_with('L')) word.text.pop_back();
    return word;
  }

  Json items(Json::Kind kind, char closer, int depth) {
    Json list{.kind = kind};
    while (!take(closer)) {
      const std::string key = kind == Json::Kind::object ? value(depth + 1).text : "";
      if (kind == Json::Kind::object && !take(':')) refuse();
      list.items.emplace_back(value(depth + 1)).key = key;
      if (!take(',') && !rest_.starts_with(closer)) refuse();
    }
    return list;
  }

  // A name with an escape in it is no C++ name, so escapes need no meaning.
  Json string(char quote) {
    Json word;
    for (bool is_escaped = false;; rest_.remove_prefix(1)) {
      if (rest_.empty()) refuse();
      const auto letter = static_cast<unsigned char>(rest_[0]);
      if (letter == quote && !is_escaped) break;
      is_escaped = letter == '\\' && !is_escaped;
      if (letter >= 0x80 && is_latin1_) word.text += static_cast<char>(0xC0 | letter >> 6);
      word.text += static_cast<char>(letter >= 0x80 && is_latin1_ ? letter & 0xBF : letter);
    }
    rest_.remove_prefix(1);
    return word;
  }

  std::string_view rest_;
  bool is_latin1_;
};

// Leaves `file` with the data.
Json take_header(std::string_view& file) {
  if (!file.starts_with(npy_magic))
    fail("is not a .npy file, as numpy.save writes; for raw bytes, end its name in .bin");
  const auto take = [&](size_t size) {
    if (file.size() < size) fail("is cut short within its header");
    const std::string_view piece = file.substr(0, size);
    file.remove_prefix(size);
    return piece;
  };
  const std::string_view version = take(npy_magic.size() + 2).substr(npy_magic.size());
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail("has the version {}.{} of the format, and only 1.0 to 3.0 are known", +version[0], +version[1]);
  }
  const std::string_view length_bytes = take(version[0] == 1 ? 2 : 4);
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return HeaderParser(take(length), version[0] < 3).parse();
}

const Json& entry_of(const Json& header, std::string_view key) {
  if (std::ranges::count(header.items, key, &Json::key) != 1) fail("has a header without one `{}`", key);
  return *std::ranges::find(header.items, key, &Json::key);
}

std::string in_row_major_order(std::string_view data, const Shape& shape, uint64_t item_size) {
  std::string rows;
  rows.reserve(data.size());
  Shape index(shape.size()), strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) strides.push_back(product_of({shape.data(), axis}, item_size));
  for (uint64_t offset = 0; rows.size() < data.size();) {
    rows += data.substr(offset, item_size);
    for (size_t axis = shape.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
  return rows;
}

// Whether the elements lie along the last axes, or those are whole rows of them.
bool divides_into(const Shape& shape, uint64_t count) {
  uint64_t tail = 1;
  for (size_t axis = shape.size(); axis-- > 0 && tail < count;) {
    if (count % tail != 0) return false;
    tail *= shape[axis];
    if (tail == 0) return true;
  }
  return tail % count == 0;
}

}  // namespace

NpyArray decode_npy(std::string_view file, const pk_type* element) {
  const Json header = take_header(file);
  NpyType given = NpyType::from_header(entry_of(header, "descr"));
  const Shape shape = parse_shape(entry_of(header, "shape"));
  const std::string& order = entry_of(header, "fortran_order").text;
  if ((order != "True" && order != "False") || given.size < (given.kind == 'c' ? 2 : 1)) fail("has a damaged header");
  const bool is_plain = given.kind != NpyType::record;
  if (element == nullptr && !is_plain) fail("holds records, but the kernel does not say how it lays them out");

  const NpyType wanted = element != nullptr ? NpyType::from_kernel(*element) : given;
  const uint64_t wanted_size = product_of(wanted.shape, wanted.size);
  // Several of the file's items may make one element.
  const uint64_t count = is_plain ? std::max<uint64_t>(wanted_size / given.size, 1) : product_of(wanted.shape);
  given.shape = is_plain ? Shape{count} : wanted.shape;
  const std::vector<NumberRun> runs = match(given, wanted);
  if (!divides_into(shape, count)) {
    fail("has the shape {}, but the kernel's elements have {} numbers each; give them the last axis", describe(shape),
         count);
  }
  if (const uint64_t size = product_of(shape, given.size); file.size() != size) {
    fail("{}: its header describes {} bytes of data, but it has {}",
         file.size() < size ? "is cut short" : "is too long", size, file.size());
  }

  const std::string reordered = order == "True" ? in_row_major_order(file, shape, given.size) : "";
  if (order == "True") file = reordered;
  NpyArray array{std::string(file.size() / (count * given.size) * wanted_size, '\0'),
                 {(is_plain ? given : wanted).description(), shape}};
  for (char* to = array.elements.data(); !file.empty(); to += wanted_size, file.remove_prefix(count * given.size)) {
    for (const NumberRun& run : runs) {
      std::memcpy(to + run.to, file.data() + run.from, run.size * run.count);
      for (uint64_t index = 0; run.is_big_endian && index < run.count; ++index) {
        std::ranges::reverse(std::span(to + run.to + index * run.size, run.size));
      }
    }
  }
  return array;
}

NpyLayout layout_for(const pk_type& element, uint64_t count) {
  NpyType type = NpyType::from_kernel(element);
  type.shape.insert(type.shape.begin(), count);
  return {type.description(), type.shape};
}

std::string npy_header(const NpyLayout& layout) {
  constexpr size_t alignment = 64;
  std::string text =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", layout.description, describe(layout.shape));
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char letter) { return letter < 0x80; });
  const char version = !is_ascii ? 3 : text.size() + alignment > UINT16_MAX ? 2 : 1;
  const size_t length_size = version == 1 ? 2 : 4;
  const std::string start = std::string(npy_magic) + version + '\0';
  text.append(alignment - 1 - (start.size() + length_size + text.size()) % alignment, ' ') += '\n';
  const auto length = static_cast<uint32_t>(text.size());
  return start + std::string(reinterpret_cast<const char*>(&length), length_size) + text;
}

}  // namespace pk::cli
