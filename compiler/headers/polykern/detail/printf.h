// printf. It copies the format and the arguments to the queue's output buffer, in the layout that
// messages.h gives, and the host does the formatting.
#pragma once

#include <polykern/detail/basics.h>

namespace pk::detail {

struct PrintItem {
  OutputItem kind;
  unsigned size;  // of a string: the most that may be read, until it has been measured
  unsigned long long bits;
  const char* text = nullptr;
};

// No buffer holds a longer string, and the sum of a call's sizes stays within 32 bits.
inline constexpr unsigned longest_printed_string = 1 << 26;

// How many bytes the format may read from argument `index`, or -1 unless that is the argument of a
// %s. `previous` is the argument before it, which a precision of * names.
__device__ __noinline__ inline int string_limit(const char* format, unsigned index, int previous) {
  bool in_conversion = false;
  int precision = -1;
#pragma nounroll
  for (char c; (c = *format++) != 0;) {
    if (c == '%' || !in_conversion) {
      in_conversion = c == '%' && !in_conversion;
      precision = -1;
    } else if (c == '.') {
      precision = 0;
    } else if (c == '*') {
      if (precision == 0) precision = previous;
      --index;
    } else if (c >= '0' && c <= '9') {
      if (static_cast<unsigned>(precision) < longest_printed_string) precision = precision * 10 + (c - '0');
    } else if (c >= 'A' && c != 'h' && c != 'l' && c != 'L' && c != 'j' && c != 'z' && c != 't') {
      if (index-- == 0)
        return c == 's' ? __builtin_elementwise_min(static_cast<unsigned>(precision), longest_printed_string) : -1;
      in_conversion = false;
    }
  }
  return -1;
}

template <class T>
__PK_BUILTIN PrintItem print_item(T value, const char* format, unsigned index, const PrintItem& previous) {
  if constexpr (__is_enum(T)) {
    return print_item(static_cast<__underlying_type(T)>(value), format, index, previous);
  } else if constexpr (__is_integral(T)) {
    return {OutputItem::integer, sizeof(+value), static_cast<unsigned long long>(value)};
  } else if constexpr (__is_pointer(T) || __is_same(T, decltype(nullptr))) {
    if constexpr (OneOf<__remove_cv(__remove_pointer(T)), char, signed char, unsigned char,
                        __remove_cvref(decltype(*u8""))>) {
      const int limit = string_limit(format, index, static_cast<int>(previous.bits));
      if (limit >= 0)
        return {OutputItem::string, static_cast<unsigned>(limit), 0, value != nullptr ? (const char*)value : "(null)"};
    }
    return {OutputItem::pointer, 8, reinterpret_cast<unsigned long long>(value)};
  } else if constexpr (__is_floating_point(T) && sizeof(T) > 4) {
    return {OutputItem::float64, 8, __builtin_bit_cast(unsigned long long, static_cast<double>(value))};
  } else {
    static_assert(!__is_class(T) || SmallFloat<T>, "printf takes numbers and pointers, not structs");
    return {OutputItem::float32, 4, __builtin_bit_cast(unsigned, static_cast<float>(value))};
  }
}

// Null where the buffer is full.
__PK_BUILTIN unsigned long long* reserve_output(OutputHeader* header, unsigned words) {
  auto* buffer = reinterpret_cast<unsigned long long*>(header + 1);
  const unsigned capacity = header->capacity;
  if (__atomic_load_n(scoped(&header->used), __ATOMIC_RELAXED) < capacity) {
    // A call that can never fit must not make the count wrap around.
    const unsigned start =
        __atomic_fetch_add(scoped(&header->used), words <= capacity ? words : capacity, __ATOMIC_RELAXED);
    if (start < capacity) {
      if (words <= capacity - start) return buffer + start;
      buffer[start] = 0;
    }
  }
  __atomic_fetch_add(scoped(&header->dropped), 1, __ATOMIC_RELAXED);
  return nullptr;
}

// All calls share this one copy, which keeps kernels small and quick to compile.
__device__ __noinline__ __attribute__((cold)) inline void print(OutputHeader* header, PrintItem* first,
                                                                PrintItem* last) {
  unsigned words = 1;
#pragma nounroll
  for (PrintItem* item = first; item != last; ++item) {
    unsigned size = 8;
    if (item->kind == OutputItem::string) {
#pragma nounroll
      for (size = 0; size < item->size && item->text[size] != 0;) ++size;
      item->size = size;
    }
    words += 1 + (size + 7) / 8;
  }
  unsigned long long* out = reserve_output(header, words);
  if (out == nullptr) return;
  *out = words;
#pragma nounroll
  for (const PrintItem* item = first; item != last; ++item) {
    *++out = static_cast<unsigned>(item->kind) | static_cast<unsigned long long>(item->size) << 8;
    if (item->kind != OutputItem::string) {
      *++out = item->bits;
      continue;
    }
    unsigned long long word = 0;
#pragma nounroll
    for (unsigned i = 0; i < item->size; ++i) {
      if (i % 8 == 0) word = 0, ++out;
      *out = word |= static_cast<unsigned long long>(static_cast<unsigned char>(item->text[i])) << i % 8 * 8;
    }
  }
}

}  // namespace pk::detail

// Returns the number of arguments, as CUDA's does.
template <class... Arguments>
__PK_BUILTIN int printf(const char* format, Arguments... arguments) {
  using namespace pk::detail;
  if (format == nullptr) return -1;
  PrintItem items[1 + sizeof...(Arguments)] = {{OutputItem::string, longest_printed_string, 0, format}};
  unsigned index = 0;
  ((items[index + 1] = pk::detail::print_item(arguments, format, index, items[index]), ++index), ...);
  pk::detail::print(reinterpret_cast<OutputHeader*>(__pk_launch_field(LaunchField::output)), items, items + index + 1);
  return sizeof...(Arguments);
}
