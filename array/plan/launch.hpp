// One launch of one of the library's kernels: the settings that it is compiled with, and its arguments.
#pragma once

#include "array/plan/context.hpp"
#include "array/plan/kernel_source.hpp"

namespace pk::array {

class Launch {
 public:
  Launch(Context& context, const char* kernel, const char* file, int64_t threads, bool wide);

  void set(const char* name, int64_t value) { spec_.settings.push_back({Kind::constant, name, value}); }
  void set_type(const char* name, pk_dtype dtype) { spec_.settings.push_back({Kind::type, name, dtype}); }
  void define(const char* name, int64_t value) { spec_.settings.push_back({Kind::number_macro, name, value}); }
  void define_as(const char* name, const char* literal) {
    spec_.settings.push_back({Kind::macro, name, reinterpret_cast<intptr_t>(literal)});
  }

  // The arrays become the last arguments, and must outlive the launch. The kernel's runs lie along `along`.
  void bind(const KernelArrays& arrays, const Axis* along, pk_dtype result = PK_DTYPE_AUTO);
  void combine_with(const char* code, const char* preamble);
  void allow_faults() { spec_.may_fault = true; }

  // Arguments, in the kernel's order. Counts have the width of the kernel's indices.
  void add_bytes(const void* bytes, size_t size);
  template <class T>
  void add(const T& value) {
    add_bytes(&value, sizeof value);
  }
  void add_counts(std::initializer_list<int64_t> counts);
  void add_space(const IterationSpace& space, int64_t width = 1);
  void add_array(const Array& array) { args_.push_back(argument_for(array)); }  // null without storage

  // These make the last argument, a struct, longer.
  void append_divisor(int64_t value);
  void append_counts(std::span<const int64_t> counts);

  // The next epoch, at this offset in the last argument. Each launch takes a new one.
  void put_epoch(size_t offset) { epoch_place_ = args_.back().value + offset; }

  int64_t threads() const { return threads_; }

  // Forgets the arguments, for another launch of the same kernel.
  void clear_arguments();

  // Compiles the kernel unless the device has it. Running does so too.
  void prepare();
  void run(int64_t blocks);

  // The last launch again, with arrays of the same layout.
  void repeat(const KernelArrays& arrays);

 private:
  using Kind = KernelSpec::Setting::Kind;

  pk_arg argument_for(const Array& array) const;
  void append_bytes(const void* bytes, size_t size);

  Context& context_;
  KernelSpec spec_;
  int64_t threads_;
  int64_t blocks_ = 0;
  std::optional<size_t> epoch_place_;
  pk_kernel kernel_ = nullptr;
  SmallVector<pk_arg, 16> args_;  // those of bytes hold an offset into `bytes_`
  SmallVector<std::byte, 512> bytes_;
};

}  // namespace pk::array
