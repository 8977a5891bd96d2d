// Starting NVIDIA's driver, its errors, its contexts and its targets.
#include <charconv>

#include "errors.hpp"
#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {
namespace {

// "cuda:sm_90a" is 90 with the suffix "a". Anything else is 0.
struct Architecture {
  uint32_t number = 0;
  std::string_view suffix;
};

Architecture architecture_of(std::string_view target) {
  constexpr std::string_view prefix = "cuda:sm_";
  Architecture result;
  if (!target.starts_with(prefix)) return result;
  const char* const end = target.data() + target.size();
  result.suffix = {std::from_chars(target.data() + prefix.size(), end, result.number).ptr, end};
  return result;
}

}  // namespace

template <>
void fail(Result result, const char* call) {
  const char* name = nullptr;
  const char* text = nullptr;
  driver->error_name.attempt(result, &name);
  driver->error_text.attempt(result, &text);
  const Meaning meaning = meaning_of(result);
  throw Error(meaning.code,
              std::string(call) + " failed with " + (name != nullptr ? name : "error " + std::to_string(result)) +
                  (text != nullptr ? std::string(" (") + text + ")" : ""),
              meaning.remedy);
}

uint32_t start_driver() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(PK_ERROR_UNAVAILABLE, dlerror(), "install the NVIDIA driver");
  }
  driver = new Table{library};
  driver->init(0);
  int count = 0;
  driver->device_count(&count);
  if (count == 0) driver->device_count.check(CUDA_ERROR_NO_DEVICE);
  return static_cast<uint32_t>(count);
}

std::string driver_description() {
  int version = 0;
  driver->version(&version);
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

uint32_t max_argument_size() {
  int version = 0;
  driver->version(&version);
  return version >= 12010 ? 32760 : 4096;
}

std::string device_target(uint32_t index) {
  return "cuda:sm_" + std::to_string(attribute(index, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                                     attribute(index, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

uint32_t rank_target(std::string_view candidate, std::string_view device_target) {
  if (candidate == "cuda") return 1;
  const auto [number, suffix] = architecture_of(candidate);
  const uint32_t own = architecture_of(device_target).number;
  // PTX runs on all later architectures, unless it is for one alone ("a") or for one family ("f").
  const bool fits = suffix.empty() || (suffix == "a" && number == own) || (suffix == "f" && number / 10 == own / 10);
  return number <= own && fits ? 2 * number + (suffix.empty() ? 0 : 1) : 0;
}

Context::Context(uint32_t index) : device_(device_handle(index)), is_retained_(true) {
  driver->context_retain(&handle_, device_);
}

Context::Context(const pk_native_device& native) : handle_(reinterpret_cast<CUcontext>(native.context)) {
  if (handle_ == nullptr) throw Error(PK_ERROR_INVALID_ARGUMENT, "`context` is 0", "pass a CUcontext");
  const Current current(*this);
  driver->context_device(&device_);
}

bool Context::is_primary() const {
  // Retaining one that is not active would create it.
  unsigned flags = 0;
  int is_active = 0;
  driver->context_state(device_, &flags, &is_active);
  return is_active != 0 && Context(index()).handle() == handle_;
}

Context::~Context() {
  if (!is_retained_) return;
  driver->context_release.attempt(device_);
  // If that was its last user, don't leave the dead context on this thread for another library to find.
  unsigned flags = 0;
  int is_active = 1;
  CUcontext current = nullptr;
  driver->context_state.attempt(device_, &flags, &is_active);
  driver->context_get.attempt(&current);
  if (is_active == 0 && current == handle_) driver->context_pop.attempt(&current);
}

}  // namespace pk::stream_driver
