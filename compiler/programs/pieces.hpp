// Splits stored code, so that a program pays only for the kernels that it launches.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// Fills the image's codes with the smallest pieces of the linked module that can be finished and loaded apart, in the
// form that format::Request::splits describes.
void split_into_pieces(Program& program);

}  // namespace pk::compiler
