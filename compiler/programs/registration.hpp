// Gives a host module its device code, and a constructor that tells the runtime what stands for what.
#pragma once

#include "compiler/programs/clang_pass.hpp"
#include "compiler/programs/stored_code.hpp"

namespace pk::compiler {

// `code` is sealed, or empty where the source has nothing for the device.
void register_device_code(const ClangPass& host, const SourceOptions& options, const std::string& code,
                          const DeviceSymbols& symbols);

}  // namespace pk::compiler
