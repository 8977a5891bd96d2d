#include "outputs.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <list>

#include "library.hpp"
#include "support/file_replacement.hpp"

namespace pk::cli {
namespace {

namespace fs = std::filesystem;

struct Output : support::FileReplacement {
  explicit Output(const OutputFile& file) : FileReplacement(file.path), bytes(file.bytes) {}

  void write() {
    const support::Descriptor file = open();
    if (!file.write(bytes)) fail();
    finish(file);
  }

  std::string_view bytes;
};

}  // namespace

void write_outputs(const std::vector<OutputFile>& files, std::string_view text) {
  std::list<Output> outputs;
  for (const OutputFile& file : files) {
    const Output& added = outputs.emplace_back(file);
    for (const Output& other : outputs) {
      if (&other != &added && added.replaces_same_file(other)) {
        fail("{} is named for two outputs; give each a file of its own", file.path);
      }
    }
  }
  print("");
  // The signal would leave the drafts behind.
  if (!files.empty()) std::signal(SIGPIPE, SIG_IGN);
  // What can be taken back comes first.
  for (const bool is_replaced : {true, false}) {
    for (Output& output : outputs) {
      if (output.is_replaced() == is_replaced) output.write();
    }
  }
  print(text);
  for (Output& output : outputs) output.commit();
}

void print(std::string_view text) {
  const bool is_written = text.empty() || std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  if (!is_written || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    fail("can't write to standard output: {}", std::strerror(errno));
  }
}

void refuse_to_overwrite(const std::string& source, const std::string& output) {
  std::error_code absent;
  if (fs::equivalent(source, output, absent)) {
    fail("{} is also the kernel's file, and would be overwritten; name another output", output);
  }
}

}  // namespace pk::cli
