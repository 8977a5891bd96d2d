#include <CLI/CLI.hpp>
#include <cstdio>

#include "report.hpp"
#include "rows/rows.hpp"
#include "supervisor.hpp"

namespace pk::bench {
namespace {

std::vector<Row> rows_matching(const std::vector<std::string>& filters) {
  std::vector<Row> rows;
  for (const auto add :
       {add_array_rows, add_kernel_rows, add_integration_rows, add_indexing_rows, add_math_rows, add_pattern_rows,
        add_divergent_rows, add_launch_rows, add_wait_rows, add_memory_rows, add_compile_rows}) {
    add(rows);
  }
  std::erase_if(rows, [&](const Row& row) {
    return !filters.empty() && std::ranges::none_of(filters, [&](auto& filter) { return matches(filter, row.name); });
  });
  if (rows.empty()) throw std::runtime_error("no row matches the filter; --list shows them all");
  return rows;
}

int run(int argc, char** argv) {
  CLI::App app("Times Polykern beside its peers, on the device that POLYKERN_BACKEND names, and checks each result.",
               "polykern-bench");
  std::vector<std::string> filters;
  Settings settings;
  bool list = false;
  app.add_option("FILTER", filters, "Run the rows whose name holds a match of any of these regular expressions");
  app.add_flag("--list", list, "Print the rows' names");
  app.add_flag("--json", settings.as_json, "Print JSON instead of a table");
  app.add_flag("--quick", settings.quick, "Only check the results, on small inputs");
  app.add_option("--timeout", settings.timeout_seconds, "Seconds after which a row fails")->capture_default_str();
  app.footer("Speed is the peer's time over Polykern's. The exit status is 1 if a row fails, not if it misses a goal.");
  CLI11_PARSE(app, argc, argv);

  const std::vector<Row> rows = rows_matching(filters);
  if (!list) return run_rows(rows, settings) ? 0 : 1;
  for (const Row& row : rows) std::puts(row.name.c_str());
  return 0;
}

}  // namespace
}  // namespace pk::bench

int main(int argc, char** argv) {
  try {
    return pk::bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "polykern-bench: %s\n", error.what());
    return 2;
  }
}
