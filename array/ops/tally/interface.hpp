// The settings and arguments of tally.cu, which also needs the types Cell and Subtotal. Its expression gives both a
// place and a value. A negative place stands for none.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

enum class Update : Setting { add, multiply, divide, minimum, maximum, bitwise_and, bitwise_or, bitwise_xor };

struct TallySettings {
  Update update;
  Setting rank, width, rounds;
  Setting subtotals;  // that a block has room for, or 0 if it updates the cells directly
  Setting spacing;    // of the cells
};

struct TallyArguments {
  unsigned places;     // that have subtotals
  unsigned copy_bits;  // each place has several, among which a warp's lanes spread
  unsigned in_vectors;
};

}  // namespace pk::array
