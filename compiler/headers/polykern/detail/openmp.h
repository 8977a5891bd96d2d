// The calls that Clang makes for OpenMP's directives, over GCC's libgomp. So an object shares its teams of threads
// with those of g++, and links with `g++ -fopenmp`. A directive that needs another call is an error.
#pragma once

extern "C" {
void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
void GOMP_barrier();
bool GOMP_single_start();
void GOMP_critical_start();
void GOMP_critical_end();
void GOMP_critical_name_start(void** lock);
void GOMP_critical_name_end(void** lock);
void GOMP_atomic_start();
void GOMP_atomic_end();
void GOMP_ordered_start();
void GOMP_ordered_end();
void GOMP_loop_end_nowait();
bool GOMP_loop_start(long start, long end, long step, long schedule, long chunk, long* first, long* last, void*, void*);
bool GOMP_loop_ordered_start(long start, long end, long step, long schedule, long chunk, long* first, long* last, void*,
                             void*);
bool GOMP_loop_static_next(long* first, long* last);
bool GOMP_loop_dynamic_next(long* first, long* last);
bool GOMP_loop_guided_next(long* first, long* last);
bool GOMP_loop_runtime_next(long* first, long* last);
bool GOMP_loop_ordered_static_next(long* first, long* last);
bool GOMP_loop_ordered_dynamic_next(long* first, long* last);
bool GOMP_loop_ordered_guided_next(long* first, long* last);
bool GOMP_loop_ordered_runtime_next(long* first, long* last);
}

namespace pk::detail::openmp {

int thread_number() asm("omp_get_thread_num");
int team_size() asm("omp_get_num_threads");

inline thread_local unsigned asked_threads = 0;

constexpr int max_captures = 128;

struct Region {
  void (*body)(...);
  void* captures[max_captures];
};

// A function may be given more arguments than it takes.
template <size_t... index>
void call_body(const Region& region, std::index_sequence<index...>) {
  int thread = thread_number();
  region.body(&thread, &thread, region.captures[index]...);
}

// Clang has normalised every loop to count up by 1.
template <class Index>
void share_statically(int schedule, int* is_last, Index* lower, Index* upper, long& stride, long chunk) {
  constexpr int in_chunks = 33;
  constexpr int in_simd_chunks = 45;
  const unsigned long count = static_cast<unsigned long>(*upper - *lower) + 1;
  const unsigned long threads = team_size();
  const unsigned long thread = thread_number();
  unsigned long start = thread * (count / threads) + (thread < count % threads ? thread : count % threads);
  unsigned long size = count / threads + (thread < count % threads);
  stride = count;
  *is_last = size != 0 && start + size == count;
  if ((schedule & 0xff) == in_chunks || (schedule & 0xff) == in_simd_chunks) {
    size = chunk < 1 ? 1 : static_cast<unsigned long>(chunk) < count ? chunk : count;
    const unsigned long chunks = (count - 1) / size + 1;
    stride = size * (threads < chunks ? threads : chunks);
    start = thread < chunks ? thread * size : count;
    *is_last = thread == (chunks - 1) % threads;
    if (thread >= chunks) size = 0;
  }
  *lower += start;
  *upper = *lower + size - 1;
}

// A thread's place in a loop whose rounds libgomp hands out.
struct Loop {
  bool (*next)(long* first, long* last);
  long first, last, end;
  bool has_rounds, is_fresh;
  Loop* outer;
};

inline thread_local Loop* innermost_loop = nullptr;

inline void start_loop(int schedule, long lower, long upper, long chunk) {
  enum Kind { at_run_time, fixed, dynamic, guided };
  constexpr long monotonic = 0x80000000;
  constexpr int ordered_offset = 32;
  int number = schedule & 0xff;
  const bool is_ordered = number >= 2 * ordered_offset;
  if (is_ordered) number -= ordered_offset;
  const Kind kind = number == 35 ? dynamic : number == 36 ? guided : number == 37 ? at_run_time : fixed;
  if (kind == fixed && number != 33) chunk = 0;
  static constexpr decltype(Loop::next) steps[2][4] = {
      {GOMP_loop_runtime_next, GOMP_loop_static_next, GOMP_loop_dynamic_next, GOMP_loop_guided_next},
      {GOMP_loop_ordered_runtime_next, GOMP_loop_ordered_static_next, GOMP_loop_ordered_dynamic_next,
       GOMP_loop_ordered_guided_next}};
  Loop* loop = new Loop{steps[is_ordered][kind], 0, 0, upper + 1, false, true, innermost_loop};
  innermost_loop = loop;
  loop->has_rounds = (is_ordered ? GOMP_loop_ordered_start : GOMP_loop_start)(
      lower, loop->end, 1, kind | monotonic, chunk, &loop->first, &loop->last, nullptr, nullptr);
}

template <class Index>
int next_rounds(int* is_last, Index* lower, Index* upper) {
  Loop* loop = innermost_loop;
  if (!loop->is_fresh) loop->has_rounds = loop->next(&loop->first, &loop->last);
  loop->is_fresh = false;
  if (!loop->has_rounds) {
    GOMP_loop_end_nowait();
    innermost_loop = loop->outer;
    delete loop;
    return 0;
  }
  *lower = loop->first;
  *upper = loop->last - 1;
  *is_last = loop->last == loop->end;
  return 1;
}

}  // namespace pk::detail::openmp

