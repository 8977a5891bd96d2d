// A program that makes the core call every entry of a plugin that has started.
#pragma once

#include <polykern/polykern.h>

#include <functional>

namespace pk::test {

// Makes a call that may fail, perhaps more than once. False if it never succeeded.
using Attempt = std::function<bool(const std::function<pk_status()>&)>;

// It checks its results as long as every attempt has succeeded, and in any case that each callback runs once. It
// releases all that it makes, with work in flight, and then calls `clean_up`. `other` is a device that does not fail.
void run_workload(pk_device device, pk_device other, const Attempt& attempt, const std::function<void()>& clean_up);

}  // namespace pk::test
