#include "compat/nvcc/build.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <optional>

#include "compat/nvcc/process.hpp"
#include "support/header_folders.hpp"

namespace pk::nvcc {
namespace {

namespace fs = std::filesystem;

// Empty for what goes to the linker as it is.
std::string language_of(const Options& options, const fs::path& input) {
  static const std::map<std::string, std::string> languages = {
      {".cu", "cu"}, {".c", "c"},  {".cc", "c++"}, {".cpp", "c++"}, {".cxx", "c++"}, {".C", "c++"},
      {".o", ""},    {".obj", ""}, {".a", ""},     {".lib", ""},    {".so", ""}};
  const auto known = languages.find(input.extension());
  const bool is_linked =
      known != languages.end() ? known->second.empty() : input.filename().string().find(".so.") != std::string::npos;
  if (is_linked) return "";
  if (!options.language.empty()) return options.language;
  if (known != languages.end()) return known->second;
  throw std::runtime_error("`" + input.string() +
                           "` is of no known kind; name its language with -x cu, -x c++ or -x c");
}

class Build {
 public:
  explicit Build(const Options& options)
      : options_(options),
        root_(fs::canonical("/proc/self/exe").parent_path().parent_path()),
        headers_(root_ / "include/polykern/cuda"),
        toolkit_(root_ / "lib/polykern/cuda"),
        host_compiler_(fs::is_directory(options.host_compiler) && options.host_compiler != Options().host_compiler
                           ? options.host_compiler + "/g++"
                           : options.host_compiler) {}
  Build(const Build&) = delete;
  Build& operator=(const Build&) = delete;

  ~Build() {
    std::error_code ignored;
    if (!scratch_.empty()) fs::remove_all(scratch_, ignored);
  }

  void perform() {
    if (options_.is_verbose) describe_toolkit();
    if (options_.inputs.empty()) throw std::runtime_error("there is no input file; see --help");
    for (const std::string& input : options_.inputs) {
      language_of(options_, input);
      if (!options_.is_dry_run && !fs::exists(input)) throw std::runtime_error("`" + input + "` does not exist");
      if (std::error_code absent; fs::equivalent(input, options_.output, absent))
        throw std::runtime_error("the output `" + options_.output + "` is also an input");
    }
    switch (options_.phase) {
      case Phase::compile:
      case Phase::host_source:
      case Phase::preprocess:
      case Phase::dependencies:
        return translate_each();
      case Phase::device_link:
        // Device code is linked when it first runs, and the host's linker checks its symbols.
        return execute({host_compiler_, "-x", "c", "-c", "/dev/null", "-o", output_or("a_dlink.o")});
      case Phase::archive:
        return archive();
      default:
        return link();
    }
  }

 private:
  // CMake reads these lines.
  void describe_toolkit() const {
    std::cerr << "#$ TOP=" << toolkit_.string() << "\n#$ INCLUDES=\"-I" << (toolkit_ / "include").string()
              << "\"\n#$ LIBRARIES=" << join_words({library_folder()})
              << "\n#$ portable device pass -arch compute_80\n";
  }

  std::string library_folder() const { return "-L" + (toolkit_ / "lib64").string(); }

  void execute(const Words& command) const {
    if (options_.is_verbose) std::cerr << "#$ " << join_words(command) << '\n';
    if (!options_.is_dry_run) run(command);
  }

  std::string output_or(const fs::path& usual) const {
    return options_.output.empty() ? (options_.output_folder / usual).string() : options_.output;
  }

  void translate_each() {
    if (options_.inputs.size() > 1 && !options_.output.empty())
      throw std::runtime_error("-o names one file, and there are several inputs; compile each by itself");
    for (const std::string& input : options_.inputs) {
      if (language_of(options_, input).empty()) throw std::runtime_error("`" + input + "` is not a source file");
      const fs::path object = fs::path(input).filename().replace_extension(".o");
      if (options_.phase == Phase::compile) {
        compile(input, "-c", output_or(object), output_or(object));
      } else if (options_.phase == Phase::host_source) {
        write_host_source(input, output_or(fs::path(input).filename() += ".cpp.ii"));
      } else {
        compile(input, "-E", options_.output.empty() ? "-" : options_.output, options_.output_folder / object);
      }
    }
  }

