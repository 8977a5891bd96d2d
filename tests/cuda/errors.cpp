// The driver's errors that no test can bring about. The causes are those of cuda.h.
#include "cuda/errors.hpp"

#include "support/harness.hpp"

namespace pk::stream_driver {

TEST_CASE("a lost context's error gives its own cause, and blames a wild access only for one") {
  for (const auto& [result, cause] : {std::pair{CUDA_ERROR_LAUNCH_TIMEOUT, "watchdog"},
                                      {CUDA_ERROR_ECC_UNCORRECTABLE, "hardware"},
                                      {CUDA_ERROR_NVLINK_UNCORRECTABLE, "hardware"},
                                      {CUDA_ERROR_ASSERT, "assertion"},
                                      {CUDA_ERROR_MISALIGNED_ADDRESS, "aligned"},
                                      {CUDA_ERROR_HARDWARE_STACK_ERROR, "recursion"},
                                      {CUDA_ERROR_CONTEXT_IS_DESTROYED, "destroyed"},
                                      {CUDA_ERROR_DEINITIALIZED, "shut down"},
                                      {CUDA_ERROR_ILLEGAL_ADDRESS, "wild"}}) {
    const Meaning meaning = meaning_of(result);
    const std::string remedy = meaning.remedy;
    CAPTURE(remedy);
    CHECK(meaning.code == PK_ERROR_DEVICE_LOST);
    CHECK(remedy.find(cause) != std::string::npos);
    CHECK((remedy.find("wild") != std::string::npos) == (result == CUDA_ERROR_ILLEGAL_ADDRESS));
  }
}

}  // namespace pk::stream_driver
