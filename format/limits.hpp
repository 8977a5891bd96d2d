// The caps on one run of the compiler. It keeps to them itself, and the core stops one that does not.
#pragma once

#include <cstdint>

#include "support/setting.hpp"

namespace pk::format {

inline constexpr uint64_t max_source_size = uint64_t{64} << 20;
inline constexpr support::NumberSetting compile_seconds{.name = "POLYKERN_COMPILE_SECONDS", .usual = 300, .least = 1};
inline constexpr support::NumberSetting compile_memory_mib{
    .name = "POLYKERN_COMPILE_MEMORY_MIB", .usual = 4096, .least = 128};

// The processor time for parsing one source. Sound ones take a small part of a compile, and runaway
// templates and macros never get further.
constexpr double parse_seconds(uint32_t seconds) { return seconds / 20.0; }

// The exit statuses of a compiler that has reached a cap, and so gives no reply.
enum CapStatus { past_time_cap = 80, past_parse_cap, past_memory_cap };

}  // namespace pk::format
