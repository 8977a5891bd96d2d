#include "array/plan/context.hpp"

#include <polykern/runtime.h>

#include <pthread.h>

#include <bit>
#include <utility>

#include "array/expression/deduction.hpp"

namespace pk::array {
namespace {

constexpr uint32_t last_epoch = uint32_t{1} << 31;

// Under Lock::array_tables.
struct Registry {
  Registry() {
    pthread_atfork(nullptr, nullptr, [] {
      for (const auto& [queue, context] : immortal<Registry>().contexts) context->start_anew();
    });
  }

  std::unordered_map<pk_queue, std::shared_ptr<Context>> contexts;
  std::unordered_map<uint64_t, std::weak_ptr<Device>> devices;
};

void forget(void* queue) {
  decltype(Registry::contexts)::node_type dropped_after_the_lock;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  dropped_after_the_lock = immortal<Registry>().contexts.extract(static_cast<pk_queue>(queue));
}

std::shared_ptr<Device> device_of(pk_queue queue) {
  auto fresh = std::make_shared<Device>(Device{make<pk_device>(pk_queue_get_device, queue)});
  fresh->id = identify(fresh->handle.get());
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  std::weak_ptr<Device>& known = immortal<Registry>().devices[fresh->id];
  if (auto device = known.lock()) return device;
  known = fresh;
  return fresh;
}

std::shared_ptr<Context> context_of(pk_queue queue) {
  auto& contexts = immortal<Registry>().contexts;
  {
    const std::lock_guard lock(global_mutex(Lock::array_tables));
    if (const auto found = contexts.find(queue); found != contexts.end()) return found->second;
  }
  const auto fresh = std::make_shared<Context>(queue, device_of(queue));
  check(pk_queue_on_release(queue, forget, queue));
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  return contexts.emplace(queue, fresh).first->second;
}

Context::WaitCallback callback_of_thread() {
  Context::WaitCallback callback;
  pk_thread_get_wait_callback(&callback.function, &callback.user_data);
  return callback;
}

}  // namespace

// Callbacks run during a wait, and may call the library.
class Context::Unlocked {
 public:
  explicit Unlocked(Context& context) : context_(context) { context_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    context_.mutex_.lock();
    context_.holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }

 private:
  Context& context_;
};

LockedContext::LockedContext(pk_queue queue) : context_(context_of(queue)) {
  // A wait callback has called us in the middle of an operation, whose scratch memory must stay as it is.
  if (context_->holder_.load(std::memory_order_relaxed) == std::this_thread::get_id()) {
    context_ = std::make_shared<Context>(queue, context_->device_);
  }
  context_->lock();
  if (const Context::WaitCallback own = context_->wait_callback_; own.function != nullptr) {
    displaced_ = callback_of_thread();
    pk_thread_set_wait_callback(own.function, own.user_data);
  }
  context_->begin_operation();
}

LockedContext::~LockedContext() {
  context_->unlock();
  if (displaced_) pk_thread_set_wait_callback(displaced_->function, displaced_->user_data);
}

void Context::begin_operation() {
  uses_lent_memory_ = false;
  if (!std::exchange(has_used_scratch_, false)) return;
  // No operation's numbers pass through these to the next, so its faults must not either.
  for (const Array* scratch : {&counters_, &partial_results_}) {
    if (scratch->storage != nullptr) pk_buffer_discard(scratch->storage->buffer.get());
  }
}

void Context::end_launch(bool uses_scratch) {
  has_used_scratch_ = has_used_scratch_ || uses_scratch;
  // Unlike a wait for the queue, this leaves faults to whoever reads their results.
  uint32_t is_done = 0;
  if (uses_lent_memory_)
    check(pk_event_wait_quietly(make<pk_event>(pk_event_record, queue_).get(), UINT64_MAX, &is_done));
}

// Its holder may be compiling, or held back by a full queue.
void Context::lock() {
  using namespace std::chrono_literals;
  while (!mutex_.try_lock() && !mutex_.try_lock_until(std::chrono::system_clock::now() + 50ms)) {
    const WaitCallback callback = callback_of_thread();
    if (callback.function != nullptr && callback.function(callback.user_data) != 0) {
      fail(PK_ERROR_TIMEOUT, "the wait for another thread's use of the queue was given up");
    }
  }
  holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

void Context::unlock() {
  holder_.store({}, std::memory_order_relaxed);
  mutex_.unlock();
}

Context::Context(pk_queue queue, std::shared_ptr<Device> device)
    : queue_(queue),
      device_(std::move(device)),
      tuning_(tuning_for(info_from(pk_device_get_info, device_->handle.get()))) {}

void Context::start_anew() {
  std::construct_at(&mutex_);
  holder_ = std::thread::id();
  for (Array* scratch : {&counters_, &partial_results_, &readback_}) std::construct_at(scratch);
  std::construct_at(&cached_launches_);
  readback_words_ = nullptr;
}

Array Context::allocate(pk_memory_kind kind, pk_dtype dtype, const Shape& shape) const {
  check_size(shape);
  Array array{std::make_shared<Storage>(), 0, dtype, shape, row_major_strides(shape, size_of(dtype))};
  array.storage->buffer = make<pk_buffer>(pk_buffer_create, device_->handle.get(), kind, array.size() * size_of(dtype));
  array.storage->device = device_->id;
  return array;
}

Array Context::allocate(pk_dtype dtype, const Shape& shape) const {
  if (needs_doubles(dtype) && !doubles()) {
    fail(PK_ERROR_UNSUPPORTED, "the device has no doubles, which {} needs; use {}", name_of(dtype),
         name_of(available(dtype, false)));
  }
  return allocate(PK_MEMORY_DEVICE, dtype, shape);
}

Array Context::target(const Array* into, pk_dtype dtype, const Shape& shape) const {
  if (into == nullptr) return allocate(dtype, shape);
  if (into->shape != shape) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the result has the shape {}, but `into` has {}", describe(shape),
         describe(into->shape));
  }
  if (!takes_kind_of(into->dtype, dtype)) {
    fail(PK_ERROR_INVALID_TYPE, "the result is {}, which `into`, of {}, can't hold; convert it yourself",
         name_of(dtype), name_of(into->dtype));
  }
  check_writable(*into);
  return *into;
}

