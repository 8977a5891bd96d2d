// The subcommands. Each throws an exception with a message for the user.
#pragma once

#include <polykern/polykern.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pk::cli {

enum ExitStatus { success = 0, failure = 1, usage_error = 2, devices_differ = 3, nothing_compared = 4 };

struct SourceOptions {
  std::vector<std::string> defines;
  std::vector<std::string> include_dirs;
  std::vector<std::string> instantiations;
  bool fast_math = false;
  bool debug = false;
};

struct RunCommand {
  std::string file;
  std::string kernel;
  std::string grid;
  std::string block;
  std::string shared_size = "0";
  SourceOptions source;
  std::vector<std::string> saves;  // NAME=FILE
  std::vector<std::string> arguments;
};

struct CompareCommand : RunCommand {
  std::vector<std::string> devices;
  std::optional<std::string> relative_tolerance;
  std::optional<std::string> absolute_tolerance;
};

struct CompileCommand {
  std::vector<std::string> files;
  std::vector<std::string> targets;
  std::string output;
  std::string depfile;
  pk_format format = PK_FORMAT_BUNDLE;
  SourceOptions source;
};

void list_devices(bool as_json);
void run(const RunCommand& command);
ExitStatus compare(const CompareCommand& command);
void compile(const CompileCommand& command);
void show_cache(bool as_json);
void clear_cache();

}  // namespace pk::cli
