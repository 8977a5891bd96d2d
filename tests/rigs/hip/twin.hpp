// A twin is a module compiled for a device that is at hand, carried inside its AMD code object. The
// plugin sees a real code object, and the stand-in runs the twin.
#pragma once

#include <optional>
#include <string>

#include "format/image.hpp"

namespace pk::hip_rig {

std::string with_twin(const std::string& code_object, const format::Image& twin);

// Nothing if the code object has no twin, or a damaged one.
std::optional<format::Image> find_twin(const void* code_object);

}  // namespace pk::hip_rig
