// Runs rows in a child process, so that one that crashes, hangs or loses the device stops no other.
#pragma once

#include <span>

#include "session.hpp"

namespace pk::bench {

struct Settings {
  bool quick = false;
  bool as_json = false;
  unsigned timeout_seconds = 300;  // for each row
};

// Prints the report, and returns whether every row ran and gave right results.
bool run_rows(std::span<const Row> rows, const Settings& settings);

}  // namespace pk::bench
