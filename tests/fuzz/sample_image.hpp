// A small, valid image with a parameter of every kind of type.
#pragma once

#include <polykern/detail/messages.h>
#include <polykern/polykern.h>

#include "format/image.hpp"

namespace pk::fuzz::sample {

// The indices of its types, and of the parameters that have them.
enum : uint32_t { flag, small, word, wide, half, bfloat, single, full, huge, triple, bits, either, node, next, slice };

inline format::Image image() {
  format::Image image{
      .target = "cpu:x86-64",
      .codes = {"code"},
      .types = {{"bool", PK_TYPE_BOOL, 1, 1},
                {"i8", PK_TYPE_INT, 1, 1},
                {"u64", PK_TYPE_UINT, 8, 8},
                {"i64", PK_TYPE_INT, 8, 8},
                {"half", PK_TYPE_FLOAT, 2, 2},
                {"bfloat", PK_TYPE_BFLOAT, 2, 2},
                {"float", PK_TYPE_FLOAT, 4, 4},
                {"double", PK_TYPE_FLOAT, 8, 8},
                {"i128", PK_TYPE_INT, 16, 16},
                {"half[3]", PK_TYPE_ARRAY, 6, 2, half, false, 3},
                {"Bits", PK_TYPE_STRUCT, 16, 8, format::none, false, 0, {{"a", small, 0, 0, 3}, {"b", word, 0, 3, 64}}},
                {"Either", PK_TYPE_UNION, 8, 4, format::none, false, 0, {{"x", single}, {"y", triple}}},
                {"Node", PK_TYPE_STRUCT, 16, 8, format::none, false, 0, {{"v", full}, {"next", next, 8}}},
                {"Node*", PK_TYPE_POINTER, 8, 8, node},
                {"slice<i8>", PK_TYPE_SLICE, 16, 8, small}},
      .kernels = {{.names = {"k", "k(bool)"}, .symbol = "_Z1k", .argument_size = 256}},
      .variables = {{"v", node, "", 8}, {"w", word, "w"}},
      .variable_block = {24, "contents", {16}},
      .fault_sites = {{1, "text", "k.cu", 7}}};
  format::Kernel& kernel = image.kernels[0];
  for (uint32_t type = flag; type <= slice; ++type) kernel.parameters.push_back({"p", type, 16 * type});
  kernel.launch_fields.resize(static_cast<size_t>(detail::LaunchField::count), format::none);
  kernel.launch_fields[0] = 248;
  return image;
}

}  // namespace pk::fuzz::sample
