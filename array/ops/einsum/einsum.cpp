// Einstein sums, as views, reductions and matrix products. It calls the public functions, so that its steps are fused
// and planned as a caller's would be.
#include <polykern/algorithms.h>

#include <cmath>

#include "array/model/shape.hpp"
#include "array/ops/einsum/subscripts.hpp"

using namespace pk::array;

namespace {

using Labels = std::string;
using Axes = SmallVector<int32_t, 6>;

bool has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

// Those of `labels` that are in `others`, or with `wanted` false are not.
Labels among(Labels labels, const Labels& others, bool wanted = true) {
  std::erase_if(labels, [&](char label) { return has(others, label) != wanted; });
  return labels;
}

Labels joined(const Labels& first, const Labels& second) { return first + among(second, first, false); }

// An array with a label for each axis.
struct Factor {
  Owned<pk_array> array;
  Labels labels;

  pk_array_info info() const { return info_from(pk_array_get_info, array.get()); }

  Axes axes_of(const Labels& chosen) const {
    Axes axes;
    for (const char label : chosen) axes.push_back(static_cast<int32_t>(labels.find(label)));
    return axes;
  }

  // A view with these axes, of which those that it lacks have the length 1.
  Owned<pk_array> arranged(const Labels& order) const {
    const Axes own = axes_of(among(order, labels));
    const Axes added = Factor{nullptr, order}.axes_of(among(order, labels, false));
    const auto turned = make<pk_array>(pk_array_transpose, array.get(), own.data(), own.size());
    return make<pk_array>(pk_array_expand, turned.get(), added.data(), added.size());
  }
};

class EinsteinSum {
 public:
  EinsteinSum(pk_queue queue, const Subscripts& subscripts, std::span<const pk_array> operands)
      : queue_(queue), result_(subscripts.result) {
    std::vector<pk_value> values;
    for (size_t index = 0; index < operands.size(); ++index) {
      values.push_back(pk_value_array(operands[index]));
      factors_.push_back({make<pk_array>(pk_array_index, operands[index], nullptr, 0), subscripts.operands[index]});
    }
    check(pk_result_type(queue, values.data(), values.size(), &dtype_));
    lengths_.fill(1);
    for (Factor& factor : factors_) take_diagonals(factor);
    for (const Factor& factor : factors_) note_lengths(factor);
    for (Factor& factor : factors_) drop_broadcast_axes(factor);
    for (Factor& factor : factors_) sum_own_axes(factor);
  }

  Owned<pk_array> compute() {
    while (factors_.size() > 1) {
      const auto [first, second] = best_pair();
      factors_[first] = contract(factors_[first], factors_[second]);
      factors_.erase(factors_.begin() + static_cast<ptrdiff_t>(second));
    }
    return factors_[0].arranged(result_);
  }

 private:
  static void take_diagonals(Factor& factor) {
    for (size_t axis = 0; axis < factor.labels.size();) {
      const char label = factor.labels[axis];
      const size_t twin = factor.labels.find(label, axis + 1);
      if (twin == Labels::npos) {
        ++axis;
        continue;
      }
      const int64_t* shape = factor.info().shape;
      if (shape[axis] != shape[twin]) fail_lengths(label, shape[axis], shape[twin]);
      factor.array = make<pk_array>(pk_array_diagonal, factor.array.get(), 0, axis, twin);
      factor.labels.erase(twin, 1).erase(axis, 1).push_back(label);
    }
  }

