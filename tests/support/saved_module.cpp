#include "support/saved_module.hpp"

#include <filesystem>
#include <fstream>
#include <functional>
#include <set>

namespace pk::test {

namespace fs = std::filesystem;

void save_module(const std::string& directory, const std::string& source, const Options& options) {
  std::string lines = "flags " + std::to_string(options.flags) + "\nportable " + (options.portable ? "1\n" : "0\n");
  for (const char* define : options.defines) lines += std::string("define ") + define + "\n";
  for (const char* instantiation : options.instantiations) lines += std::string("kernel ") + instantiation + "\n";

  const std::string stem = directory + "/" + std::to_string(std::hash<std::string>()(lines + source));
  fs::create_directories(directory);
  std::ofstream(stem + ".cu") << source;
  std::ofstream(stem + ".options") << lines;
}

std::vector<SavedModule> load_saved_modules(const std::string& directory) {
  std::vector<SavedModule> modules;
  for (fs::path path : std::set<fs::path>(fs::directory_iterator(directory), fs::directory_iterator())) {
    if (path.extension() != ".options") continue;
    std::ifstream lines(path);
    SavedModule module{.path = path.replace_extension(".cu")};
    for (std::string key, value; lines >> key >> std::ws && std::getline(lines, value);) {
      if (key == "flags") module.flags = std::stoull(value);
      if (key == "portable") module.portable = value == "1";
      if (key == "define") module.defines.push_back(value);
      if (key == "kernel") module.instantiations.push_back(value);
    }
    modules.push_back(std::move(module));
  }
  return modules;
}

}  // namespace pk::test
