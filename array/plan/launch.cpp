#include "array/plan/launch.hpp"

#include <bit>
#include <utility>

#include "array/expression/deduction.hpp"
#include "array/plan/fingerprints.hpp"

namespace pk::array {

Launch::Launch(Context& context, const char* kernel, const char* file, int64_t threads, bool wide)
    : context_(context), spec_{kernel, file, wide || context.tuning().always_wide}, threads_(threads) {
  set("threads", threads);
  define("PK_SERIAL", context.tuning().serial() ? 1 : 0);
}

void Launch::bind(const KernelArrays& arrays, const Axis* along, pk_dtype result) {
  spec_.arrays = &arrays;
  spec_.result = result;
  for (size_t slot = 0; slot < arrays.size(); ++slot) {
    const int64_t stride = along != nullptr ? along->strides[slot] : 2;
    spec_.steps.push_back(static_cast<int8_t>(std::abs(stride) <= 1 ? stride : 2));
  }
}

void Launch::combine_with(const char* code, const char* preamble) {
  spec_.combine = code;
  spec_.combine_preamble = preamble;
}

void Launch::add_bytes(const void* bytes, size_t size) {
  args_.push_back({.kind = PK_ARG_BYTES, .value = bytes_.size()});
  append_bytes(bytes, size);
}

void Launch::append_bytes(const void* bytes, size_t size) {
  std::memcpy(bytes_.extend(size), bytes, size);
  args_.back().size += size;
}

void Launch::add_counts(std::initializer_list<int64_t> counts) {
  args_.push_back({.kind = PK_ARG_BYTES, .value = bytes_.size()});
  append_counts({counts.begin(), counts.size()});
}

void Launch::append_counts(std::span<const int64_t> counts) {
  if (spec_.wide) return append_bytes(counts.data(), counts.size_bytes());
  std::byte* place = bytes_.extend(counts.size() * sizeof(int32_t));
  args_.back().size += counts.size() * sizeof(int32_t);
  // The low half comes first.
  for (const int64_t count : counts)
    std::memcpy(std::exchange(place, place + sizeof(int32_t)), &count, sizeof(int32_t));
}

// The multiplier is that of Granlund and Montgomery's "Division by invariant integers using multiplication".
void Launch::append_divisor(int64_t value) {
  __extension__ using Product = unsigned __int128;
  const uint64_t divisor = std::max<int64_t>(value, 1);
  const auto shift = static_cast<int64_t>(std::bit_width(divisor - 1));
  const uint64_t excess = (uint64_t{1} << shift) - divisor;
  const auto multiplier = static_cast<uint64_t>(excess == 0  ? 0
                                                : spec_.wide ? (Product{excess} << 64) / divisor
                                                             : (excess << 32) / divisor) +
                          1;
  append_counts(std::array{value, static_cast<int64_t>(multiplier), shift});
}

void Launch::add_space(const IterationSpace& space, int64_t width) {
  add_counts({space.runs(width), space.first().length});
  for (const Axis& axis : space.axes)
    append_divisor(&axis == &space.first() ? divide_up(axis.length, width) : axis.length);
  for (const Axis& axis : space.axes) append_counts(axis.strides);
}

pk_arg Launch::argument_for(const Array& array) const {
  if (array.storage == nullptr) return pk_arg_address(0);
  context_.check_device(array);
  return pk_arg_buffer_range(array.storage->buffer.get(), array.offset, 0);
}

void Launch::clear_arguments() {
  args_.truncate(0);
  bytes_.truncate(0);
}

void Launch::prepare() {
  if (kernel_ != nullptr) return;
  auto& kernels = context_.device().kernels;
  const Fingerprint key = key_of(spec_);
  {
    const std::lock_guard lock(global_mutex(Lock::array_tables));
    if (const auto found = kernels.find(key); found != kernels.end()) kernel_ = found->second.get();
  }
  if (kernel_ == nullptr) {
    Owned<pk_kernel> compiled = compile(context_.device().handle.get(), spec_);
    if (spec_.probes_type()) learn_own_type(spec_.arrays->expression().deduction, compiled.get());
    const std::lock_guard lock(global_mutex(Lock::array_tables));
    kernel_ = kernels.try_emplace(key, std::move(compiled)).first->second.get();
  }
  if (spec_.probes_type()) check_guess(spec_.arrays->expression().deduction);
}

void Launch::run(int64_t blocks) {
  if (blocks > INT32_MAX)
    fail(PK_ERROR_OUT_OF_RANGE, "the work needs {} blocks, more than a launch has; split the array", blocks);
  blocks_ = blocks;
  prepare();
  if (epoch_place_) {
    const uint32_t epoch = context_.next_epoch();
    std::memcpy(&bytes_[*epoch_place_], &epoch, sizeof epoch);
  }
  SmallVector<pk_arg, 24> args;
  for (const pk_arg& arg : args_) {
    if (args.push_back(arg).kind == PK_ARG_BYTES) args.back().value += reinterpret_cast<uintptr_t>(bytes_.data());
  }
  if (const KernelArrays* arrays = spec_.arrays) {
    for (const Operand& operand : arrays->expression().operands) {
      args.push_back(operand.kind == Operand::Kind::number
                         ? pk_arg_bytes(operand.number.data(), size_of(widened(operand.seen)))
                     : operand.kind == Operand::Kind::position ? pk_arg_i64(operand.array.offset)
                                                               : argument_for(operand.array));
    }
    for (const Array& output : arrays->outputs()) args.push_back(argument_for(output));
    if (spec_.probes_type()) args.push_back(pk_arg_address(0));
  }
  const pk_launch_config config = pk_launch_config_1d(blocks, threads_);
  check(pk_launch(context_.queue(), kernel_, &config, args.data(), args.size()));
}

void Launch::repeat(const KernelArrays& arrays) {
  spec_.arrays = &arrays;
  run(blocks_);
}

}  // namespace pk::array
