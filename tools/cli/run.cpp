// `polykern run`, and `polykern compare`, which is the same on several devices.
#include <polykern/testing.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>

#include "arguments.hpp"
#include "commands.hpp"
#include "compile_options.hpp"
#include "files.hpp"
#include "numbers.hpp"
#include "outputs.hpp"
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

// What the file holds for these bytes of the buffer.
std::string file_contents(const ArgumentBuffer& buffer, const std::string& file, std::string bytes) {
  const FileFormat format = format_of(file);
  if (format == FileFormat::raw) return bytes;
  if (format == FileFormat::json) return format_array(*buffer.element, bytes) + "\n";
  try {
    return npy_header(buffer.layout ? *buffer.layout
                                    : layout_for(*buffer.element, buffer.size / buffer.element->size)) +
           bytes;
  } catch (const std::runtime_error& error) {
    fail("--save {}: {} {}", buffer.name, file, error.what());
  }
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
    const auto buffer = std::ranges::find(arguments.buffers(), name, &ArgumentBuffer::name);
    if (buffer == arguments.buffers().end() || !buffer->writable) {
      fail("--save: `{}` is not a writable buffer of {}, which has {}", name, command.kernel,
           writable.empty() ? "none" : writable);
    }
    refuse_to_overwrite(command.file, file);
    // A format that can't hold the buffer is refused before the kernel runs.
    file_contents(*buffer, file, "");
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
  explicit KernelOutput(bool is_shown) : is_shown_(is_shown) {}

  pk_queue_options queue_options() {
    return {.struct_size = sizeof(pk_queue_options), .output = write, .output_user_data = this};
  }

  void end_line() const { print(line_is_open_ ? "\n" : ""); }

 private:
  static void write(void* user_data, const char* text, uint64_t size) {
    auto& self = *static_cast<KernelOutput*>(user_data);
    if (!self.is_shown_ || size == 0) return;
    std::fwrite(text, 1, size, stdout);
    self.line_is_open_ = text[size - 1] != '\n';
  }

  bool is_shown_;
  bool line_is_open_ = false;
};

// Runs the kernel, and calls `use(buffer, bytes, file)` for each writable buffer. `file` is that of --save, or empty.
void launch(pk_device device, const RunCommand& command, const pk_launch_config& config, bool shows_output,
            std::mt19937_64* nudges,
            const std::function<void(const ArgumentBuffer&, std::string, const std::string&)>& use) {
  const Owned<pk_module> module = load_module(device, command);
  if (shows_output) std::fputs(get_info(pk_module_get_info, module.get()).warnings, stderr);
  const Owned<pk_kernel> kernel = make(pk_kernel_release, pk_module_get_kernel, module.get(), command.kernel.c_str());

  KernelOutput output(shows_output);
  const pk_queue_options options = output.queue_options();
  const Owned<pk_queue> queue = make(pk_queue_release, pk_queue_create_with, device, &options);
  const Arguments arguments(device, queue.get(), get_info(pk_kernel_get_info, kernel.get()), command.arguments, nudges);
  std::map<std::string, std::string> saves = parse_saves(command, arguments);

  check(pk_launch(queue.get(), kernel.get(), &config, arguments.args().data(),
                  static_cast<uint32_t>(arguments.args().size())));
  pk_status status = pk_queue_wait(queue.get());
  output.end_line();
  check(status);

  for (const ArgumentBuffer& buffer : arguments.buffers()) {
    if (!buffer.writable) continue;
    std::string bytes(buffer.size, '\0');
    check(pk_buffer_read(queue.get(), buffer.handle.get(), 0, bytes.data(), bytes.size()));
    use(buffer, std::move(bytes), saves[buffer.name]);
  }
}

pk_tolerance parse_tolerance(const CompareCommand& command) {
  pk_tolerance tolerance{};
  const auto parse = [&](const char* option, const std::optional<std::string>& text, uint64_t flag, double& value) {
    if (!text) return;
    value = std::bit_cast<double>(parse_float(option, *text, FloatFormat::full));
    if (!(value >= 0) || std::isinf(value)) fail("{}: {} is no tolerance; give a number from 0 up", option, *text);
    tolerance.given |= flag;
  };
  parse("--rtol", command.relative_tolerance, PK_TOLERANCE_RELATIVE, tolerance.relative);
  parse("--atol", command.absolute_tolerance, PK_TOLERANCE_ABSOLUTE, tolerance.absolute);
  return tolerance;
}

