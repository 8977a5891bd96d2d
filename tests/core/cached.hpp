// What the tests of the caches and of the compiler's process share.
#pragma once

#include <filesystem>

#include "child.hpp"

namespace pk::test {

namespace fs = std::filesystem;

inline int result_of(const Module& module) {
  const Buffer<int> out(1);
  module.run("answer", {1, 1}, out);
  return out.read()[0];
}

inline std::string answering(const std::string& value) {
  return "__global__ void answer(int* out) { *out = " + value + "; }";
}

inline std::string real_compiler() {
  const char* chosen = std::getenv("POLYKERN_COMPILER");
  return chosen != nullptr && *chosen != '\0' ? chosen : BUILD_DIR "/libexec/polykern-compiler";
}

// An empty cache, and a compiler that counts its runs. A child shares its parent's.
struct Cached {
  Cached() { script("echo >> \"$0.runs\"\nexec \"$REAL_COMPILER\""); }

  void script(const std::string& commands) const {
    fs::permissions(folder.write("compiler", "#!/bin/sh\n" + commands + "\n"), fs::perms::owner_all);
  }

  size_t runs() const { return fs::exists(folder.path() + "/compiler.runs") ? folder.read("compiler.runs").size() : 0; }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const auto& entry : fs::recursive_directory_iterator(cache)) {
      if (entry.is_regular_file()) found.push_back(entry);
    }
    return found;
  }

  Module from_file(const std::string& path) const {
    const std::string includes = folder.path() + "/include";
    const char* include_dir = includes.c_str();
    const pk_compile_options options{
        .struct_size = sizeof options, .include_dirs = &include_dir, .include_dir_count = 1};
    pk_module module = nullptr;
    ok(pk_module_from_file(device(), path.c_str(), &options, &module));
    return Module(module);
  }

  ScratchDirectory folder;
  std::string cache = folder.path() + "/a/cache";
  Setting real{"REAL_COMPILER", real_compiler()};
  Setting compiler{"POLYKERN_COMPILER", folder.path() + "/compiler"};
  Setting cache_dir{"POLYKERN_CACHE_DIR", cache};
};

// What a child of these tests does.
inline bool answered_as_child() {
  if (is_child()) CHECK(result_of(Module(answering("42"))) == 42);
  return is_child();
}

}  // namespace pk::test