// compiler/programs/openmp.cpp drops those that the source does not need.
#define __PK_OPENMP extern "C" inline __attribute__((used, visibility("hidden")))

__PK_OPENMP int __kmpc_global_thread_num(void*) { return pk::detail::openmp::thread_number(); }
__PK_OPENMP void __kmpc_push_num_threads(void*, int, int count) { pk::detail::openmp::asked_threads = count; }
__PK_OPENMP void __kmpc_push_proc_bind(void*, int, int) {}
__PK_OPENMP void __kmpc_barrier(void*, int) { GOMP_barrier(); }
__PK_OPENMP void __kmpc_flush(void*) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__PK_OPENMP int __kmpc_single(void*, int) { return GOMP_single_start(); }
__PK_OPENMP void __kmpc_end_single(void*, int) {}
__PK_OPENMP int __kmpc_master(void*, int) { return pk::detail::openmp::thread_number() == 0; }
__PK_OPENMP void __kmpc_end_master(void*, int) {}
__PK_OPENMP int __kmpc_masked(void*, int, int thread) { return pk::detail::openmp::thread_number() == thread; }
__PK_OPENMP void __kmpc_end_masked(void*, int) {}
__PK_OPENMP void __kmpc_ordered(void*, int) { GOMP_ordered_start(); }
__PK_OPENMP void __kmpc_end_ordered(void*, int) { GOMP_ordered_end(); }
__PK_OPENMP void __kmpc_for_static_fini(void*, int) {}
__PK_OPENMP void __kmpc_dispatch_deinit(void*, int) {}

// That file gives a named section g++'s lock, and the section without a name a null one.
__PK_OPENMP void __kmpc_critical(void*, int, void** lock) {
  lock != nullptr ? GOMP_critical_name_start(lock) : GOMP_critical_start();
}
__PK_OPENMP void __kmpc_end_critical(void*, int, void** lock) {
  lock != nullptr ? GOMP_critical_name_end(lock) : GOMP_critical_end();
}

// The result 1 has each thread add its part to the total, here under a lock.
__PK_OPENMP int __kmpc_reduce_nowait(void*, int, int, size_t, void*, void*, void*) { return GOMP_atomic_start(), 1; }
__PK_OPENMP int __kmpc_reduce(void*, int, int, size_t, void*, void*, void*) { return GOMP_atomic_start(), 1; }
__PK_OPENMP void __kmpc_end_reduce_nowait(void*, int, void*) { GOMP_atomic_end(); }
__PK_OPENMP void __kmpc_end_reduce(void*, int, void*) { GOMP_atomic_end(), GOMP_barrier(); }

__PK_OPENMP void __kmpc_fork_call(void*, int count, void (*body)(...), ...) {
  using namespace pk::detail::openmp;
  Region region{body, {}};
  __builtin_va_list captures;
  __builtin_va_start(captures, body);
  for (int index = 0; index < count; ++index) region.captures[index] = __builtin_va_arg(captures, void*);
  __builtin_va_end(captures);
  const unsigned threads = asked_threads;
  asked_threads = 0;
  const auto run = [](void* data) { call_body(*static_cast<Region*>(data), std::make_index_sequence<max_captures>()); };
  GOMP_parallel(run, &region, threads, 0);
}

// A region whose `if` clause is false.
extern "C" void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
extern "C" void GOMP_parallel_end();
__PK_OPENMP void __kmpc_serialized_parallel(void*, int) {
  pk::detail::openmp::asked_threads = 0;
  GOMP_parallel_start(nullptr, nullptr, 1);
}
__PK_OPENMP void __kmpc_end_serialized_parallel(void*, int) { GOMP_parallel_end(); }

#define __PK_OPENMP_LOOPS(suffix, Index, Step)                                                                         \
  __PK_OPENMP void __kmpc_for_static_init_##suffix(void*, int, int schedule, int* is_last, Index* lower, Index* upper, \
                                                   Step* stride, Step, Step chunk) {                                   \
    long wide_stride;                                                                                                  \
    pk::detail::openmp::share_statically(schedule, is_last, lower, upper, wide_stride, chunk);                         \
    *stride = wide_stride;                                                                                             \
  }                                                                                                                    \
  __PK_OPENMP void __kmpc_dispatch_init_##suffix(void*, int, int schedule, Index lower, Index upper, Step,             \
                                                 Step chunk) {                                                         \
    pk::detail::openmp::start_loop(schedule, lower, upper, chunk);                                                     \
  }                                                                                                                    \
  __PK_OPENMP int __kmpc_dispatch_next_##suffix(void*, int, int* is_last, Index* lower, Index* upper, Step* step) {    \
    *step = 1;                                                                                                         \
    return pk::detail::openmp::next_rounds(is_last, lower, upper);                                                     \
  }                                                                                                                    \
  __PK_OPENMP void __kmpc_dispatch_fini_##suffix(void*, int) {}
__PK_OPENMP_LOOPS(4, int, int)
__PK_OPENMP_LOOPS(4u, unsigned, int)
__PK_OPENMP_LOOPS(8, long, long)
__PK_OPENMP_LOOPS(8u, unsigned long, long)

#undef __PK_OPENMP_LOOPS
#undef __PK_OPENMP
