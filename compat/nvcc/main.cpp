// polykern-nvcc: builds CUDA programs for every backend, from nvcc's command line (docs/cuda-programs.md).
#include <cstdlib>
#include <iostream>

#include "compat/nvcc/build.hpp"
#include "compat/nvcc/process.hpp"

namespace pk::nvcc {
namespace {

constexpr const char* usage = R"(Usage: polykern-nvcc [OPTION]... FILE...
Builds a CUDA program that runs on any of Polykern's backends. It takes nvcc's options, such as:

  -c, -dc, -dlink, -lib, -shared, -run, -E, -M, -MD   what to make
  -o FILE, -x LANGUAGE, -std=STANDARD, -O LEVEL, -g   how
  -I, -D, -U, -L, -l, -Xcompiler, -Xlinker, -ccbin    for the host's tools
  -arch, -gencode, -rdc=true, --use_fast_math, -G     for device code

Its own option:

  --target NAME   also embeds finished code for a target, such as cpu, cuda:sm_90 or all,
                  so that the program needs no compiler where it runs

POLYKERN_BACKEND chooses where the program runs. The manual's page "CUDA programs" has the rest.
)";

Words from_environment(const char* name) {
  const char* text = std::getenv(name);
  return split_words(text != nullptr ? text : "");
}

Words all_arguments(int count, char** arguments) {
  Words words;
  if (const char* compiler = std::getenv("NVCC_CCBIN"); compiler != nullptr && *compiler != 0)
    words = {"-ccbin", compiler};
  append(words, from_environment("NVCC_PREPEND_FLAGS"));
  append(words, {arguments + 1, arguments + count});
  append(words, from_environment("NVCC_APPEND_FLAGS"));
  return words;
}

// Build systems know a compiler by the words of the last two lines.
void print_version() {
  std::cout << "polykern-nvcc " POLYKERN_VERSION ", Polykern's compiler for CUDA programs. It is not NVIDIA's.\n"
            << "It takes the command line of nvcc: NVIDIA (R) Cuda compiler driver\n"
            << "as in Cuda compilation tools, release " << cuda_major << '.' << cuda_minor << ", V" << cuda_major << '.'
            << cuda_minor << ".0\n";
}

}  // namespace
}  // namespace pk::nvcc

int main(int argc, char** argv) {
  using namespace pk::nvcc;
  try {
    const Options options = read_options(all_arguments(argc, argv));
    if (options.phase == Phase::help) {
      std::cout << usage;
    } else if (options.phase == Phase::version) {
      print_version();
    } else {
      build(options);
    }
    return 0;
  } catch (const Failed& failed) {
    return failed.status;
  } catch (const std::exception& error) {
    std::cerr << "polykern-nvcc: " << error.what() << '\n';
    return 1;
  }
}
