// From source to a loaded kernel, and from a new process to its first result.
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

// A source that no cache has seen, at any level: its kernel has a new name.
struct Variant {
  explicit Variant(const std::string& file)
      : kernel(file + "_" + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count())),
        source("#define " + file + " " + kernel + "\n" + kernel_source(file + ".cu")) {}
  std::string kernel;
  std::string source;
};

std::string our_library() {
  Dl_info found{};
  dladdr(dlsym(RTLD_DEFAULT, "pk_version"), &found);
  return found.dli_fname;
}

// Runs start.cpp's program, and returns the seconds until it has done its job. Its exit does not count.
double time_process(std::vector<std::string> arguments, const std::string& cache = {}) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  arguments.insert(arguments.begin(), folder / "../libexec/polykern-bench-start");
  std::vector<char*> argument_list;
  for (std::string& argument : arguments) argument_list.push_back(argument.data());
  argument_list.push_back(nullptr);
  // The first setting of a name is the one that counts.
  std::string cache_setting = "POLYKERN_CACHE_DIR=" + cache;
  std::string driver_cache_setting = "CUDA_CACHE_PATH=" + cache + "/cuda";
  std::vector<char*> environment;
  if (!cache.empty()) environment = {cache_setting.data(), driver_cache_setting.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  environment.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  std::array<char, 4096> reply{};
  const double seconds = seconds_of([&] {
    posix_spawn(&child, argument_list[0], &actions, nullptr, argument_list.data(), environment.data());
    close(ends[1]);
    if (read(ends[0], reply.data(), reply.size() - 1) < 0) reply[0] = '\0';
  });
  close(ends[0]);
  posix_spawn_file_actions_destroy(&actions);
  if (child != 0) waitpid(child, nullptr, 0);
  if (reply.data() != std::string_view("done")) throw std::runtime_error(arguments[0] + " failed: " + reply.data());
  return seconds;
}

std::string empty_cache() {
  static int count = 0;
  return std::string(std::getenv("POLYKERN_CACHE_DIR")) + "/" + std::to_string(getpid()) + "-" +
         std::to_string(++count);
}

Outcome cold(Session& session, const std::string& file) {
  // On Vulkan the driver's share comes only with the first launch, so NVRTC would be no fair peer.
  return session.race(
      session.backend_is("cuda") ? std::vector{Peer::nvrtc} : std::vector<Peer>{},
      [&](Runtime& side) {
        return [&] {
          const Variant variant(file);
          return seconds_of([&] { side.compile(variant.source, variant.kernel); });
        };
      },
      3);
}

// Another process fills the disk cache, so that this one's memory cache stays cold.
Outcome warm(Session& session, const std::string& file) {
  std::vector<Variant> variants;
  std::vector<std::string> arguments{"run", our_library()};
  for (int index = 0; index < (session.quick() ? 1 : 7); ++index)
    arguments.push_back(variants.emplace_back(file).source);
  time_process(arguments);
  std::vector<double> samples;
  for (const Variant& variant : variants) {
    samples.push_back(seconds_of([&] { session.ours().compile(variant.source, variant.kernel); }));
  }
  return {.figures = {{session.ours().name(), median(samples) * 1e6}}};
}

Outcome load_library(Session& session) {
  return session.race({{session.ours().name(), [] { return time_process({"load", our_library()}); }}});
}

Outcome compile_everything(Session& session) {
  std::vector<std::string> arguments{"run", our_library()};
  for (const std::string& file : kernel_files()) {
    if (file.ends_with(".cu") && (!session.quick() || file == "saxpy.cu")) arguments.push_back(kernel_source(file));
  }
  return {.figures = {{session.ours().name(), time_process(arguments, empty_cache()) * 1e6}}};
}

Outcome first_result_cold(Session& session) {
  const auto sample = [] { return time_process({"run", our_library()}, empty_cache()); };
  return session.race({{session.ours().name(), sample}}, 1);
}

Outcome first_result_warm(Session& session) {
  return session.race({Peer::cuda_driver, Peer::vulkan_driver}, [&](Runtime& side) {
    const std::vector<std::string> arguments =
        &side == &session.ours() ? std::vector<std::string>{"run", our_library()}
                                 : std::vector<std::string>{session.device().backend, session.device().name};
    return [arguments] { return time_process(arguments); };
  });
}

}  // namespace

void add_compile_rows(std::vector<Row>& rows) {
  for (const std::string file : {"saxpy", "reduction", "black_scholes", "volumerhs"}) {
    rows.push_back({"compile/cold/" + file, [file](Session& session) { return cold(session, file); }});
  }
  rows.push_back({"compile/warm/reduction", [](Session& session) { return warm(session, "reduction"); }});
  rows.push_back({"latency/import", load_library});
  rows.push_back({"latency/precompile", compile_everything});
  rows.push_back({"latency/ttfp/cold", first_result_cold});
  rows.push_back({"latency/ttfp/warm", first_result_warm});
}

}  // namespace pk::bench
