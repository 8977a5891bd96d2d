// Scratch files and child processes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pk::test {

// A new, empty folder, which is removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::string& path() const { return path_; }

  // Makes the folders in `name` too, and returns the file's whole path.
  std::string write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);

struct ProcessResult {
  int status;  // the exit status, or 128 plus the signal
  std::string output;
  std::string errors;
};

// Runs a program from PATH in `directory`, with no shell. Leading NAME=VALUE words set variables.
ProcessResult run_process(const std::vector<std::string>& command, const std::string& directory = ".");

}  // namespace pk::test
