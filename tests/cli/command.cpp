#include "cli/command.hpp"

namespace pk::test {

const std::string saxpy_source = R"(// Adds a multiple of x to y.
#define INDEX \
  (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = INDEX;
  if (i < n) y[i] = a * x[i] + y[i];
}
)";

ProcessResult Command::polykern(const Words& words) const {
  Words command = environment;
  command.emplace_back(POLYKERN_COMMAND);
  command.insert(command.end(), words.begin(), words.end());
  return run_process(command, folder.path());
}

std::string Command::output_of(const Words& words) const {
  const ProcessResult result = polykern(words);
  CHECK(result.errors == "");
  CHECK(result.status == 0);
  return result.output;
}

void Command::refuses(const Words& words, std::initializer_list<const char*> parts) const {
  const ProcessResult result = polykern(words);
  CHECK_MESSAGE((result.status == 1 || result.status == 2), "status ", result.status);
  CHECK(result.output == "");
  check_holds(result.errors, parts);
}

Words run_words(const std::string& file, const std::string& kernel, const Words& arguments, const Words& options,
                const std::string& threads) {
  Words words = {"run", file, kernel, "--grid", "1", "--block", threads};
  words.insert(words.end(), options.begin(), options.end());
  words.emplace_back("--");
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

void check_holds(const std::string& text, std::initializer_list<const char*> parts) {
  for (const std::string part : parts) CHECK_MESSAGE(text.find(part) != std::string::npos, "no ", part, " in: ", text);
}

}  // namespace pk::test