  // A file from which the host compiler alone makes the object. It holds that object's assembly.
  void write_host_source(const std::string& source, const std::string& output) {
    if (language_of(options_, source) != "cu") throw std::runtime_error("-cuda takes only CUDA files, not " + source);
    const fs::path assembly = object_folder() / fs::path(source).filename().replace_extension(".s");
    compile(source, "-S", assembly, output);
    if (options_.is_dry_run) return;
    std::ifstream lines(assembly);
    std::ofstream text(output);
    text << "__asm__(\n";
    for (std::string line; std::getline(lines, line);) text << std::quoted(line) << "\"\\n\"\n";
    text << "\".text\");\n";
    if (!text.flush()) throw std::system_error(errno, std::generic_category(), output);
  }

  Words objects() {
    Words result;
    for (const std::string& input : options_.inputs) {
      if (language_of(options_, input).empty()) {
        result.push_back(input);
        continue;
      }
      const std::string name = fs::path(input).stem().string() + "-" + std::to_string(result.size()) + ".o";
      result.push_back(object_folder() / name);
      compile(input, "-c", result.back(), output_or("a.out"));
    }
    return result;
  }

  fs::path object_folder() {
    if (options_.keeps_objects) return options_.keep_folder;
    if (scratch_.empty()) {
      std::string pattern = fs::temp_directory_path() / "polykern-nvcc-XXXXXX";
      if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
      scratch_ = pattern;
    }
    return scratch_;
  }

  void archive() {
    const std::string output = output_or("a.a");
    Words command = {options_.archiver, "qcs"};
    append(command, options_.archive);
    command.push_back(output);
    append(command, objects());
    if (!options_.is_dry_run) fs::remove(output);
    execute(command);
  }

  // The file that an option such as -lcublas names, where -L names a folder of NVIDIA's that has it.
  std::optional<std::string> nvidia_library(const std::string& option) const {
    const auto is_named = [&](const char* library) { return option.starts_with(library); };
    if (std::ranges::none_of(std::array{"-lcublas", "-lcufft", "-lcusolver"}, is_named)) return std::nullopt;
    for (const std::string& word : options_.linker) {
      if (!word.starts_with("-L") || fs::exists(fs::path(word.substr(2)) / "libpolykern_undeclared_calls.a")) continue;
      for (const char* ending : {".so", ".a"}) {
        fs::path file = fs::path(word.substr(2)) / ("lib" + option.substr(2) + ending);
        if (fs::exists(file)) return file;
      }
    }
    return std::nullopt;
  }

  void link() {
    const std::string output = output_or("a.out");
    // Our folder comes first, so that -lcudart is ours even beside a toolkit's -L.
    Words command = {host_compiler_, library_folder()};
    append(command, options_.host);
    append(command, options_.linker);
    append(command, {"-o", output, "-Wl,--start-group"});
    append(command, objects());
    for (const std::string& library : options_.libraries) command.push_back(nvidia_library(library).value_or(library));
    if (options_.links_runtime) command.emplace_back("-lcudart");
    append(command, {"-Wl,--end-group", "-lstdc++", "-lm", "-Xlinker", "-rpath", "-Xlinker", root_ / "lib"});
    execute(command);
    if (options_.phase != Phase::run) return;
    command = {fs::absolute(output)};
    append(command, options_.run);
    execute(command);
  }

  // `made` is what the dependencies are those of.
  void compile(const std::string& source, const char* step, const std::string& output, const fs::path& made) {
    const std::string language = language_of(options_, source);
    Words command = language == "cu" ? cuda_command(source, output) : host_command(language, output);
    append(command, options_.compiler);
    if (options_.has_stream_per_thread) command.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    if (!options_.dependency_kind.empty()) {
      command.push_back(options_.dependency_kind);
      const bool names_target = !options_.dependency_target.empty();
      append(command, {names_target ? "-MT" : "-MQ", names_target ? options_.dependency_target : made.string()});
      if (options_.has_phony_targets) command.emplace_back("-MP");
      if (!options_.dependency_file.empty()) {
        append(command, {"-MF", options_.dependency_file});
      } else {
        const bool is_all = options_.phase == Phase::dependencies;
        append(command, {"-MF", is_all ? fs::path(output) : fs::path(made).replace_extension(".d")});
      }
    }
    // The host compiler's assembler takes neither Clang's table of addresses nor a second list of source files.
    if (options_.phase == Phase::host_source) append(command, {"-fno-addrsig", "-g0"});
    append(command, {step, "-x", language == "cu" ? "cuda" : language, source});
    execute(command);
  }

