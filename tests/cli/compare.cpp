#include "cli/command.hpp"
#include "support/harness.hpp"

namespace pk::test {
namespace {

Words compare_words(const std::string& kernel, const Words& arguments, const Words& options = {}) {
  Words words = run_words("k.cu", kernel, arguments, options, "1");
  words[0] = "compare";
  return words;
}

// They differ from the CPU on a device with subgroups of another size, such as the Vulkan rig's.
struct Kernels : Command {
  Kernels() {
    folder.write("k.cu", R"(
      #include <polykern/kernel.h>
      #define off int(pk::subgroup_size() != 32)
      struct Point { char tag; float at[2]; int low : 3; float* link; };
      __global__ void twice(float* x, const int* unused) {
        printf("once");
        assert(*x > 0 && (*x != 7 || off == 0));
        *x *= 2;
      }
      __global__ void drift(float* x, Point* points, float by, int flips) {
        x[1] += off * by;
        x[2] += off * by * 10;
        points[1] = {1, {2, 3 + off * by}, -off * flips, x};
      }
      __global__ void less(float* x, float by, float error) {
        for (int i = 0; i < 4; ++i) x[i] = x[i] - by + off * error;
      }
      __global__ void look(const float* x) {})");
  }

  // Checks the exit status, and returns all that was printed.
  std::string ends_with(int status, const Words& words) const {
    const ProcessResult result = polykern(words);
    CHECK_MESSAGE(result.status == status, result.errors);
    return result.output + result.errors;
  }
};

TEST_CASE_FIXTURE(Kernels, "compare says so when there is no other backend") {
  const std::string devices = output_of({"devices"});
  const bool is_alone = devices.find("driver    ") == devices.rfind("driver    ");
  check_holds(ends_with(is_alone ? 4 : 0, compare_words("twice", {"[1]", "null"})),
              {is_alone ? "nothing was compared: there is no other backend" : "agrees with cpu:0"});
}

TEST_CASE_FIXTURE(Kernels, "compare gives each device the same input, also from a pipe or a file that it saves to") {
  const float values[] = {1.5, 3};
  folder.write("x.bin", {reinterpret_cast<const char*>(&values[0]), sizeof(float)});
  const std::string device = device_info().backend;
  CHECK(output_of(compare_words("twice", {"@x.bin", "null"}, {"--device", device, "--save", "x=x.bin"}))
            .ends_with("once\n" + device + ":0 agrees with cpu:0 in 1 value\n"));
  CHECK(folder.read("x.bin") == std::string(reinterpret_cast<const char*>(&values[1]), sizeof(float)));
  environment = {"sh", "-c", "cat x.bin | \"$0\" \"$@\""};
  ends_with(0, compare_words("twice", {"@/dev/stdin", "null"}, {"--device", device}));
}

TEST_CASE_FIXTURE(Kernels, "compare tells errors from differences") {
  check_holds(ends_with(1, compare_words("twice", {"[-1]", "null"})), {"*x > 0"});
  check_holds(ends_with(1, compare_words("look", {"[1]"})), {"no writable buffer"});
  check_holds(ends_with(1, compare_words("twice", {"[1]", "null"}, {"--device", "abacus"})), {"abacus"});
  check_holds(ends_with(1, compare_words("twice", {"[1]", "null"}, {"--rtol", "-1"})), {"--rtol"});
  check_holds(ends_with(2, {"compare", "k.cu", "twice", "--grid", "1", "--block", "1", "[1]"}), {"after `--`"});
  environment = {"POLYKERN_BACKEND=abacus"};
  check_holds(ends_with(1, compare_words("twice", {"[1]", "null"})), {"abacus"});
}

TEST_CASE_FIXTURE(Kernels, "compare names the first and the worst difference, down to a struct's field") {
  const auto drifting = [](const char* by, const char* flips, Words options = {}) {
    options.insert(options.end(), {"--device", device_info().backend});
    return compare_words("drift", {"[1, 2, 3]", "zeros:2", by, flips}, options);
  };
  check_holds(ends_with(0, drifting("1e-6", "0")), {"agrees with cpu:0 in 11 values"});
  if (device_info().subgroup_size == 32) return;
  check_holds(ends_with(3, drifting("0.5", "0")),
              {"differs from cpu:0", "`x` differs in 2 of 3", "first at [1]: expected 2, got 2.5",
               "worst at [2]: expected 3, got 8", "`points.at` differs in 1 of 4", "at [1, 1]: expected 3, got 3.5"});
  ends_with(0, drifting("0.5", "0", {"--atol", "5"}));
  ends_with(3, drifting("1e-6", "0", {"--rtol", "0"}));
  check_holds(ends_with(3, drifting("0", "1", {"--atol", "5"})), {"`points.low`", "expected 0, got -1"});
  check_holds(ends_with(1, compare_words("twice", {"[7]", "null"})),
              {"not compared", device_info().backend, "off == 0"});
}

TEST_CASE_FIXTURE(Kernels, "compare forgives a small element the rounding of large terms only if it comes from them") {
  const auto less = [](const char* x, const char* by, const char* error) {
    return compare_words("less", {x, by, error}, {"--device", device_info().backend});
  };
  ends_with(0, less("[2e6, 2e6, 2e6, 1000004]", "1e6", "0.0625"));
  if (device_info().subgroup_size == 32) return;
  check_holds(ends_with(3, less("[2e6, 2e6, 2e6, 1000004]", "1e6", "-9")), {"1 of 4", "expected 4, got -5"});
  check_holds(ends_with(3, less("[1e6, 1e6, 1e6, 4]", "0", "0.0625")), {"1 of 4", "at [3]"});
}

}  // namespace
}  // namespace pk::test
