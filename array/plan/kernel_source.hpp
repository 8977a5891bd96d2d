// What a kernel's source is made from, and compiling it.
#pragma once

#include "array/plan/kernel_arrays.hpp"

namespace pk::array {

// The strings outlive the launch, and the names are literals.
struct KernelSpec {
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

  const KernelArrays* arrays = nullptr;
  SmallVector<int8_t, 8> steps;     // of each slot: its stride where that is -1, 0 or 1; else 2
  pk_dtype result = PK_DTYPE_AUTO;  // what the expression's value is then converted to
  const char* combine = nullptr;    // the caller's operator, and its declarations
  const char* combine_preamble = nullptr;
  bool may_fault = false;  // no thread waits for another, so the caller's code may end one

  // The kernel then has a last parameter whose type tells that of the expression's value.
  bool probes_type() const { return arrays != nullptr && arrays->expression().deduction.is_wanted(); }
};

Owned<pk_kernel> compile(pk_device device, const KernelSpec& spec);

}  // namespace pk::array
