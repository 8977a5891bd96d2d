// nvcc's command line.
#pragma once

#include <cstdint>

#include "compat/nvcc/architectures.hpp"
#include "compat/nvcc/words.hpp"

namespace pk::nvcc {

enum class Phase : uint8_t {
  link,
  compile,
  host_source,
  preprocess,
  dependencies,
  device_link,
  archive,
  run,
  version,
  help
};

struct Options {
  Phase phase = Phase::link;
  Words inputs;
  std::string language;  // of all sources; if empty, each one's ending says
  std::string output;
  std::string output_folder;
  std::string standard;
  std::string host_compiler = "g++";
  std::string archiver = "ar";

  Words include_folders;
  Words system_include_folders;
  Words compiler;  // for every compile, in the syntax of g++
  Words host;      // for every compile and the link
  Words linker;    // before the objects
  Words libraries;
  Words archive;
  Words run;

  std::string dependency_kind;  // "-M", "-MM", "-MD" or "-MMD"
  std::string dependency_file;
  std::string dependency_target;
  bool has_phony_targets = false;

  Architectures architectures;
  Words targets;
  bool is_relocatable = false;
  bool has_fast_math = false;
  bool flushes_denormals = false;
  bool fuses = true;
  bool debugs_device = false;
  bool has_stream_per_thread = false;

  bool links_runtime = true;
  bool forwards_unknown = false;
  bool keeps_objects = false;
  std::string keep_folder = ".";
  bool is_verbose = false;
  bool is_dry_run = false;
};

// Throws std::runtime_error for an option that is unknown or can't be honoured.
Options read_options(const Words& arguments);

}  // namespace pk::nvcc
