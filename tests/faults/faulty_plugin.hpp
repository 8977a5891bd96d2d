// A GPU whose driver fails on demand. It offers every entry of the contract, and has two devices, of
// which only the first ever fails.
#pragma once

#include <polykern/polykern.h>

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace pk::test {

struct Fault {
  enum class Length { once, lasting, on_other_threads };

  pk_code code = PK_SUCCESS;  // out of memory spares the calls that make nothing
  Length length = Length::once;
  std::string entry;  // where it starts, on the thread that planted it
  int position = 0;   // among that entry's calls; a run of polls counts as one
};

// Exported as `faulty_driver`.
struct FaultyDriver {
  std::recursive_mutex mutex;  // guards the rest

  Fault fault;
  std::thread::id thread;
  int calls = 0;
  std::string last_entry;
  bool has_struck = false;

  uint64_t free_size = uint64_t{1} << 40;  // memory takes its size, and a queue, module or kernel 1 MiB
  std::map<std::string, int> live;         // of the first device, by kind
  std::vector<std::string> broken_rules;
};

}  // namespace pk::test
