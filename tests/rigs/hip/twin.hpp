// A twin is a module compiled for a device that is at hand, carried inside its AMD code object. The
// plugin sees a real code object, and the stand-in runs the twin.
#pragma once

#include <optional>
#include <string>

#include "format/image.hpp"

namespace pk::hip_rig {

struct Twin : format::Image {
  // The same kernels in AMD's code. Either may use a launch field that the other does not.
  std::vector<format::Kernel> originals;
};

std::string with_twin(const std::string& code_object, const Twin& twin);

// Nothing if the code object has no twin, or a damaged one.
std::optional<Twin> find_twin(const void* code_object);

}  // namespace pk::hip_rig
