// Numbers that users may set in the environment.
#pragma once

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/setting.hpp"

namespace pk::core {

inline uint32_t value_of(const support::NumberSetting& setting) {
  if (const std::optional<uint32_t> value = setting.read()) return *value;
  fail(PK_ERROR_INVALID_ARGUMENT, "{} is `{}`; set it to a whole number from {} to {}, or unset it for {}",
       setting.name, environment(setting.name), setting.least, UINT32_MAX, setting.usual);
}

}  // namespace pk::core
