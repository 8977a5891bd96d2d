// Elements of arrays, as values that later writes leave alone.
#pragma once

#include "values.hpp"

namespace pk::python {

// A value with a copy of what `place`, a view without axes, holds after the work so far. It does not wait.
Array snapshot(Array place);

// Waits, and reads the only element.
pk_value read_element(const Array& array);

// For memory that other code can write without a call of ours.
void note_shared_memory();

}  // namespace pk::python