  [[noreturn]] static void fail_lengths(char label, int64_t first, int64_t second) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the axes under '{}' have the lengths {} and {}; they must be equal",
         label <= PK_MAX_RANK ? "..." : std::string(1, label), first, second);
  }

  void note_lengths(const Factor& factor) {
    const int64_t* shape = factor.info().shape;
    for (size_t axis = 0; axis < factor.labels.size(); ++axis) {
      int64_t& known = lengths_.at(factor.labels[axis]);
      if (known != 1 && shape[axis] != 1 && shape[axis] != known) fail_lengths(factor.labels[axis], known, shape[axis]);
      if (known == 1) known = shape[axis];
    }
  }

  void drop_broadcast_axes(Factor& factor) const {
    const int64_t* shape = factor.info().shape;
    Labels dropped;
    for (size_t axis = 0; axis < factor.labels.size(); ++axis) {
      if (shape[axis] != lengths_.at(factor.labels[axis])) dropped += factor.labels[axis];
    }
    if (dropped.empty()) return;
    const Axes axes = factor.axes_of(dropped);
    factor = {make<pk_array>(pk_array_squeeze, factor.array.get(), axes.data(), axes.size()),
              among(factor.labels, dropped, false)};
  }

  // Of the result and of all other factors.
  Labels needed_beside(const Factor& first, const Factor& second) const {
    Labels labels = result_;
    for (const Factor& other : factors_) {
      if (&other != &first && &other != &second) labels = joined(labels, other.labels);
    }
    return labels;
  }

  // Afterwards the factor has the result's type.
  void sum_own_axes(Factor& factor) const {
    const Labels needed = needed_beside(factor, factor);
    const Axes axes = factor.axes_of(among(factor.labels, needed, false));
    if (!axes.empty()) {
      const pk_reduce_options options{.struct_size = sizeof options,
                                      .axes = axes.data(),
                                      .axis_count = static_cast<uint32_t>(axes.size()),
                                      .dtype = dtype_};
      const pk_reduction sum = dtype_ == PK_DTYPE_BOOL ? PK_REDUCE_ANY : PK_REDUCE_SUM;
      factor = {make<pk_array>(pk_array_reduce, queue_, sum, factor.array.get(), &options, nullptr),
                among(factor.labels, needed)};
    } else if (factor.info().dtype != dtype_) {
      factor.array = make<pk_array>(pk_array_copy, queue_, factor.array.get(), dtype_);
    }
  }

  template <class Number>
  Number size_of(const Labels& labels) const {
    Number size = 1;
    for (const char label : labels) size *= static_cast<Number>(lengths_.at(label));
    return size;
  }

  // That whose product is the smallest beside its factors, and in a tie the cheapest.
  std::pair<size_t, size_t> best_pair() const {
    std::pair<size_t, size_t> best(0, 1);
    std::pair<double, double> least(INFINITY, INFINITY);
    for (size_t second = 1; second < factors_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const Factor &left = factors_[first], &right = factors_[second];
        const Labels all = joined(left.labels, right.labels);
        const std::pair cost(size_of<double>(among(all, needed_beside(left, right))) - size_of<double>(left.labels) -
                                 size_of<double>(right.labels),
                             size_of<double>(all));
        if (cost < least) least = cost, best = {first, second};
      }
    }
    return best;
  }

  Shape shape_of(const Labels& labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(lengths_.at(label));
    return shape;
  }

  Owned<pk_array> reshaped(const Owned<pk_array>& array, const Shape& shape) const {
    return make<pk_array>(pk_array_reshape, queue_, array.get(), shape.data(), shape.size(), PK_COPY_IF_NEEDED);
  }

  Owned<pk_array> as_matrices(const Factor& factor, const Labels& batch, const Labels& rows,
                              const Labels& columns) const {
    Shape shape = shape_of(batch);
    shape.push_back(size_of<int64_t>(rows));
    shape.push_back(size_of<int64_t>(columns));
    return reshaped(factor.arranged(batch + rows + columns), shape);
  }

  Factor contract(const Factor& left, const Factor& right) const {
    const Labels needed = needed_beside(left, right), shared = among(left.labels, right.labels);
    const Labels summed = among(shared, needed, false), batch = among(needed, shared);
    if (summed.empty()) {
      const Labels all = among(needed, joined(left.labels, right.labels));
      const std::array views = {left.arranged(all), right.arranged(all)};
      const std::array values = {pk_value_array(views[0].get()), pk_value_array(views[1].get())};
      return {make<pk_array>(pk_array_apply, queue_, PK_FUNCTION_MULTIPLY, values.data(), 2, nullptr), all};
    }
    const Labels rows = among(left.labels, shared, false), columns = among(right.labels, shared, false);
    // The result then lies in the order in which it is wanted.
    if (!rows.empty() && !columns.empty() && needed.find(columns[0]) < needed.find(rows[0]))
      return contract(right, left);
    const auto product = make<pk_array>(pk_array_matmul, queue_, as_matrices(left, batch, rows, summed).get(),
                                        as_matrices(right, batch, summed, columns).get(), nullptr);
    return {reshaped(product, shape_of(batch + rows + columns)), batch + rows + columns};
  }

  pk_queue queue_;
  Labels result_;
  std::vector<Factor> factors_;
  std::array<int64_t, 128> lengths_{};  // by label
  pk_dtype dtype_ = PK_DTYPE_AUTO;
};

}  // namespace

pk_status pk_array_einsum(pk_queue queue, const char* subscripts, const pk_array* operands, uint32_t count,
                          pk_array* result) {
  return named_guard(__func__, [&] {
    pk_array& handle = cleared(result, "result");
    const std::span arrays = required_array(operands, count, "operands");
    std::vector<size_t> ranks;
    for (pk_array array : arrays) ranks.push_back(info_from(pk_array_get_info, array).rank);
    handle = EinsteinSum(queue, Subscripts(required(subscripts, "subscripts"), ranks), arrays).compute().release();
  });
}
