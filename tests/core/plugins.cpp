// Loading plugins, choosing a device, and what the library exports.
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;

std::map<std::string, pk_backend_info> list_backends() {
  std::map<std::string, pk_backend_info> found;
  uint32_t count = 0;
  ok(pk_backend_get_count(&count));
  pk_backend_info info{.struct_size = sizeof info};
  for (uint32_t index = 0; index < count; ++index) {
    ok(pk_backend_get_info(index, &info));
    found[info.name] = info;
  }
  fails(pk_backend_get_info(count, &info), PK_ERROR_OUT_OF_RANGE);
  return found;
}

void check_runs(pk_device on) {
  const auto own = make_queue(0, on);
  const auto buffer = make_buffer(4, PK_MEMORY_DEVICE, on);
  const uint32_t value = 5;
  ok(pk_buffer_write(own.get(), buffer.get(), 0, &value, sizeof value));
  CHECK(read_word(own.get(), buffer.get()) == value);
}

}  // namespace

TEST_CASE("a plugin that can't run is reported with its reason, and harms no other") {
  if (passed_with_plugins({{"driverless", "no-driver"},
                           {"future", "next-version"},
                           {"cut", "cut"},
                           {"foreign", "foreign"},
                           {"stub", "too-short"},
                           {"gap", "gap"},
                           {"proud", "refusing"}})) {
    return;
  }
  const auto backends = list_backends();
  for (const auto& [name, reason] : std::map<const char*, const char*>{{"driverless", "libdriver.so"},
                                                                       {"future", "version 2"},
                                                                       {"cut", "cut short"},
                                                                       {"foreign", "pk_plugin_get"},
                                                                       {"stub", "required entry"},
                                                                       {"gap", "required entry"},
                                                                       {"proud", "refuses"},
                                                                       {"hip", "not an ELF file"}}) {
    const pk_backend_info& info = backends.at(name);
    REQUIRE(info.problem != nullptr);
    CHECK_MESSAGE(contains(info.problem, reason), std::string(info.problem));
    CHECK((info.remedy != nullptr && info.device_count == 0));
  }
  pk_device unopened = nullptr;
  fails(pk_device_open(nullptr, &unopened), PK_ERROR_UNAVAILABLE,
        {"driverless: libdriver.so was not found; install the driver"});
  CHECK(backends.at("cpu").problem == nullptr);
  check_runs(open_device("driverless,cut,cpu").get());
  CHECK(state_of("driverless")->starts == 1);
}

TEST_CASE("plugins with shorter and longer tables work") {
  if (passed_with_plugins({{"old", "shorter"}, {"New-Thing", "longer"}})) return;
  check_runs(open_device("old").get());
  check_runs(open_device("new-thing").get());
}

TEST_CASE("a moved library finds its plugins and compiler beside it, never in the working directory") {
  if (is_child()) {
    const auto backends = list_backends();
    CHECK(contains(backends.at("cuda").problem, "libpolykern_cuda.so is not in"));
    CHECK(!backends.contains("stray"));
    return fails(try_compile(""), PK_ERROR_UNAVAILABLE, {"new home/libexec/polykern-compiler", "bundle"});
  }
  const ScratchDirectory folder;
  folder.write("new home/lib/libpolykern.so.0", read_file(LIBRARY));
  folder.write("new home/lib/polykern/libpolykern_cpu.so", read_file(BUILD_DIR "/lib/polykern/libpolykern_cpu.so"));
  folder.write("libpolykern_stray.so", read_file(TEST_PLUGIN));
  const ProcessResult result =
      run_child({"LD_LIBRARY_PATH=new home/lib", "POLYKERN_PLUGIN_PATH=:", "POLYKERN_COMPILER="}, folder.path());
  CHECK_MESSAGE(result.status == 0, result.output);
}

TEST_CASE("the default device is the first discrete GPU, and later backends are not started") {
  if (passed_with_plugins({{"cuda", "integrated"}, {"hip", ""}, {"vulkan", ""}}, {"POLYKERN_BACKEND="})) return;
  CHECK(backend_is("hip"));
  CHECK(state_of("vulkan") == nullptr);
}

TEST_CASE("an integrated GPU is preferred to the CPU") {
  if (passed_with_plugins({{"vulkan", "integrated"}}, {"POLYKERN_BACKEND="})) return;
  CHECK(backend_is("vulkan"));
}

TEST_CASE("a software device is never preferred to the CPU") {
  if (passed_with_plugins({{"vulkan", "software"}}, {"POLYKERN_BACKEND="})) return;
  CHECK(backend_is("cpu"));
  check_runs(open_device("vulkan").get());
}

TEST_CASE("a backend that is not chosen is not even loaded") {
  if (passed_with_plugins({{"cuda", ""}}, {"POLYKERN_BACKEND=CPU"})) return;
  CHECK(backend_is("cpu"));
  CHECK(state_of("cuda") == nullptr);
}

TEST_CASE("the library exports just the headers' functions, each with a version") {
  std::set<std::string> declared;
  for (const auto& header : std::filesystem::directory_iterator(HEADERS)) {
    std::istringstream lines(read_file(header.path()));
    for (std::string line; std::getline(lines, line);) {
      const size_t end = line.find('(');
      const size_t start = line.rfind(' ', end) + 1;
      if (line.starts_with("PK_API ")) declared.insert(line.substr(start, end - start));
    }
  }
  std::set<std::string> exported;
  std::istringstream symbols(run_process({"nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY}).output);
  for (std::string symbol; std::getline(symbols, symbol);) {
    if (symbol.starts_with("POLYKERN_")) continue;
    CHECK_MESSAGE(contains(symbol, "@@POLYKERN_"), symbol);
    CHECK_MESSAGE(declared.contains(symbol.substr(0, symbol.find('@'))), symbol);
    exported.insert(symbol);
  }
  CHECK(exported.size() == declared.size());
  CHECK(declared.contains("pk_launch"));
}

TEST_CASE("the library needs only the system's C and C++ libraries") {
  std::istringstream lines(run_process({"readelf", "--dynamic", LIBRARY}).output);
  const std::set<std::string> allowed = {"libc", "libm", "libstdc++", "libgcc_s", "ld-linux-x86-64"};
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!contains(line, "(NEEDED)")) continue;
    const size_t start = line.find('[') + 1;
    CHECK_MESSAGE(allowed.contains(line.substr(start, line.find('.', start) - start)), line);
    ++count;
  }
  CHECK(count > 0);
}

}  // namespace pk::test