void Context::check_device(const Array& array) const {
  if (array.storage->device != device_->id) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the {} array of shape {} is on another device than the queue; copy it there",
         name_of(array.dtype), describe(array.shape));
  }
  uses_lent_memory_ = uses_lent_memory_ || array.storage->is_lent_by_host;
}

Array Context::scratch(Array& kept, int64_t size) {
  // Clearing more than this takes little time beside the work that needs it, so it is not held on to.
  constexpr int64_t most_kept = 8 << 20;
  if (kept.storage != nullptr && kept.shape[0] >= size) return kept;
  ++generation_;
  const bool keeps = size <= most_kept;
  if (keeps) size = static_cast<int64_t>(std::bit_ceil(std::max<uint64_t>(size, 64 << 10)));
  Array fresh = allocate(PK_DTYPE_UINT8, {size});
  const uint32_t zero = 0;
  check(pk_buffer_fill(queue_, fresh.storage->buffer.get(), 0, size, &zero, sizeof zero));
  if (keeps) kept = fresh;
  return fresh;
}

Array Context::partial_results(int64_t words) {
  // The epochs start again in clean memory, well before they would wrap.
  if (epoch_ >= last_epoch) {
    partial_results_ = {};
    epoch_ = 0;
  }
  return scratch(partial_results_, words * 8);
}

uint32_t Context::next_epoch() {
  // Cached launches must go by partial_results() again.
  if (epoch_ >= last_epoch) ++generation_;
  return epoch_ += 2;
}

void Context::drop_counters() {
  counters_ = {};
  ++generation_;
}

Array Context::readback(pk_dtype dtype, int64_t word) {
  readback_words();
  return {readback_.storage, word * 8, dtype};
}

std::span<int64_t> Context::readback_words() {
  if (readback_words_ == nullptr) {
    readback_ = allocate(PK_MEMORY_PINNED, PK_DTYPE_INT64, {readback_word_count});
    const pk_buffer_info info = info_from(pk_buffer_get_info, readback_.storage->buffer.get());
    readback_words_ = static_cast<int64_t*>(info.host);
  }
  return {readback_words_, readback_word_count};
}

void Context::wait() {
  // Whoever comes meanwhile gets another readback buffer, and so do all after a wait that failed: a kernel may yet
  // write here.
  readback_words();
  const Array readback = std::exchange(readback_, {});
  int64_t* const readback_words = std::exchange(readback_words_, nullptr);
  read(readback, 0, nullptr, 0);
  check(pk_buffer_discard(readback.storage->buffer.get()));
  readback_ = readback;
  readback_words_ = readback_words;
}

void Context::read(const Array& array, int64_t offset, void* host, int64_t size) {
  const Unlocked unlocked(*this);
  check(pk_buffer_read(queue_, array.storage->buffer.get(), offset, host, size));
}

}  // namespace pk::array

pk_status pk_array_set_wait_callback(pk_queue queue, pk_wait_callback callback, void* user_data) {
  using namespace pk::array;
  return named_guard(__func__, [&] { LockedContext(queue)->set_wait_callback({callback, user_data}); });
}