  // A toolkit's folder goes last: its runtime's headers must not hide ours, and its libraries' are still found.
  Words include_options() const {
    Words words = {"-isystem", headers_};
    const auto add = [&](const Words& folders, const char* option) {
      for (const fs::path folder : folders) {
        append(words, {fs::exists(folder / "cuda_runtime_api.h") ? "-idirafter" : option, folder});
        // Of the two toolkits, only NVIDIA's has this file.
        if (fs::exists(folder / "cublasXt.h")) words.emplace_back("-DPOLYKERN_NVIDIA_LIBRARIES");
      }
    };
    add(options_.include_folders, "-I");
    add(options_.system_include_folders, "-isystem");
    // Thrust, CUB and libcu++, unless the project has its own.
    append(words, {"-isystem", toolkit_ / "include", "-idirafter", root_ / "include"});
    return words;
  }

  Words host_command(const std::string& language, const std::string& output) const {
    Words command = {host_compiler_};
    if (options_.phase != Phase::dependencies) append(command, {"-o", output});
    if (language == "c++" && !options_.standard.empty()) command.push_back("-std=" + options_.standard);
    append(command, options_.host);
    append(command, include_options());
    return command;
  }

  Words cuda_command(const fs::path& source, const std::string& output) {
    const char* chosen = std::getenv("POLYKERN_COMPILER");
    Words command = {chosen != nullptr && *chosen != 0 ? fs::path(chosen) : root_ / "libexec/polykern-compiler",
                     "--build-object", "--output=" + output};
    for (const unsigned number : options_.architectures.numbers)
      command.push_back("--cuda-arch=" + std::to_string(number));
    for (const unsigned number : options_.architectures.specific)
      command.push_back("--specific-arch=" + std::to_string(number));
    for (const std::string& target : options_.targets) command.push_back("--target=" + target);
    if (options_.is_relocatable) command.emplace_back("--relocatable");
    if (options_.has_fast_math) command.emplace_back("--fast-math");
    if (options_.debugs_device) command.emplace_back("--debug");
    if (!options_.fuses) command.emplace_back("--no-fma");
    if (options_.has_stream_per_thread) command.emplace_back("--stream-per-thread");
    append(command, {"--", "-I", "/polykern/program/include/polykern/cccl"});

    append(command, {"-D__CUDACC__", "-D__POLYKERN__", "-D__POLYKERN_NVCC__",
                     "-D__CUDACC_VER_MAJOR__=" + std::to_string(cuda_major),
                     "-D__CUDACC_VER_MINOR__=" + std::to_string(cuda_minor), "-D__CUDACC_VER_BUILD__=0"});
    if (options_.is_relocatable) command.emplace_back("-D__CUDACC_RDC__");
    if (options_.debugs_device) command.emplace_back("-D__CUDACC_DEBUG__");
    // CMake knows a compiler by this macro. Libraries take it for nvcc's own extensions, which Clang lacks.
    if (source.filename() == "CMakeCUDACompilerId.cu") command.emplace_back("-D__NVCC__");
    append(command, {"-std=gnu++17", "-fPIE"});
    if (!options_.standard.empty()) add_for_clang(command, "-std=" + options_.standard);
    for (const std::string& option : options_.host) add_for_clang(command, option);
    append(command, {"-isystem", headers_, "-isystem", "/polykern/program/include"});
    append(command, include_options());
    append(command, system_include_options());
    return command;
  }

  static void add_for_clang(Words& command, const std::string& option) {
    // The kernel language's headers need C++14 at least.
    const auto is_standard = [&](const char* year) { return option.starts_with("-std=") && option.ends_with(year); };
    if (std::ranges::any_of(std::array{"++98", "++03", "++0x", "++11"}, is_standard)) {
      command.push_back(option.substr(0, option.size() - 2) + "14");
    } else if (option == "-fopenmp") {
      // The version is that of libgomp, which runs the code.
      append(command, {"-fopenmp=libomp", "-U_OPENMP", "-D_OPENMP=201511"});
    } else if (option != "-v") {
      command.push_back(option);
    }
  }

  const Words& system_include_options() {
    if (!system_includes_.empty()) return system_includes_;
    Words command = {host_compiler_, "-x", "c++", "-E", "-v", "/dev/null", "-o", "/dev/null"};
    std::ranges::copy_if(options_.host, std::back_inserter(command), [](const std::string& option) {
      return option.starts_with("--sysroot=") || option.starts_with("-stdlib=");
    });
    for (const std::string& folder : support::header_folders(run_for_messages(command)))
      append(system_includes_, {"-isystem", folder});
    if (system_includes_.empty())
      throw std::runtime_error("`" + host_compiler_ + "` does not list its headers; name g++ with -ccbin");
    return system_includes_;
  }

  const Options& options_;
  fs::path root_;
  fs::path headers_;
  fs::path toolkit_;
  std::string host_compiler_;
  fs::path scratch_;
  Words system_includes_;
};

}  // namespace

void build(const Options& options) { Build(options).perform(); }

}  // namespace pk::nvcc
