// Lets a multiprocessor hold another block of a kernel that takes a few registers too many for that.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

// `module` is `ptx` as `load` gave it. Gives that module, or a better one in its place.
CUmodule with_more_blocks(CUmodule module, std::string_view ptx, const std::function<CUmodule(std::string_view)>& load);

}  // namespace pk::stream_driver
