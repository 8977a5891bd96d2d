// Preloaded, this gives a program a Vulkan device without doubles.
#include "vulkan/quirks.hpp"

namespace {

[[gnu::constructor]] void make_modest() { pk::test::quirks().is_modest = true; }

}  // namespace
