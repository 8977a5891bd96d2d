#include "cli/command.hpp"

namespace pk::test {
namespace {

TEST_CASE_FIXTURE(Command, "a bundle of several files and targets runs with no compiler") {
  folder.write(
      "main.cu",
      "__device__ int helper();\ntemplate <int A, int B> __global__ void add(int* x) { *x = A + B + helper(); }");
  folder.write("helper.cu", "__device__ int helper() { return BASE; }");
  output_of({"compile", "main.cu", "helper.cu", "saxpy.cu", "--target", "cuda:sm_90", "cpu", "--kernel", "add<1, 2>",
             "add<3, 4>", "--kernel", "saxpy", "-D", "BASE=100", "-o", "my kernels"});
  environment = {"POLYKERN_COMPILER=/absent"};
  CHECK(output_of(run_words("my kernels", "add<3, 4>", {"[0]"}, {}, "1")) == "{\"x\": [107]}\n");
  CHECK(output_of(run_words("my kernels", "saxpy", {"2", "[1]", "[1]", "1"})) == "{\"y\": [3.0]}\n");
  refuses(run_words("my kernels", "add<5, 6>", {"[0]"}), {"add<5, 6>"});
  refuses(run_words("my kernels", "add<3, 4>", {"[0]"}, {"-DBASE=1"}), {"already compiled"});

  std::string damaged = folder.read("my kernels");
  damaged[damaged.size() / 2] ^= 1;
  folder.write("damaged", damaged);
  refuses(run_words("damaged", "saxpy", {}), {"damaged"});
}

TEST_CASE_FIXTURE(Command, "a bundle that lacks the device's target says so") {
  output_of({"compile", "saxpy.cu", "--target", "cuda:sm_90", "-o", "cuda.pkb"});
  refuses(run_words("cuda.pkb", "saxpy", {}), {"cuda:sm_90", "cpu"});
}

TEST_CASE_FIXTURE(Command, "--emit writes LLVM IR, assembly or native code") {
  const auto emit = [&](const char* target, const char* format) {
    return output_of({"compile", "saxpy.cu", "--target", target, "--emit", format, "-o", "-"});
  };
  check_holds(emit("cuda:sm_90", "llvm"), {"define", "saxpy"});
  check_holds(emit("cuda:sm_90", "asm"), {".target sm_90", ".entry"});
  CHECK(emit("cpu", "native").starts_with("\177ELF"));
}

TEST_CASE_FIXTURE(Command, "--depfile names the sources and their includes as Make reads them") {
  folder.write("my #1 $dir/inner.h", "constexpr int one = 1;");
  folder.write("outer.h", "#include <inner.h>");
  folder.write("main.cu", "#include \"outer.h\"\n__global__ void k(int* x) { *x = one; }");
  const auto with = [](const char* output, const char* depfile) {
    return Words{"compile",    "main.cu", "--target", "cpu",       "cuda", "-I",
                 "my #1 $dir", "-o",      output,     "--depfile", depfile};
  };
  output_of(with("my out", "out.d"));
  const std::string rule = folder.read("out.d");
  CHECK(rule.starts_with("my\\ out: \\\n  /"));
  check_holds(rule, {"/main.cu", "/outer.h", "/my\\ \\#1\\ $$dir/inner.h"});
  refuses(with("out", "./out"), {"different files"});
  refuses(with("-", "out.d"), {"different files"});
  refuses(with("out", "outer.h"), {"overwritten"});
  CHECK(folder.read("outer.h") == "#include <inner.h>");
}

TEST_CASE_FIXTURE(Command, "a failed compile leaves the files as they were") {
  folder.write("out", "earlier");
  folder.write("broken.cu", "oops");
  refuses({"compile", "broken.cu", "--target", "cpu", "-o", "out"}, {"broken.cu:1:1"});
  refuses({"compile", "saxpy.cu", "--target", "abacus", "-o", "out"}, {"abacus"});
  refuses({"compile", "saxpy.cu", "--target", "cpu", "--kernel", "daxpy", "-o", "out"}, {"daxpy"});
  refuses({"compile", "saxpy.cu", "--target", "cpu", "--emit", "ptx", "-o", "out"}, {"ptx", "asm"});
  refuses({"compile", "saxpy.cu", "--target", "cpu", "cuda", "--emit", "asm", "-o", "out"}, {"target"});
  refuses({"compile", "saxpy.cu", "-o", "out"}, {"--target"});
  refuses({"compile", "saxpy.cu", "--target", "cpu", "-o", "saxpy.cu"}, {"overwritten"});
  CHECK(folder.read("out") == "earlier");
  CHECK(folder.read("saxpy.cu") == saxpy_source);
}

}  // namespace
}  // namespace pk::test
