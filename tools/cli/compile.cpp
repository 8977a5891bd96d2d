#include <filesystem>

#include "commands.hpp"
#include "compile_options.hpp"
#include "library.hpp"
#include "outputs.hpp"

namespace pk::cli {
namespace {

std::string compile_to(pk_format format, const CompileCommand& command) {
  std::vector<pk_source> sources;
  for (const std::string& file : command.files) sources.push_back({.name = file.c_str()});
  const std::vector<const char*> targets = c_strings(command.targets);
  const Owned<pk_blob> blob = with_compile_options(command.source, [&](const pk_compile_options* options) {
    return make(pk_blob_release, pk_compile, sources.data(), sources.size(), options, targets.data(), targets.size(),
                format);
  });
  const void* data = nullptr;
  uint64_t size = 0;
  check(pk_blob_get_data(blob.get(), &data, &size));
  return {static_cast<const char*>(data), size};
}

// The sources, and for a depfile all that they include.
std::vector<std::string> inputs_of(const CompileCommand& command) {
  std::vector<std::string> paths;
  for (const std::string& file : command.files) paths.push_back(std::filesystem::absolute(file));
  if (command.depfile.empty()) return paths;
  const std::string includes = compile_to(PK_FORMAT_INCLUDES, command);
  for (size_t start = 0; start < includes.size(); start += paths.back().size() + 1) {
    paths.emplace_back(&includes[start]);
  }
  return paths;
}

// As gcc -MD writes a path.
std::string make_word(const std::string& path) {
  std::string word;
  size_t backslashes = 0;
  for (const char letter : path) {
    if (letter == '\n' || letter == '\r') fail("--depfile: Make can't name `{}`, which holds a line break", path);
    if (letter == ' ' || letter == '\t') word.append(backslashes + 1, '\\');
    if (letter == '#') word += '\\';
    if (letter == '$') word += '$';
    word += letter;
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return word;
}

std::string make_rule(const std::string& target, const std::vector<std::string>& inputs) {
  std::string rule = make_word(target) + ":";
  for (const std::string& input : inputs) rule += " \\\n  " + make_word(input);
  return rule + "\n";
}

}  // namespace

void compile(const CompileCommand& command) {
  const auto place = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (!command.depfile.empty() && (command.output == "-" || place(command.depfile) == place(command.output))) {
    fail("--depfile describes the file that -o names; give the two different files");
  }
  const std::string bytes = compile_to(command.format, command);
  const std::vector<std::string> inputs = inputs_of(command);
  for (const std::string& input : inputs) {
    refuse_to_overwrite(input, command.output);
    refuse_to_overwrite(input, command.depfile);
  }
  std::vector<OutputFile> files;
  if (!command.depfile.empty()) files.push_back({command.depfile, make_rule(command.output, inputs)});
  if (command.output != "-") files.push_back({command.output, bytes});
  write_outputs(files, command.output == "-" ? bytes : "");
}

}  // namespace pk::cli
