// Our own side, through the public C interface.
#pragma once

#include "runtime.hpp"

namespace pk::bench {

// Throws the status's message, unless it is PK_OK.
void check(pk_status status);

// A null `selector` leaves the choice to POLYKERN_BACKEND.
pk_device_info describe_device(const char* selector);
std::unique_ptr<Runtime> open_polykern(const char* selector, std::string name);

// What Polykern's compiler makes of `source` for a target such as "cuda:sm_90".
std::string native_code(const std::string& source, const std::string& target);

}  // namespace pk::bench
