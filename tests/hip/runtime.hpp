// The rig's devices are a gfx1100, a gfx90a:sramecc+:xnack-, and a gfx908 on a link without PCIe atomics.
#pragma once

#include <dlfcn.h>

#include "support/harness.hpp"

namespace pk::test {

// Calls a function of HIP, as another library would.
template <class... Arguments>
int call(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libamdhip64.so.7", RTLD_NOW), name))(arguments...);
}

}  // namespace pk::test
