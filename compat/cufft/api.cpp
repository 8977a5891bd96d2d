// cuFFT's calls, and the handles of plans.
#include <cufftXt.h>

#include <map>
#include <memory>
#include <mutex>

#include "compat/cufft/plan.hpp"

using namespace pk::cufft;
using namespace pk::layer;

namespace {

constexpr Statuses<cufftResult> general = {.success = CUFFT_SUCCESS,
                                           .not_initialized = CUFFT_INVALID_PLAN,
                                           .invalid_value = CUFFT_INVALID_VALUE,
                                           .not_supported = CUFFT_NOT_SUPPORTED,
                                           .out_of_memory = CUFFT_ALLOC_FAILED,
                                           .execution_failed = CUFFT_EXEC_FAILED};
constexpr Statuses<cufftResult> planning = {.success = CUFFT_SUCCESS,
                                            .not_initialized = CUFFT_INVALID_PLAN,
                                            .invalid_value = CUFFT_INVALID_SIZE,
                                            .not_supported = CUFFT_INVALID_TYPE,
                                            .out_of_memory = CUFFT_ALLOC_FAILED,
                                            .execution_failed = CUFFT_SETUP_FAILED};

struct Slot {
  std::shared_ptr<const Plan> plan;
  cudaStream_t stream = nullptr;
};

class Slots {
 public:
  cufftHandle create() {
    const std::lock_guard lock(mutex_);
    do {
      latest_ = latest_ == INT32_MAX ? 1 : latest_ + 1;
    } while (!slots_.try_emplace(latest_).second);
    return latest_;
  }

  void destroy(cufftHandle handle) {
    use(handle, [&](Slot&) { slots_.erase(handle); });
  }

  template <class Action>
  void use(cufftHandle handle, const Action& action) {
    const std::lock_guard lock(mutex_);
    const auto found = slots_.find(handle);
    require(found != slots_.end(), "the plan was never created, or has been destroyed", Problem::not_initialized);
    action(found->second);
  }

  Slot get(cufftHandle handle) {
    Slot copy;
    use(handle, [&](const Slot& slot) { copy = slot; });
    return copy;
  }

 private:
  std::mutex mutex_;
  std::map<cufftHandle, Slot> slots_;
  cufftHandle latest_ = 0;
};

// Static destructors may still destroy plans.
Slots& slots() {
  static auto* const all = new Slots;
  return *all;
}

template <class Integer>
Plan many(int rank, const Integer* lengths, const Integer* input_extents, int64_t input_stride, int64_t input_distance,
          const Integer* output_extents, int64_t output_stride, int64_t output_distance, cufftType type,
          int64_t batch) {
  require(rank >= 1 && rank <= 3, "the rank is not 1, 2 or 3");
  const auto list = [&](const Integer* items) { return pk::Shape(items, items + rank); };
  const pk::Shape shape = list(&required(lengths, "n"));
  if (input_extents == nullptr || output_extents == nullptr) return {type, shape, batch};
  return {type, shape, batch,
          std::pair(Layout{list(input_extents), input_stride, input_distance},
                    Layout{list(output_extents), output_stride, output_distance})};
}

// Each family of planning calls takes the same descriptions. describe() checks one, and gives its plan.

template <class Describe>
cufftResult estimate(const char* function, size_t* work_size, const Describe& describe) {
  return api(planning, function, [&] {
    describe();
    if (work_size != nullptr) *work_size = 0;
  });
}

template <class Describe>
cufftResult get_size(const char* function, cufftHandle handle, size_t* work_size, const Describe& describe) {
  return estimate(function, work_size, [&] { slots().get(handle), describe(); });
}

template <class Describe>
cufftResult make_plan(const char* function, cufftHandle handle, size_t* work_size, const Describe& describe) {
  return estimate(function, work_size, [&] {
    const auto plan = std::make_shared<const Plan>(describe());
    check_runtime(cudaFree(nullptr));
    slots().use(handle, [&](Slot& slot) { slot.plan = plan; });
  });
}

template <class Describe>
cufftResult new_plan(const char* function, cufftHandle* handle, const Describe& describe) {
  if (const cufftResult status = cufftCreate(handle); status != CUFFT_SUCCESS) return status;
  const cufftResult status = make_plan(function, *handle, nullptr, describe);
  if (status != CUFFT_SUCCESS) cufftDestroy(std::exchange(*handle, 0));
  return status;
}

cufftResult execute(const char* function, cufftHandle handle, std::optional<cufftType> type, void* input, void* output,
                    int direction = 0) {
  return api(general, function, [&] {
    const Slot slot = slots().get(handle);
    require(slot.plan != nullptr, "the handle has no plan yet; call a cufftMakePlan function",
            Problem::not_initialized);
    require(!type || slot.plan->type() == type, "the plan is for another type of transform", Problem::not_initialized);
    slot.plan->run(slot.stream, input, output, direction);
  });
}

}  // namespace

