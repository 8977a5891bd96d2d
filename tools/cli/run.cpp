#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>

#include "arguments.hpp"
#include "commands.hpp"
#include "compile_options.hpp"
#include "files.hpp"
#include "numbers.hpp"
#include "values.hpp"

namespace pk::cli {
namespace {

constexpr std::string_view bundle_magic = "\x89PKB";

void parse_size(std::string_view option, std::string_view text, uint32_t (&size)[3]) {
  if (std::ranges::count(text, ',') > 2) fail("{}: `{}` has more than three dimensions; write X[,Y,Z]", option, text);
  std::ranges::fill(size, 1);
  for (size_t start = 0, axis = 0; start <= text.size(); ++axis) {
    const size_t end = std::min(text.find(',', start), text.size());
    size[axis] = static_cast<uint32_t>(parse_integer(option, text.substr(start, end - start), false, 32));
    start = end + 1;
  }
}

pk_launch_config parse_config(const RunCommand& command) {
  pk_launch_config config{.struct_size = sizeof config};
  parse_size("--grid", command.grid, config.grid);
  parse_size("--block", command.block, config.block);
  config.dynamic_shared_size = static_cast<uint32_t>(parse_integer("--shared", command.shared_size, false, 32));
  return config;
}

// From each buffer's name to its file.
std::map<std::string, std::string> parse_saves(const RunCommand& command, const Arguments& arguments) {
  std::string writable;
  for (const ArgumentBuffer& buffer : arguments.buffers()) {
    if (buffer.writable) writable += (writable.empty() ? "" : ", ") + buffer.name;
  }
  std::map<std::string, std::string> files;
  for (const std::string& save : command.saves) {
    const size_t equals = save.find('=');
    if (equals == std::string::npos || equals + 1 == save.size()) fail("--save {}: write it as NAME=FILE", save);
    const std::string name = save.substr(0, equals), file = save.substr(equals + 1);
    if (std::ranges::none_of(arguments.buffers(),
                             [&](const auto& buffer) { return buffer.writable && buffer.name == name; })) {
      fail("--save: `{}` is not a writable buffer of {}, which has {}", name, command.kernel,
           writable.empty() ? "none" : writable);
    }
    refuse_to_overwrite(command.file, file);
    if (!files.emplace(name, file).second) fail("--save: `{}` is named twice", name);
  }
  return files;
}

// A pipe can be read only once, so it is taken for source.
bool is_bundle(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) && read_file(path, bundle_magic.size()) == bundle_magic;
}

Owned<pk_module> load_module(pk_device device, const RunCommand& command) {
  SourceOptions source = command.source;
  if (is_bundle(command.file)) {
    if (!source.defines.empty() || !source.include_dirs.empty() || source.fast_math || source.debug) {
      fail("{} is a bundle, which is already compiled; give -D, -I, --fast-math and --debug to `polykern compile`",
           command.file);
    }
    return make(pk_module_release, pk_module_from_bundle_file, device, command.file.c_str());
  }
  if (command.kernel.find('<') < command.kernel.find('(')) source.instantiations.push_back(command.kernel);
  return with_compile_options(source, [&](const pk_compile_options* options) {
    return make(pk_module_release, pk_module_from_file, device, command.file.c_str(), options);
  });
}

// Passes on what kernels print, and ends its last line, so that the result has a line of its own.
class KernelOutput {
 public:
  pk_queue_options queue_options() {
    return {.struct_size = sizeof(pk_queue_options), .output = write, .output_user_data = this};
  }

  void end_line() const { print(line_is_open_ ? "\n" : ""); }

 private:
  static void write(void* self, const char* text, uint64_t size) {
    std::fwrite(text, 1, size, stdout);
    if (size != 0) static_cast<KernelOutput*>(self)->line_is_open_ = text[size - 1] != '\n';
  }

  bool line_is_open_ = false;
};

}  // namespace

void run(const RunCommand& command) {
  const pk_launch_config config = parse_config(command);
  const Owned<pk_device> device = make(pk_device_release, pk_device_open, nullptr);
  const Owned<pk_module> module = load_module(device.get(), command);
  std::fputs(get_info(pk_module_get_info, module.get()).warnings, stderr);
  const Owned<pk_kernel> kernel = make(pk_kernel_release, pk_module_get_kernel, module.get(), command.kernel.c_str());

  KernelOutput output;
  const pk_queue_options options = output.queue_options();
  const Owned<pk_queue> queue = make(pk_queue_release, pk_queue_create_with, device.get(), &options);
  const Arguments arguments(device.get(), queue.get(), get_info(pk_kernel_get_info, kernel.get()), command.arguments);
  const std::map<std::string, std::string> saves = parse_saves(command, arguments);

  check(pk_launch(queue.get(), kernel.get(), &config, arguments.args().data(),
                  static_cast<uint32_t>(arguments.args().size())));
  pk_status status = pk_queue_wait(queue.get());
  output.end_line();
  check(status);

  std::string members;
  for (const ArgumentBuffer& buffer : arguments.buffers()) {
    if (!buffer.writable) continue;
    std::string bytes(buffer.size, '\0');
    check(pk_buffer_read(queue.get(), buffer.handle.get(), 0, bytes.data(), bytes.size()));
    if (const auto save = saves.find(buffer.name); save != saves.end()) {
      write_file(save->second, bytes);
    } else {
      members += (members.empty() ? "" : ", ") + json_string(buffer.name) + ": " + format_array(*buffer.element, bytes);
    }
  }
  print("{" + members + "}\n");
}

}  // namespace pk::cli
