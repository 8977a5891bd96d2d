#include "compat/nvcc/options.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>
#include <stdexcept>

namespace pk::nvcc {
namespace {

using Action = std::function<void(Options&, const std::string& value)>;

enum Takes : uint8_t { nothing, value, list };

struct Option {
  std::string_view long_name;   // after "--"
  std::string_view short_name;  // after "-"; a value may follow one of a single letter directly
  Takes takes;
  Action action;
};

void require_one_of(const std::string& given, const Words& choices) {
  if (std::ranges::count(choices, given) == 0)
    throw std::runtime_error("`" + given + "` is not one of " + join_words(choices));
}

template <class Member>
Action set(Member Options::* member, const std::type_identity_t<Member>& fixed) {
  return [=](Options& options, const std::string&) { options.*member = fixed; };
}

Action store(std::string Options::* member, const Words& choices = {}) {
  return [=](Options& options, const std::string& given) {
    if (!choices.empty()) require_one_of(given, choices);
    options.*member = given;
  };
}

Action store(bool Options::* member, const Words& yes = {"true"}, const Words& no = {"false"}) {
  return [=](Options& options, const std::string& given) {
    Words choices = yes;
    append(choices, no);
    require_one_of(given, choices);
    options.*member = std::ranges::count(yes, given) != 0;
  };
}

Action add(Words Options::* member, const std::string& prefix = "") {
  return [=](Options& options, const std::string& given) { (options.*member).push_back(prefix + given); };
}

// nvcc hands such a value to a shell.
Action pass_on(Words Options::* member, const std::string& each_after = "") {
  return [=](Options& options, const std::string& given) {
    for (const std::string& item : given.starts_with("-Wl,") ? Words{given} : split_list(given)) {
      for (const std::string& word : split_words(item)) {
        if (!each_after.empty()) (options.*member).push_back(each_after);
        (options.*member).push_back(word);
      }
    }
  };
}

Action phase(Phase chosen) {
  return [=](Options& options, const std::string&) {
    const auto is_query = [](Phase each) { return each == Phase::version || each == Phase::help; };
    if (is_query(options.phase)) return;
    // Makefiles add -M to the options that they compile with.
    if (options.phase == Phase::dependencies && chosen == Phase::compile) return;
    const bool overrides = is_query(chosen) || (options.phase == Phase::compile && chosen == Phase::dependencies);
    if (options.phase != Phase::link && options.phase != chosen && !overrides)
      throw std::runtime_error("an earlier option asks for another kind of output; give only one");
    options.phase = chosen;
  };
}

Action both(const Action& first, const Action& second) {
  return [=](Options& options, const std::string& given) {
    first(options, given);
    second(options, given);
  };
}

Action architectures(Architectures (*read)(const std::string&)) {
  return [=](Options& options, const std::string& given) {
    Architectures named = read(given);
    options.architectures.numbers.merge(named.numbers);
    options.architectures.specific.merge(named.specific);
  };
}

Action refuse(const std::string& reason) {
  return [=](Options&, const std::string&) { throw std::runtime_error(reason); };
}

void ignore(Options& /*options*/, const std::string& /*value*/) {}

void make_warnings_errors(Options& options, const std::string& kind) {
  require_one_of(kind, {"all-warnings", "cross-execution-space-call", "default-stream-launch",
                        "deprecated-declarations", "ext-lambda-captures-this", "missing-launch-bounds", "reorder"});
  if (kind == "all-warnings") options.compiler.emplace_back("-Werror");
  if (kind == "reorder" || kind == "deprecated-declarations") options.compiler.push_back("-Werror=" + kind);
}

std::vector<Option> make_table() {
  using O = Options;
  const Action no_nvidia_code = refuse("it asks for NVIDIA's own code; `polykern compile` writes PTX");
  const auto dependencies = [](const char* kind) { return set(&O::dependency_kind, kind); };
  return {
      {"compile", "c", nothing, phase(Phase::compile)},
      {"device-c", "dc", nothing, both(phase(Phase::compile), set(&O::is_relocatable, true))},
      {"device-w", "dw", nothing, both(phase(Phase::compile), set(&O::is_relocatable, false))},
      {"device-link", "dlink", nothing, phase(Phase::device_link)},
      {"link", "link", nothing, phase(Phase::link)},
      {"lib", "lib", nothing, phase(Phase::archive)},
      {"run", "run", nothing, phase(Phase::run)},
      {"cuda", "cuda", nothing, phase(Phase::host_source)},
      {"preprocess", "E", nothing, phase(Phase::preprocess)},
      {"version", "V", nothing, phase(Phase::version)},
      {"help", "h", nothing, phase(Phase::help)},
      {"generate-dependencies", "M", nothing, both(phase(Phase::dependencies), dependencies("-M"))},
      {"generate-nonsystem-dependencies", "MM", nothing, both(phase(Phase::dependencies), dependencies("-MM"))},
      {"generate-dependencies-with-compile", "MD", nothing, dependencies("-MD")},
      {"generate-nonsystem-dependencies-with-compile", "MMD", nothing, dependencies("-MMD")},
      {"dependency-output", "MF", value, store(&O::dependency_file)},
      {"dependency-target-name", "MT", value, store(&O::dependency_target)},
      {"generate-dependency-targets", "MP", nothing, set(&O::has_phony_targets, true)},

      {"output-file", "o", value, store(&O::output)},
      {"output-directory", "odir", value, store(&O::output_folder)},
      {"x", "x", value, store(&O::language, {"c", "c++", "cu"})},
      {"std", "std", value, store(&O::standard, {"c++03", "c++11", "c++14", "c++17", "c++20"})},
      {"compiler-bindir", "ccbin", value, store(&O::host_compiler)},
      {"archiver-binary", "arbin", value, store(&O::archiver)},
      {"include-path", "I", list, add(&O::include_folders)},
      {"system-include", "isystem", list, add(&O::system_include_folders)},
      {"pre-include", "include", list,
       both([](O& o, auto&) { o.compiler.emplace_back("-include"); }, add(&O::compiler))},
      {"define-macro", "D", list, add(&O::compiler, "-D")},
      {"undefine-macro", "U", list, add(&O::compiler, "-U")},
      {"optimize", "O", value, add(&O::compiler, "-O")},
      {"debug", "g", nothing, add(&O::compiler, "-g")},
      {"profile", "pg", nothing, add(&O::host, "-pg")},
      {"disable-warnings", "w", nothing, add(&O::compiler, "-w")},
      {"Wreorder", "Wreorder", nothing, add(&O::compiler, "-Wreorder")},
      {"Wno-deprecated-declarations", "Wno-deprecated-declarations", nothing,
       add(&O::compiler, "-Wno-deprecated-declarations")},
      {"Werror", "Werror", list, make_warnings_errors},
      {"no-exceptions", "noeh", nothing, add(&O::compiler, "-fno-exceptions")},
      {"ftemplate-depth", "ftemplate-depth", value, add(&O::compiler, "-ftemplate-depth=")},
      {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", value,
       add(&O::compiler, "-ftemplate-backtrace-limit=")},
      {"machine", "m", value, [](O&, const std::string& bits) { require_one_of(bits, {"64"}); }},
      {"m64", "m64", nothing, ignore},
      {"compiler-options", "Xcompiler", value, pass_on(&O::host)},
      {"linker-options", "Xlinker", value, pass_on(&O::linker, "-Xlinker")},
      {"archive-options", "Xarchive", value, pass_on(&O::archive)},
      {"run-args", "run-args", value, pass_on(&O::run)},
      {"library", "l", list, add(&O::libraries, "-l")},
      {"library-path", "L", list, add(&O::linker, "-L")},
      {"shared", "shared", nothing, add(&O::linker, "-shared")},
      {"cudart", "cudart", value, store(&O::links_runtime, {"shared", "static"}, {"none"})},

      {"gpu-architecture", "arch", value, architectures(read_architecture)},
      {"generate-code", "gencode", value, architectures(read_generated_code)},
      {"target", "target", value, add(&O::targets)},
      {"relocatable-device-code", "rdc", value, store(&O::is_relocatable)},
      {"use_fast_math", "use_fast_math", nothing, set(&O::has_fast_math, true)},
      {"ftz", "ftz", value, store(&O::flushes_denormals)},
      {"fmad", "fmad", value, store(&O::fuses)},
      {"device-debug", "G", nothing, set(&O::debugs_device, true)},
      {"default-stream", "default-stream", value, store(&O::has_stream_per_thread, {"per-thread"}, {"legacy", "null"})},

      {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", nothing,
       set(&O::forwards_unknown, true)},
      {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", nothing, set(&O::forwards_unknown, true)},
      {"forward-unknown-opts", "forward-unknown-opts", nothing, set(&O::forwards_unknown, true)},
      {"keep", "keep", nothing, set(&O::keeps_objects, true)},
      {"save-temps", "save-temps", nothing, set(&O::keeps_objects, true)},
      {"keep-dir", "keep-dir", value, store(&O::keep_folder)},
      {"verbose", "v", nothing, set(&O::is_verbose, true)},
      {"dryrun", "dryrun", nothing, both(set(&O::is_verbose, true), set(&O::is_dry_run, true))},

      // The language always has these.
      {"extended-lambda", "extended-lambda", nothing, ignore},
      {"expt-extended-lambda", "expt-extended-lambda", nothing, ignore},
      {"expt-relaxed-constexpr", "expt-relaxed-constexpr", nothing, ignore},

      // These only tune NVIDIA's code, its tools or its messages.
      {"gpu-code", "code", value, ignore},
      {"ptxas-options", "Xptxas", value, ignore},
      {"nvlink-options", "Xnvlink", value, ignore},
      {"fatbin-options", "Xfatbin", value, ignore},
      {"cudafe-options", "Xcudafe", value, ignore},
      {"maxrregcount", "maxrregcount", value, ignore},
      {"prec-div", "prec-div", value, ignore},
      {"prec-sqrt", "prec-sqrt", value, ignore},
      {"restrict", "restrict", nothing, ignore},
      {"generate-line-info", "lineinfo", nothing, ignore},
      {"source-in-ptx", "src-in-ptx", nothing, ignore},
      {"resource-usage", "res-usage", nothing, ignore},
      {"optimization-info", "opt-info", value, ignore},
      {"Ofast-compile", "Ofc", value, ignore},
      {"dopt", "dopt", value, ignore},
      {"dlink-time-opt", "dlto", nothing, ignore},
      {"lto", "lto", nothing, ignore},
      {"gen-opt-lto", "gen-opt-lto", nothing, ignore},
      {"extra-device-vectorization", "extra-device-vectorization", nothing, ignore},
      {"extensible-whole-program", "ewp", nothing, ignore},
      {"jump-table-density", "jtd", value, ignore},
      {"keep-device-functions", "keep-device-functions", nothing, ignore},
      {"static-global-template-stub", "static-global-template-stub", value, ignore},
      {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", value, ignore},
      {"no-compress", "no-compress", nothing, ignore},
      {"compress-mode", "compress-mode", value, ignore},
      {"no-device-link", "nodlink", nothing, ignore},
      {"cudadevrt", "cudadevrt", value, ignore},
      {"threads", "t", value, ignore},
      {"split-compile", "split-compile", value, ignore},
      {"split-compile-extended", "split-compile-extended", value, ignore},
      {"jobserver", "jobserver", nothing, ignore},
      {"frandom-seed", "frandom-seed", value, ignore},
      {"objdir-as-tempdir", "objtemp", nothing, ignore},
      {"allow-unsupported-compiler", "allow-unsupported-compiler", nothing, ignore},
      {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", nothing, ignore},
      {"Wdefault-stream-launch", "Wdefault-stream-launch", nothing, ignore},
      {"Wmissing-launch-bounds", "Wmissing-launch-bounds", nothing, ignore},
      {"Wext-lambda-captures-this", "Wext-lambda-captures-this", nothing, ignore},
      {"display-error-number", "err-no", nothing, ignore},
      {"no-display-error-number", "no-err-no", nothing, ignore},
      {"brief-diagnostics", "brief-diag", value, ignore},
      {"diag-error", "diag-error", value, ignore},
      {"diag-suppress", "diag-suppress", value, ignore},
      {"diag-warn", "diag-warn", value, ignore},

      {"cubin", "cubin", nothing, no_nvidia_code},
      {"fatbin", "fatbin", nothing, no_nvidia_code},
      {"ptx", "ptx", nothing, no_nvidia_code},
      {"optix-ir", "optix-ir", nothing, no_nvidia_code},
      {"ltoir", "ltoir", nothing, no_nvidia_code},
      {"entries", "e", value, refuse("every kernel of a source is kept")},
      {"sanitize", "sanitize", value, refuse("run the program on the CPU with POLYKERN_DEBUG=1 instead")},
      {"device-stack-protector", "device-stack-protector", value,
       [](O&, const std::string& given) { require_one_of(given, {"false"}); }},
      {"relocatable-link", "r", nothing, refuse("link the objects with `ld -r` instead")},
      {"clean-targets", "clean", nothing, refuse("remove the files yourself")},
      {"options-file", "optf", list, nullptr},
  };
}

struct Match {
  const Option* option = nullptr;
  bool has_value = false;
  std::string value;
};

Match find_option(const std::vector<Option>& table, std::string_view word) {
  const bool is_long = word.starts_with("--");
  word.remove_prefix(is_long ? 2 : 1);
  const std::string_view name = word.substr(0, word.find('='));
  const auto named = std::ranges::find(table, name, is_long ? &Option::long_name : &Option::short_name);
  if (named != table.end() && (named->takes != nothing || name == word)) {
    if (name != word) return {&*named, true, std::string(word.substr(name.size() + 1))};
    return {&*named};
  }
  const auto letter = std::ranges::find(table, word.substr(0, 1), &Option::short_name);
  // Many of the host compiler's options start with one of the other letters.
  if (is_long || letter == table.end() || std::string_view("DILOUlot").find(word.front()) == std::string_view::npos ||
      (word.front() == 't' && word.find_first_not_of("0123456789", 1) != std::string_view::npos))
    return {};
  return {&*letter, true, std::string(word.substr(1))};
}

Words read_options_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("`" + path + "` can't be read: " + std::strerror(errno));
  std::string text(std::istreambuf_iterator<char>(file), {});
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return split_words(text);
}

void read_words(const std::vector<Option>& table, const Words& words, unsigned depth, Options& options,
                Words& unknown) {
  constexpr unsigned deepest = 32;
  if (depth > deepest) throw std::runtime_error("the options files include each other");
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (word.empty()) continue;
    if (!word.starts_with('-')) {
      options.inputs.push_back(word);
      continue;
    }
    Match match = find_option(table, word);
    if (match.option == nullptr) {
      unknown.push_back(word);
      continue;
    }
    if (match.option->takes != nothing && !match.has_value) {
      if (++index == words.size()) throw std::runtime_error(word + " needs a value");
      match.value = words[index];
    }
    for (const std::string& item : match.option->takes == list ? split_list(match.value) : Words{match.value}) {
      if (!match.option->action) {
        read_words(table, read_options_file(item), depth + 1, options, unknown);
        continue;
      }
      try {
        match.option->action(options, item);
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(word + " can't be honoured: " + error.what());
      }
    }
  }
}

}  // namespace

Options read_options(const Words& arguments) {
  Options options;
  Words unknown;
  read_words(make_table(), arguments, 0, options, unknown);
  if (!unknown.empty() && !options.forwards_unknown) {
    throw std::runtime_error("the option " + unknown.front() +
                             " is unknown; pass one for the host compiler with -Xcompiler");
  }
  append(options.host, unknown);
  if (options.flushes_denormals && !options.has_fast_math)
    throw std::runtime_error("-ftz=true can't be honoured: kernels keep denormal numbers; leave it out");
  if (options.is_relocatable && !options.targets.empty())
    throw std::runtime_error("--target can't be honoured with -rdc: such code is linked when the program runs");
  return options;
}

}  // namespace pk::nvcc
