#include <nlohmann/json.hpp>
#include <set>

#include "cli/command.hpp"
#include "support/harness.hpp"

namespace pk::test {
namespace {

TEST_CASE_FIXTURE(Command, "devices --json has each backend, with a device or with a reason") {
  const auto survey = nlohmann::json::parse(output_of({"devices", "--json"}));
  CHECK(survey["default"] == "cpu:0");
  std::set<std::string> backends;
  for (const auto& device : survey["devices"]) {
    backends.insert(device["backend"]);
    if (device["backend"] == "cuda") CHECK(device["matrix_shapes"][0]["input_type"] == "float16");
    if (device["selector"] != "cpu:0") continue;
    CHECK(device["matrix_shapes"] == nlohmann::json::array());
    CHECK(device["name"] == device_info().name);
    CHECK(device["max_block"][2] == device_info().max_block[2]);
  }
  for (const auto& problem : survey["unavailable"]) {
    backends.insert(problem["backend"]);
    CHECK(problem["reason"] != "");
    CHECK(problem["remedy"].is_string());
  }
  CHECK(backends == std::set<std::string>{"cpu", "cuda", "hip", "level_zero", "vulkan"});
}

TEST_CASE_FIXTURE(Command, "devices marks the default, or says why there is none") {
  check_holds(output_of({"devices"}), {"cpu:0", device_info().name, "(default)", "cuda", "level_zero"});
  environment = {"POLYKERN_BACKEND=abacus"};
  check_holds(output_of({"devices"}), {"cpu:0", "No default device", "abacus"});
  refuses(run_words("saxpy.cu", "saxpy", {"1", "[]", "[]", "0"}), {"abacus"});
}

TEST_CASE_FIXTURE(Command, "cache shows the entries, and clears them and nothing else") {
  const std::string path = folder.path() + "/my \"cache\"";
  environment = {"POLYKERN_CACHE_DIR=" + path};
  const auto shown = [&](const char* action) { return nlohmann::json::parse(output_of({"cache", action, "--json"})); };
  CHECK(shown("show")["path"] == path);
  CHECK(shown("show")["entry_count"] == 0);
  output_of(run_words("saxpy.cu", "saxpy", {"1", "[]", "[]", "0"}));
  folder.write("my \"cache\"/notes.txt", "mine");
  CHECK(shown("show")["size"] > 0);
  check_holds(output_of({"cache"}), {path.c_str(), "entries  1\n", "1024 MiB"});
  refuses({"cache", "empty"}, {"empty", "clear"});
  CHECK(shown("clear")["entry_count"] == 0);
  CHECK(folder.read("my \"cache\"/notes.txt") == "mine");
}

TEST_CASE_FIXTURE(Command, "the help explains each subcommand") {
  check_holds(output_of({"--help"}), {"devices", "run", "compare", "compile", "cache", "POLYKERN_BACKEND"});
  check_holds(output_of({"run", "--help"}), {"--grid", "--save", "zeros:N", "Examples"});
  check_holds(output_of({"compile", "--help"}), {"--target", "--emit", "cuda:sm_90"});
  CHECK(output_of({"--version"}) == std::string("polykern ") + pk_version() + "\n");
  refuses({}, {"Usage"});
  refuses({"walk"}, {"walk"});
}

}  // namespace
}  // namespace pk::test
