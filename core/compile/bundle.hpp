// The bundle file format, which docs/bundles.md describes. It needs nothing else of the core.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/image.hpp"

namespace pk::core {

std::string write_bundle(const std::vector<format::Image>& images);

// These throw std::runtime_error, with words that follow the thing's name: "is cut short".
std::vector<format::Image> read_bundle(std::string_view bytes);

// Checks every index and offset of an image that has our kernel ABI.
void check_image(const format::Image& image);

}  // namespace pk::core
