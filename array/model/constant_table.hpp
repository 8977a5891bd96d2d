// A table with a row for each of a public enumeration's constants.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace pk::array {

// A row names its constant in `key`. A table with a row missing or out of place does not compile.
template <class Row, size_t count>
class ConstantTable {
 public:
  consteval ConstantTable(const std::array<Row, count>& rows) : rows_(rows) {
    for (size_t index = 0; index < count; ++index) {
      if (rows[index].key != rows[0].key + index) throw std::logic_error("a row is missing or out of place");
    }
  }

  constexpr bool contains(uint32_t key) const { return key - rows_[0].key < count; }
  constexpr const Row& operator[](uint32_t key) const { return rows_[key - rows_[0].key]; }
  constexpr const std::array<Row, count>& rows() const { return rows_; }

 private:
  std::array<Row, count> rows_;
};

}  // namespace pk::array
