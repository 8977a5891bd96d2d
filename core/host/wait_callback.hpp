// The callback by which a thread's long waits can be given up. Call it with no lock held.
#pragma once

#include <chrono>

namespace pk::core {

inline constexpr std::chrono::milliseconds wait_callback_period{50};

bool has_wait_callback();

// False where the thread has none.
bool wait_callback_gives_up();

}  // namespace pk::core