class Comparison {
 public:
  explicit Comparison(const CompareCommand& command) : command_(command), config_(parse_config(command)) {}

  ExitStatus run() {
    const std::vector<const char*> devices = c_strings(command_.devices);
    const pk_compare_options options{.struct_size = sizeof options,
                                     .tolerance = parse_tolerance(command_),
                                     .devices = devices.data(),
                                     .device_count = devices.size(),
                                     .report = report,
                                     .report_user_data = this};
    // The kernel's arguments aren't the kit's, so this one shows when it wants them changed in their last place.
    const pk_test_arg gauge{.value = pk_value_float(1)};
    const pk_status status = pk_compare_devices(call, this, &gauge, 1, &options);
    const pk_code code = pk_status_code(status);
    const bool is_error = code != PK_SUCCESS && code != PK_ERROR_MISMATCH && code != PK_ERROR_INCONCLUSIVE;
    if (is_error) saves_.clear();
    // Not before now, since each device may have read its input from the same file.
    write_outputs(saves_, lines_);
    if (is_error) check(status);
    if (code != PK_ERROR_INCONCLUSIVE) return code == PK_SUCCESS ? success : devices_differ;
    std::fprintf(stderr, "polykern: %s\n", pk_status_message(status));
    return nothing_compared;
  }

 private:
  static pk_status call(void* self, const pk_test_call* call) {
    try {
      static_cast<Comparison*>(self)->return_results(*call);
      return PK_OK;
    } catch (const LibraryError& error) {
      return pk_status_create(error.code, error.what());
    } catch (const std::exception& error) {
      return pk_status_create(PK_ERROR_INVALID_ARGUMENT, error.what());
    }
  }

  // The CPU comes first.
  void return_results(const pk_test_call& call) {
    const bool is_reference = !std::exchange(has_reference_, true);
    const Owned<pk_device> device = make(pk_device_release, pk_queue_get_device, call.queue);
    int64_t count = 0;
    const auto use = [&](const ArgumentBuffer& buffer, std::string bytes, const std::string& file) {
      for (const Column& column : columns_of(buffer.name, *buffer.element, bytes)) {
        const Owned<pk_array> array = make(pk_array_release, pk_array_from_host, call.queue, column.dtype,
                                           column.shape.data(), column.shape.size(), column.bytes.data(), nullptr);
        const pk_value value = pk_value_array(array.get());
        check(pk_test_return(&call, ("`" + column.name + "`").c_str(), &value));
        count += get_info(pk_array_get_info, array.get()).size;
      }
      if (is_reference && !file.empty()) saves_.push_back({file, file_contents(buffer, file, std::move(bytes))});
    };
    launch(device.get(), command_, config_, is_reference, call.args[0].real != 1 ? &nudges_ : nullptr, use);
    if (count == 0)
      fail("{} has no writable buffer with numbers in it, so there is nothing to compare", command_.kernel);
    value_count_ = count;
  }

  static void report(void* user_data, const char* device, pk_status status) {
    auto& self = *static_cast<Comparison*>(user_data);
    const pk_code code = pk_status_code(status);
    if (code == PK_SUCCESS) {
      self.lines_ += fmt::format("{} agrees with cpu:0 in {} value{}\n", device, self.value_count_,
                                 self.value_count_ == 1 ? "" : "s");
    } else {
      self.lines_ +=
          fmt::format("{}{}\n", code == PK_ERROR_MISMATCH ? "" : "not compared: ", pk_status_message(status));
    }
  }

  const CompareCommand& command_;
  pk_launch_config config_;
  bool has_reference_ = false;
  int64_t value_count_ = 0;
  std::string lines_;
  std::vector<OutputFile> saves_;
  std::mt19937_64 nudges_;
};

}  // namespace

void run(const RunCommand& command) {
  const pk_launch_config config = parse_config(command);
  const Owned<pk_device> device = make(pk_device_release, pk_device_open, nullptr);
  std::string members;
  std::vector<OutputFile> saves;
  launch(device.get(), command, config, true, nullptr,
         [&](const ArgumentBuffer& buffer, std::string bytes, const std::string& file) {
           if (!file.empty()) return saves.push_back({file, file_contents(buffer, file, std::move(bytes))});
           members +=
               (members.empty() ? "" : ", ") + json_string(buffer.name) + ": " + format_array(*buffer.element, bytes);
         });
  write_outputs(saves, "{" + members + "}\n");
}

ExitStatus compare(const CompareCommand& command) { return Comparison(command).run(); }

}  // namespace pk::cli
