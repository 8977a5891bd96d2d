#include "core/queue/kernel_printf.hpp"

#include <polykern/detail/messages.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdio>
#include <optional>
#include <string_view>

namespace pk::core {
namespace {

using detail::OutputItem;

constexpr int64_t widest_field = 1 << 16;

struct Item {
  OutputItem kind;
  uint64_t size;
  uint64_t bits;
  std::string_view string;

  bool is_integral() const { return kind == OutputItem::integer || kind == OutputItem::pointer; }
};

class Items {
 public:
  explicit Items(std::span<const uint64_t> words) : words_(words) {}

  std::optional<Item> next() {
    if (words_.empty()) return {};
    Item item{static_cast<OutputItem>(words_[0] & 0xff), words_[0] >> 8};
    const uint64_t length = item.kind == OutputItem::string ? (item.size + 7) / 8 : 1;
    if (length >= words_.size()) return {};
    if (item.kind == OutputItem::string) {
      item.string = {reinterpret_cast<const char*>(words_.data() + 1), item.size};
    } else {
      item.bits = words_[1];
    }
    words_ = words_.subspan(1 + length);
    return item;
  }

 private:
  std::span<const uint64_t> words_;
};

struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  std::string_view length;
  char letter = '\0';
};

std::string_view take_any_of(std::string_view& format, std::string_view characters) {
  const std::string_view taken = format.substr(0, format.find_first_not_of(characters));
  format.remove_prefix(taken.size());
  return taken;
}

int take_number(std::string_view& format, Items& items) {
  int64_t number = 0;
  if (format.starts_with('*')) {
    format.remove_prefix(1);
    if (const auto item = items.next()) number = static_cast<int32_t>(item->bits);
  } else {
    const std::string_view digits = take_any_of(format, "0123456789");
    std::from_chars(digits.begin(), digits.end(), number);
  }
  return static_cast<int>(std::clamp(number, -widest_field, widest_field));
}

// `format` starts after the percent sign.
Conversion take_conversion(std::string_view& format, Items& items) {
  Conversion conversion{.flags = std::string(take_any_of(format, "-+ #0"))};
  conversion.width = take_number(format, items);
  if (format.starts_with('.')) {
    format.remove_prefix(1);
    conversion.precision = take_number(format, items);
  }
  conversion.length = take_any_of(format, "hlLjzt");
  if (!format.empty()) {
    conversion.letter = format[0];
    format.remove_prefix(1);
  }
  return conversion;
}

template <class Value>
void print(const Conversion& conversion, const char* length, Value value, std::string& output) {
  const std::string format = "%" + conversion.flags + "*.*" + length + conversion.letter;
  const auto write = [&](char* place, size_t room) {
    return std::max(std::snprintf(place, room, format.c_str(), conversion.width, conversion.precision, value), 0);
  };
  const auto size = static_cast<size_t>(write(nullptr, 0));
  output.resize(output.size() + size);
  write(&output[output.size() - size], size + 1);
}

// As in C, the length modifier says how many of the bits count.
void print_integer(const Conversion& conversion, const Item& item, std::string& output) {
  const int unused_bits = conversion.length == "hh"   ? 56
                          : conversion.length == "h"  ? 48
                          : conversion.length.empty() ? 32
                                                      : 0;
  const uint64_t raised = item.bits << unused_bits;
  if (conversion.letter == 'd' || conversion.letter == 'i') {
    print(conversion, "ll", static_cast<long long>(raised) >> unused_bits, output);
  } else {
    print(conversion, "ll", static_cast<unsigned long long>(raised >> unused_bits), output);
  }
}

bool print_item(const Conversion& conversion, const Item& item, std::string& output) {
  const auto is_one_of = [&](std::string_view letters) { return letters.find(conversion.letter) != std::string::npos; };
  if (is_one_of("diouxX") && item.is_integral()) {
    print_integer(conversion, item, output);
  } else if (is_one_of("fFeEgGaA") && item.kind == OutputItem::float64) {
    print(conversion, "", std::bit_cast<double>(item.bits), output);
  } else if (is_one_of("fFeEgGaA") && item.kind == OutputItem::float32) {
    print(conversion, "", double{std::bit_cast<float>(static_cast<uint32_t>(item.bits))}, output);
  } else if (conversion.letter == 'c' && item.is_integral()) {
    print(conversion, "", static_cast<int>(item.bits), output);
  } else if (conversion.letter == 'p' && item.is_integral()) {
    print(conversion, "", reinterpret_cast<void*>(item.bits), output);
  } else if (conversion.letter == 's' && item.kind == OutputItem::string) {
    print(conversion, "", std::string(item.string).c_str(), output);
  } else if (conversion.letter == 's' && item.is_integral() && item.bits == 0) {
    print(conversion, "", "(null)", output);
  } else {
    return false;
  }
  return true;
}

void format_call(Items items, std::string& output) {
  const std::optional<Item> first = items.next();
  std::string_view format = first ? first->string.substr(0, first->string.find('\0')) : "";
  for (size_t percent = 0; (percent = format.find('%')) != std::string::npos;) {
    output += format.substr(0, percent);
    const std::string_view written = format.substr(percent);
    format.remove_prefix(percent + 1);
    const Conversion conversion = take_conversion(format, items);
    if (conversion.letter == '%') {
      output += '%';
    } else if (const auto item = items.next(); !item || !print_item(conversion, *item, output)) {
      output += written.substr(0, written.size() - format.size());
    }
  }
  output += format;
}

// A kernel's numbers have a decimal point, whatever the host program's locale.
class PlainLocale {
 public:
  PlainLocale() = default;
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { freelocale(uselocale(previous_)); }

 private:
  locale_t previous_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

}  // namespace

void format_printf_calls(std::span<const uint64_t> words, std::string& output) {
  const PlainLocale locale;
  while (!words.empty() && words[0] != 0 && words[0] <= words.size()) {
    format_call(Items(words.subspan(1, words[0] - 1)), output);
    words = words.subspan(words[0]);
  }
}

}  // namespace pk::core
