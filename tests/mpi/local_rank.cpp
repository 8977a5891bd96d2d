// The selector `local`, with many_gpus.c as the cuda plugin. Its discrete GPUs are 1, 3 and 4.
#include <cstdlib>

#include "support/harness.hpp"

namespace pk::test {
namespace {

// From the innermost launcher to the outermost.
constexpr std::array variables = {
    "LOCAL_RANK",      "OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",          "FLUX_TASK_LOCAL_ID",        "SLURM_LOCALID"};

struct NoLauncher {
  NoLauncher() {
    for (const char* variable : variables) unsetenv(variable);
    unsetenv("POLYKERN_BACKEND");
  }
};

std::string chosen(const char* selector) {
  pk_device opened = nullptr;
  ok(pk_device_open(selector, &opened));
  pk_device_info info{.struct_size = sizeof info};
  ok(pk_device_get_info(opened, &info));
  ok(pk_device_release(opened));
  return info.backend + (":" + std::to_string(info.index));
}

void refused(const char* selector, pk_code code, std::initializer_list<std::string_view> parts) {
  pk_device unopened = nullptr;
  fails(pk_device_open(selector, &unopened), code, parts);
}

}  // namespace

// It comes first, since a device that has opened stays open.
TEST_CASE_FIXTURE(NoLauncher, "a rank whose GPU fails gets an error, not another device") {
  setenv("BROKEN_GPU", "3", 1);
  setenv("MPI_LOCALRANKID", "1", 1);
  refused("local", PK_ERROR_UNAVAILABLE, {"the card is busy"});
  refused("cuda:local", PK_ERROR_UNAVAILABLE, {"the card is busy"});
  CHECK(chosen("cuda:local,cpu") == "cpu:0");
  unsetenv("BROKEN_GPU");
}

TEST_CASE_FIXTURE(NoLauncher, "ranks take the best kind of device in turn") {
  const std::array<std::string, 5> expected = {"cuda:1", "cuda:3", "cuda:4", "cuda:1", "cuda:3"};
  for (size_t rank = 0; rank < expected.size(); ++rank) {
    setenv("SLURM_LOCALID", std::to_string(rank).c_str(), 1);
    for (const char* selector : {"local", "cuda:local", " CUDA:Local ", "absent:local,LOCAL"}) {
      CHECK(chosen(selector) == expected.at(rank));
    }
    CHECK(chosen("cpu:local") == "cpu:0");
  }
}

TEST_CASE_FIXTURE(NoLauncher, "only `local` heeds the rank, also from POLYKERN_BACKEND") {
  setenv("OMPI_COMM_WORLD_LOCAL_RANK", "2", 1);
  CHECK(chosen(nullptr) == "cuda:1");
  CHECK(chosen("cuda") == "cuda:1");
  CHECK(chosen("cuda:2") == "cuda:2");
  setenv("POLYKERN_BACKEND", "local", 1);
  CHECK(chosen(nullptr) == "cuda:4");
}

TEST_CASE_FIXTURE(NoLauncher, "each launcher's rank counts, and an inner one's before an outer one's") {
  CHECK(chosen("local") == "cuda:1");
  for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable) {
    setenv(*variable, "2", 1);
    CHECK_MESSAGE(chosen("local") == "cuda:4", std::string(*variable));
    setenv(*variable, "1", 1);
  }
  setenv(variables[0], "", 1);
  CHECK(chosen("local") == "cuda:3");
}

TEST_CASE_FIXTURE(NoLauncher, "a rank that is no number, and a malformed selector, are refused") {
  for (const char* selector : {":local", "cuda:local:1", "cuda:1:local", "cuda:locals", "local,"}) {
    refused(selector, PK_ERROR_INVALID_ARGUMENT, {"malformed"});
  }
  for (const char* rank : {"-1", "one", "1.5", "4294967296"}) {
    setenv("LOCAL_RANK", rank, 1);
    refused("local", PK_ERROR_INVALID_ARGUMENT, {"LOCAL_RANK", rank});
  }
  CHECK(chosen("cuda") == "cuda:1");
}

}  // namespace pk::test
