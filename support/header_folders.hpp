// Where Polykern's Clang looks for the system's headers, for the compiler and for polykern-nvcc.
#pragma once

#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

namespace pk::support {

// `listing` is what `g++ -x c++ -E -v` writes to standard error. Clang's own headers take the place of that compiler's,
// which follow for <omp.h>. Empty if the listing has no folder with those.
inline std::vector<std::string> header_folders(const std::string& listing) {
  std::vector<std::string> folders = {"/polykern/program/wrappers"};
  std::vector<std::string> own;
  std::istringstream lines(listing);
  bool is_in_list = false;
  for (std::string line; std::getline(lines, line);) {
    if (!is_in_list || !line.starts_with(' ')) {
      is_in_list = line.starts_with('#') && line.find("<...>") != std::string::npos;
    } else if (std::error_code unreadable; std::filesystem::exists(line.substr(1) + "/stdarg.h", unreadable)) {
      folders.insert(folders.end(), {"/polykern/clang", "/polykern/program/clang"});
      own.push_back(line.substr(1));
    } else {
      folders.push_back(line.substr(1));
    }
  }
  if (own.empty()) return {};
  folders.insert(folders.end(), own.begin(), own.end());
  return folders;
}

}  // namespace pk::support
