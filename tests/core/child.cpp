#include "child.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

namespace pk::test {

bool is_child() { return std::getenv("POLYKERN_TEST_CHILD") != nullptr; }

ProcessResult run_child(Settings settings, const std::string& directory) {
  std::string name = doctest::getContextOptions()->currentTest->m_name;
  // In a filter, a comma separates names.
  std::ranges::replace(name, ',', '?');
  settings.insert(settings.begin(), "POLYKERN_TEST_CHILD=1");
  settings.insert(settings.end(), {std::filesystem::read_symlink("/proc/self/exe"), "--test-case=" + name});
  return run_process(settings, directory);
}

bool passed_in_child(const Settings& settings) {
  if (is_child()) return false;
  const ProcessResult result = run_child(settings);
  CHECK_MESSAGE((result.status == 0 && contains(result.output, "1 passed, 0 failed")), result.output, result.errors);
  return true;
}

bool holds_after_fork(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(body() ? 0 : 1);
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

bool passed_with_plugins(const std::vector<std::pair<std::string, std::string>>& disguises, Settings settings) {
  if (is_child()) return false;
  const ScratchDirectory folder;
  for (const std::string name : {"cuda", "hip", "level_zero", "vulkan"})
    folder.write("libpolykern_" + name + ".so", "");
  for (const auto& [name, disguise] : disguises) {
    const std::string plugin = read_file(disguise == "foreign" ? LIBRARY : TEST_PLUGIN);
    folder.write("libpolykern_" + name + ".so", disguise == "cut" ? plugin.substr(0, plugin.size() / 4) : plugin);
    settings.push_back("DISGUISE_" + name + "=" + disguise);
  }
  settings.insert(settings.begin(), {"POLYKERN_PLUGIN_PATH=:/nowhere:" + folder.path(),
                                     "PLUGIN_FOLDER=" + folder.path(), "POLYKERN_BACKEND=" + disguises.at(0).first});
  return passed_in_child(settings);
}

DisguisedState* state_of(const std::string& name) {
  const std::string path = std::getenv("PLUGIN_FOLDER") + ("/libpolykern_" + name + ".so");
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  return plugin != nullptr ? static_cast<DisguisedState*>(dlsym(plugin, "disguised_state")) : nullptr;
}

Owned<pk_device> open_device(const char* selector) {
  pk_device opened = nullptr;
  ok(pk_device_open(selector, &opened));
  return {opened, pk_device_release};
}

// The library takes an empty variable for one that is not set.
Setting::Setting(const char* name, const std::string& value) : name_(name) {
  if (const char* previous = std::getenv(name)) previous_ = previous;
  setenv(name, value.c_str(), 1);
}

Setting::~Setting() { setenv(name_, previous_.c_str(), 1); }

Gate::Gate()
    : module_(R"(
  __global__ void writing(volatile unsigned* flag, unsigned*) { while (*flag == 0) {} }
  __global__ void reading(volatile unsigned* flag, const unsigned*) { while (*flag == 0) {} })") {}

Gate::~Gate() {
  open();
  pk_device_wait(device());
}

void Gate::close(pk_queue on, pk_buffer held, bool reads) {
  runtime::enqueue(on, module_.kernel(reads ? "reading" : "writing").get(), {1, 1},
                   pk_arg_address(reinterpret_cast<uintptr_t>(&flag_)), held);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string::npos; }

}  // namespace pk::test
