// The entry point of every test program. It takes doctest's options, and --large, which adds the
// suite "large": the tests that need gigabytes or minutes.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string_view>

#include "support/harness.hpp"

namespace {

std::optional<doctest::TestRunStats> totals;

struct Listener final : doctest::IReporter {
  explicit Listener(const doctest::ContextOptions&) {}

  void test_run_end(const doctest::TestRunStats& stats) override { totals = stats; }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
};

REGISTER_LISTENER("polykern", 1, Listener);

bool asks_for_large(std::string_view argument) { return argument == "--large" || argument.ends_with("=large"); }

}  // namespace

int main(int argc, char** argv) {
  doctest::Context context(argc, argv);
  if (std::none_of(argv + 1, argv + argc, asks_for_large)) context.addFilter("test-suite-exclude", "large");
  const int status = context.run();
  if (!totals) return status;

  if (pk::test::device_is_open()) {
    const pk_device_info& info = pk::test::device_info();
    std::printf("Device: %s:%u, %s (%s)\n", info.backend, info.index, info.name, info.driver);
  }
  const unsigned failed = totals->numTestCasesFailed;
  std::printf("%u passed, %u failed\n", totals->numTestCasesPassingFilters - failed, failed);
  return status;
}
