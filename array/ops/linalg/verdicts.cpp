#include "array/ops/linalg/verdicts.hpp"

#include <vector>

#include "array/ops/assign/assign.hpp"

namespace pk::array::linalg {
namespace {

// Reductions and searches use the first words.
constexpr int64_t flag_word = Context::readback_word_count - 1;

// Each starts with NumPy's words, which programs look for.
[[noreturn]] void fail_matrix(Trouble trouble, const std::string& matrix, int code) {
  if (trouble == Trouble::indefinite) {
    fail(PK_ERROR_LINALG, "Matrix is not positive definite: {} fails in its leading {} x {} block", matrix, code, code);
  }
  if (trouble == Trouble::no_spectrum) {
    fail(PK_ERROR_LINALG, "The iteration did not converge: {} {}", matrix,
         code < 0 ? "holds a NaN or an infinity" : "needs too many steps");
  }
  if (code < 0) fail(PK_ERROR_OUT_OF_RANGE, "pivot {} of {} names no row", -code - 1, matrix);
  fail(PK_ERROR_LINALG, "Singular matrix: {} has no pivot in column {}; use least squares", matrix, code - 1);
}

}  // namespace

Verdicts::Verdicts(Context& context, const Batch& batch, bool raises)
    : context_(context), batch_(batch), codes_(context.allocate(PK_DTYPE_INT32, {batch.count()})) {
  if (!raises) return;
  context.readback_words()[flag_word] = 0;
  any_failed_ = context.readback(PK_DTYPE_INT64, flag_word);
}

void Verdicts::pass_all() const { assign(context_, codes_, pk_value_int(0)); }

Array Verdicts::finish(Trouble trouble) const {
  if (any_failed_.storage == nullptr) return batch_.restore(codes_);
  context_.wait();
  if (context_.readback_words()[flag_word] == 0) return {};
  std::vector<int32_t> codes(codes_.size());
  context_.read(codes_, 0, codes.data(), codes_.size() * size_of(codes_.dtype));
  const auto failed = std::ranges::find_if(codes, [](int32_t code) { return code != 0; });
  if (failed != codes.end()) fail_matrix(trouble, batch_.describe_matrix(failed - codes.begin()), *failed);
  return {};
}

}  // namespace pk::array::linalg
