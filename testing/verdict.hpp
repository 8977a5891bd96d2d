// How a comparison or a check ends.
#pragma once

#include <polykern/testing.h>

#include "support/caller.hpp"
#include "support/owned.hpp"

namespace pk::testing {

using namespace support;

template <class... Values>
[[noreturn]] void conclude(pk_code code, fmt::format_string<Values...> pattern, Values&&... values) {
  throw FinalStatus(pk_status_create(code, format_text(pattern, fmt::make_format_args(values...)).c_str()));
}

}  // namespace pk::testing
