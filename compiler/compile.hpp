#pragma once

#include "format/protocol.hpp"

namespace pk::compiler {

format::Reply compile(const format::Request& request);

}  // namespace pk::compiler