// NOLINTBEGIN(readability-non-const-parameter): the signatures are cuFFT's

cufftResult cufftGetVersion(int* version) {
  return api(general, __func__, [&] { required(version, "version") = CUFFT_VERSION; });
}

cufftResult cufftGetProperty(libraryPropertyType property, int* value) {
  return api(general, __func__, [&] {
    require(property == MAJOR_VERSION || property == MINOR_VERSION || property == PATCH_LEVEL,
            "the property is unknown");
    required(value, "value") = std::array{CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH}[property];
  });
}

cufftResult cufftCreate(cufftHandle* plan) {
  return api(general, __func__, [&] {
    cufftHandle& handle = required(plan, "plan");
    handle = slots().create();
  });
}

cufftResult cufftDestroy(cufftHandle plan) {
  return api(general, __func__, [&] { slots().destroy(plan); });
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  return api(general, __func__, [&] { slots().use(plan, [&](Slot& slot) { slot.stream = stream; }); });
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int) {
  return api(general, __func__, [&] { slots().get(plan); });
}

cufftResult cufftSetWorkArea(cufftHandle plan, void*) {
  return api(general, __func__, [&] { slots().get(plan); });
}

cufftResult cufftGetSize(cufftHandle plan, size_t* work_size) {
  return get_size(__func__, plan, work_size, [] {});
}

// The four calls that take one description: its parameters, and the expression that makes a Plan of them.
#define PK_PLANNING_CALLS(suffix, description, ...)                                     \
  cufftResult cufftPlan##suffix(cufftHandle* plan, __VA_ARGS__) {                       \
    return new_plan(__func__, plan, [&] { return description; });                       \
  }                                                                                     \
  cufftResult cufftMakePlan##suffix(cufftHandle plan, __VA_ARGS__, size_t* work_size) { \
    return make_plan(__func__, plan, work_size, [&] { return description; });           \
  }                                                                                     \
  cufftResult cufftGetSize##suffix(cufftHandle plan, __VA_ARGS__, size_t* work_size) {  \
    return get_size(__func__, plan, work_size, [&] { return description; });            \
  }                                                                                     \
  cufftResult cufftEstimate##suffix(__VA_ARGS__, size_t* work_size) {                   \
    return estimate(__func__, work_size, [&] { return description; });                  \
  }

PK_PLANNING_CALLS(1d, Plan(type, {length}, batch), int length, cufftType type, int batch)
PK_PLANNING_CALLS(2d, Plan(type, {rows, columns}, 1), int rows, int columns, cufftType type)
PK_PLANNING_CALLS(3d, Plan(type, {planes, rows, columns}, 1), int planes, int rows, int columns, cufftType type)
PK_PLANNING_CALLS(Many,
                  many(rank, lengths, input_extents, input_stride, input_distance, output_extents, output_stride,
                       output_distance, type, batch),
                  int rank, int* lengths, int* input_extents, int input_stride, int input_distance, int* output_extents,
                  int output_stride, int output_distance, cufftType type, int batch)

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* input_extents,
                                long long input_stride, long long input_distance, long long* output_extents,
                                long long output_stride, long long output_distance, cufftType type, long long batch,
                                size_t* work_size) {
  return make_plan(__func__, plan, work_size, [&] {
    return many(rank, lengths, input_extents, input_stride, input_distance, output_extents, output_stride,
                output_distance, type, batch);
  });
}

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long* lengths, long long* input_extents,
                                long long input_stride, long long input_distance, cudaDataType input_type,
                                long long* output_extents, long long output_stride, long long output_distance,
                                cudaDataType output_type, long long batch, size_t* work_size,
                                cudaDataType execution_type) {
  return make_plan(__func__, plan, work_size, [&] {
    return many(rank, lengths, input_extents, input_stride, input_distance, output_extents, output_stride,
                output_distance, type_between(input_type, output_type, execution_type), batch);
  });
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* input, cufftComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_C2C, input, output, direction);
}

cufftResult cufftExecR2C(cufftHandle plan, cufftReal* input, cufftComplex* output) {
  return execute(__func__, plan, CUFFT_R2C, input, output);
}

cufftResult cufftExecC2R(cufftHandle plan, cufftComplex* input, cufftReal* output) {
  return execute(__func__, plan, CUFFT_C2R, input, output);
}

cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleComplex* output, int direction) {
  return execute(__func__, plan, CUFFT_Z2Z, input, output, direction);
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal* input, cufftDoubleComplex* output) {
  return execute(__func__, plan, CUFFT_D2Z, input, output);
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex* input, cufftDoubleReal* output) {
  return execute(__func__, plan, CUFFT_Z2D, input, output);
}

cufftResult cufftXtExec(cufftHandle plan, void* input, void* output, int direction) {
  return execute(__func__, plan, std::nullopt, input, output, direction);
}

// NOLINTEND(readability-non-const-parameter)
