// The files that the build embeds in the executable: headers, the precompiled prelude and libraries.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace pk::compiler {

// Where kernels and error messages see them.
inline constexpr llvm::StringLiteral resource_root = "/polykern/";

// A zero byte follows the contents.
std::optional<llvm::StringRef> find_resource(llvm::StringRef name);
llvm::StringRef resource(llvm::StringRef name);
bool is_resource_folder(llvm::StringRef name);

// Replaces a resource, or a folder of them, with what is at `path`.
void override_resource(const std::string& name, const std::string& path);
bool is_overridden(llvm::StringRef name);

}  // namespace pk::compiler
