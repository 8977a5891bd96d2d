// The subcommands. Each throws an exception with a message for the user.
#pragma once

#include <polykern/polykern.h>

#include <cstdint>
#include <string>
#include <vector>

namespace pk::cli {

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
void compile(const CompileCommand& command);

}  // namespace pk::cli
