#include <filesystem>
#include <regex>

#include "cli/command.hpp"

namespace pk::test {
namespace {

const Words saxpy_arguments = {"2", "[1, 2, 3]", "[10, 20, 30]", "3"};
const std::string saxpy_result = "{\"y\": [12.0, 24.0, 36.0]}\n";

std::string raw_floats(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

TEST_CASE_FIXTURE(Command, "run prints the writable buffers alone") {
  CHECK(output_of(run_words("saxpy.cu", "saxpy", saxpy_arguments)) == saxpy_result);
  CHECK(output_of(run_words("saxpy.cu", "saxpy", {"-.5", "[2, 4]", "zeros:3", "2"})) == "{\"y\": [-1.0, -2.0, 0.0]}\n");
  CHECK(output_of(run_words("saxpy.cu", "saxpy", {"1", "[]", "zeros:0", "0"})) == "{\"y\": []}\n");
}

TEST_CASE_FIXTURE(Command, "run reads source as people save it") {
  const auto replaced = [](const char* from, const char* to) {
    return std::regex_replace(saxpy_source, std::regex(from), to);
  };
  for (const std::string& source :
       {"\xEF\xBB\xBF" + replaced("\n", "\r\n"), replaced("\n", "\r"), replaced("  ", "\t"), replaced("\n$", ""),
        "// Gr\xF6\xDF"
        "e, in Latin-1\n" +
            saxpy_source}) {
    folder.write("mes données/kernel (1).cu", source);
    CHECK(output_of(run_words("mes données/kernel (1).cu", "saxpy", saxpy_arguments)) == saxpy_result);
  }
}

TEST_CASE_FIXTURE(Command, "run takes templates, three dimensions, shared memory, defines and includes") {
  folder.write("my headers/offset.h", "constexpr int offset = 100;");
  folder.write("tile.cu", R"(
    #include "offset.h"
    template <class T, int N> __global__ void tile(T* out) {
      extern __shared__ int shared[];
      shared[threadIdx.y] = offset + N * threadIdx.y + STEP * blockIdx.z;
      __syncthreads();
      out[2 * blockIdx.z + threadIdx.y] = shared[1 - threadIdx.y];
    })");
  CHECK(output_of({"run", "-DSTEP=1000", "-I", "my headers", "tile.cu", "tile<short, 16>", "--grid", "1,1,2",
                   "--block=1,2", "--shared", "8", "--", "zeros:4"}) == "{\"out\": [116, 100, 1116, 1100]}\n");
}

TEST_CASE_FIXTURE(Command, "run reads and saves raw bytes, also in place") {
  folder.write("x values.bin", raw_floats({1, 2, 3}));
  folder.write("y=.bin", raw_floats({10, 20, 30}));
  CHECK(output_of(run_words("saxpy.cu", "saxpy", {"2", "@x values.bin", "@y=.bin", "3"}, {"--save", "y=y=.bin"})) ==
        "{}\n");
  CHECK(folder.read("y=.bin") == raw_floats({12, 24, 36}));
}

TEST_CASE_FIXTURE(Command, "a wrong --save is refused, and overwrites nothing") {
  const auto saving = [](const char* save) {
    return run_words("saxpy.cu", "saxpy", saxpy_arguments, {"--save", save});
  };
  refuses(saving("x=out.bin"), {"`x`", "writable", "has y"});
  refuses(saving("y"), {"NAME=FILE"});
  refuses(saving("y=absent/out.bin"), {"absent/out.bin", "No such file"});
  refuses(saving("y=/dev/full"), {"No space"});
  refuses(saving("y=./saxpy.cu"), {"overwritten"});
  CHECK(folder.read("saxpy.cu") == saxpy_source);
  CHECK(!std::filesystem::exists(folder.path() + "/out.bin"));
}

TEST_CASE_FIXTURE(Command, "the result has the last line to itself, and a fault gives none") {
  folder.write("talk.cu", "__global__ void talk(int* x) {\n  printf(\"x is %d\", *x);\n  assert(*x > 0);\n}");
  CHECK(output_of(run_words("talk.cu", "talk", {"[5]"}, {}, "1")) == "x is 5\n{\"x\": [5]}\n");
  const ProcessResult result = polykern(run_words("talk.cu", "talk", {"[0]"}, {}, "1"));
  CHECK(result.status == 1);
  CHECK(result.output == "x is 0\n");
  check_holds(result.errors, {"*x > 0", "talk.cu:3"});
}

TEST_CASE_FIXTURE(Command, "a wrong file, kernel or size is named") {
  folder.write("broken.cu", "__global__ void k() {\n  oops;\n}");
  refuses(run_words("broken.cu", "k", {}), {"broken.cu:2:3", "oops"});
  refuses(run_words("absent.cu", "k", {}), {"absent.cu"});
  refuses(run_words("saxpy.cu", "daxpy", {}), {"daxpy", "saxpy"});
  for (const char* block : {"4x4", "-1", "1,2,3,4", "2,", "1.5", "4294967296"}) {
    refuses(run_words("saxpy.cu", "saxpy", saxpy_arguments, {}, block), {"--block"});
  }
  refuses(run_words("saxpy.cu", "saxpy", saxpy_arguments, {}, "5000"), {"block", "5000"});
  refuses({"run", "saxpy.cu", "saxpy", "--block", "1", "--"}, {"--grid"});
  refuses({"run", "saxpy.cu", "saxpy", "--grid", "1", "--block", "1", "2", "[1]", "[1]", "1"}, {"after `--`"});
}

TEST_CASE_FIXTURE(Command, "a wrong argument is named, with what it should be") {
  folder.write("text.bin", "1,2,3");
  const auto with = [](size_t position, const char* word) {
    Words arguments = saxpy_arguments;
    arguments[position] = word;
    return run_words("saxpy.cu", "saxpy", arguments);
  };
  refuses(run_words("saxpy.cu", "saxpy", {"2"}), {"float a", "int n", "takes 4", "got 1"});
  refuses(with(0, "two"), {"`a` (float)", "`two` is not a number"});
  refuses(with(0, "2,5"), {"`a`", "not a number"});
  refuses(with(0, ""), {"`a`", "not a number"});
  refuses(with(0, "1e39"), {"`a`", "too large"});
  refuses(with(0, "[2]"), {"`a`", "one number"});
  refuses(with(1, "7"), {"`x`", "JSON array, zeros:N, @FILE"});
  refuses(with(1, "[1, 2"), {"`x`", "not valid JSON"});
  refuses(with(1, "[1, null]"), {"`x[1]`", "not a number"});
  refuses(with(1, "@absent.bin"), {"absent.bin", "No such file"});
  refuses(with(1, "@."), {"directory"});
  refuses(with(1, "@text.bin"), {"`x`", "5 bytes", "4-byte"});
  refuses(with(1, std::string(50000, '[').c_str()), {"`x`", "nested"});
  refuses(with(2, "zeros:-1"), {"`y`", "outside"});
  refuses(with(2, "zeros:4611686018427387904"), {"`y`", "memory"});
  refuses(with(3, "2.5"), {"`n` (int)", "whole number"});
  refuses(with(3, "2147483648"), {"`n`", "-2147483648 to 2147483647"});
}

}  // namespace
}  // namespace pk::test
