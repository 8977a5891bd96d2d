// How far a fence or an atomic access reaches. Kernels and the compiler both include this file.
#pragma once

namespace pk::detail {

enum class Scope : unsigned { block, device, system };

}  // namespace pk::detail
