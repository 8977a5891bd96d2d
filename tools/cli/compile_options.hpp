#pragma once

#include "commands.hpp"

namespace pk::cli {

inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  for (const std::string& string : strings) pointers.push_back(string.c_str());
  return pointers;
}

// Calls `use` with the options in the library's form.
template <class Use>
auto with_compile_options(const SourceOptions& source, Use use) {
  const std::vector<const char*> include_dirs = c_strings(source.include_dirs);
  const std::vector<const char*> defines = c_strings(source.defines);
  const std::vector<const char*> instantiations = c_strings(source.instantiations);
  const pk_compile_options options{.struct_size = sizeof options,
                                   .flags = (source.fast_math ? uint64_t{PK_COMPILE_FAST_MATH} : 0) |
                                            (source.debug ? uint64_t{PK_COMPILE_DEBUG} : 0),
                                   .include_dirs = include_dirs.data(),
                                   .include_dir_count = include_dirs.size(),
                                   .defines = defines.data(),
                                   .define_count = defines.size(),
                                   .instantiations = instantiations.data(),
                                   .instantiation_count = instantiations.size()};
  return use(&options);
}

}  // namespace pk::cli
