#include "array/plan/own_type.hpp"
#include "array/plan/launch.hpp"

namespace pk::array {

pk_dtype find_own_type(Context& context, const Expression& expression) {
  const Deduction& deduction = expression.deduction;
  if (known_own_type(deduction) == PK_DTYPE_AUTO) {
    // The kernel converts the value to nothing. Its output only gives a slot to an expression without operands.
    Expression unconverted = expression;
    unconverted.dtype = PK_DTYPE_AUTO;
    const Array output;
    const KernelArrays arrays(unconverted, {&output, 1});
    Launch launch(context, "type_probe", "array/plan/type_probe.cu", context.tuning().threads, false);
    launch.allow_faults();
    launch.bind(arrays, nullptr);
    launch.combine_with(deduction.combine, deduction.combine_preamble);
    launch.prepare();
  }
  return known_own_type(deduction);
}

}  // namespace pk::array
