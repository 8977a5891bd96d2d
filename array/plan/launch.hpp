// One launch of one of the library's kernels: the settings that it is compiled with, and its arguments.
#pragma once

#include "array/plan/iteration_space.hpp"

namespace pk::array {

// What a kernel's source is made from. The strings outlive the call, and the names are literals.
struct Recipe {
  struct Setting {
    enum class Kind : uint64_t { constant, type, macro, number_macro };
    Kind kind;
    const char* name;
    int64_t value;  // or a pk_dtype, or a literal's address
  };

  const char* kernel;  // with `file`, a literal
  const char* file;
  bool wide;
  SmallVector<Setting, 24> settings;

  const Slots* slots = nullptr;
  SmallVector<int8_t, 8> steps;     // of each slot: its stride where that is -1, 0 or 1; else 2
  pk_dtype result = PK_DTYPE_AUTO;  // what the expression's value is then converted to
  const char* combine = nullptr;    // the caller's operator, and its declarations
  const char* combine_preamble = nullptr;
  bool may_fault = false;  // no thread waits for another, so the caller's code may end one

  // The kernel then has a last parameter whose type tells that of the expression's value.
  bool tells_type() const { return slots != nullptr && slots->expression().deduction.is_wanted(); }
};

KernelKey key_of(const Recipe& recipe);

// A hash of the slots' expression and layouts, but not of their numbers or buffers, and of `shape` and `words`.
KernelKey key_of(const Slots& slots, const Shape& shape, std::initializer_list<int64_t> words);

// A hash of all that the C++ type of the expression's value depends on.
KernelKey key_of(const Expression& expression, uint64_t device);

Owned<pk_kernel> compile(pk_device device, const Recipe& recipe);

class Call {
 public:
  Call(Context& context, const char* kernel, const char* file, int64_t threads, bool wide);

  void set(const char* name, int64_t value) { recipe_.settings.push_back({Kind::constant, name, value}); }
  void set_type(const char* name, pk_dtype dtype) { recipe_.settings.push_back({Kind::type, name, dtype}); }
  void define(const char* name, int64_t value) { recipe_.settings.push_back({Kind::number_macro, name, value}); }
  void define_as(const char* name, const char* literal) {
    recipe_.settings.push_back({Kind::macro, name, reinterpret_cast<intptr_t>(literal)});
  }

  // The slots become the last arguments, and must outlive the call. The kernel's runs lie along `along`.
  void bind(const Slots& slots, const Axis* along, pk_dtype result = PK_DTYPE_AUTO);
  void combine_with(const char* code, const char* preamble);
  void allow_faults() { recipe_.may_fault = true; }

  // Arguments, in the kernel's order. Counts have the width of the kernel's indices.
  void add_bytes(const void* bytes, size_t size);
  template <class T>
  void add(const T& value) {
    add_bytes(&value, sizeof value);
  }
  void add_counts(std::initializer_list<int64_t> counts);
  void add_space(const Space& space, int64_t width = 1);
  void add_array(const Array& array) { args_.push_back(argument_for(array)); }  // null without storage

  // These make the last argument, a struct, longer.
  void append_divisor(int64_t value);
  void append_counts(std::span<const int64_t> counts);

  // The board's next epoch, at this offset in the last argument. Each launch takes a new one.
  void put_epoch(size_t offset) { epoch_place_ = args_.back().value + offset; }

  int64_t threads() const { return threads_; }

  // Forgets the arguments, for another launch of the same kernel.
  void clear_arguments();

  // Compiles the kernel unless the device has it. Running does so too.
  void prepare();
  void run(int64_t blocks);

  // The last launch again, with slots of the same layout.
  void repeat(const Slots& slots);

 private:
  using Kind = Recipe::Setting::Kind;

  pk_arg argument_for(const Array& array) const;
  void append_bytes(const void* bytes, size_t size);

  Context& context_;
  Recipe recipe_;
  int64_t threads_;
  int64_t blocks_ = 0;
  std::optional<size_t> epoch_place_;
  pk_kernel kernel_ = nullptr;
  SmallVector<pk_arg, 16> args_;  // those of bytes hold an offset into `bytes_`
  SmallVector<std::byte, 512> bytes_;
};

// Spares a job of one launch its planning, where the queue has lately had one like it. `words` are all that the plan
// and its arguments depend on, beside the slots' layouts and `shape`.
class Memo {
 public:
  Memo(Context& context, const Slots& slots, const Shape& shape, std::initializer_list<int64_t> words)
      : context_(context), slots_(slots), key_(key_of(slots, shape, words)), generation_(context.generation()) {}

  // Whether it has launched the job.
  bool repeats() const;
  void keep(const Call& call) const;

 private:
  Context& context_;
  const Slots& slots_;
  KernelKey key_;
  uint64_t generation_;
};

// The launches of a kernel that uses kernels/look_back.cuh, for `groups` groups of `lines` lines of `tiles` tiles.
class Chain {
 public:
  // It makes the settings for the chain.
  Chain(Context& context, Call& call, int64_t groups, int64_t tiles, int64_t lines, int64_t state_size);

  bool has_one_launch() const { return links_.builds == 0; }

  // Calls add_arguments(board, counters) for each launch, which calls add_links() in its turn.
  template <class AddArguments>
  void run(const AddArguments& add_arguments) {
    for (; true; links_.builds = 0) {
      call_.clear_arguments();
      add_arguments(board_, counters_);
      call_.run(blocks_);
      if (links_.builds == 0) return;
    }
  }

  void add_links() const;

 private:
  struct Links {
    uint32_t tiles, nodes, epoch, builds;
  };

  Call& call_;
  int64_t blocks_;
  Array board_, counters_;
  Links links_;
};

}  // namespace pk::array
