#include "array/ops/fft/pass.hpp"

#include "array/ops/fft/tables.hpp"
#include "array/plan/launch.hpp"

namespace pk::array::fft {
namespace {

constexpr size_t input_slot = 0, output_slot = 1, turn_slot = 2;

pk_dtype part_type(const Array& array) { return type_of(array.dtype).real; }

bool is_across(const Array& array) {
  for (size_t axis = 0; axis + 1 < array.rank(); ++axis) {
    const int64_t step = std::abs(array.strides[axis]);
    if (array.shape[axis] > 1 && step != 0 && (step < std::abs(array.strides.back()) || array.shape.back() == 1))
      return true;
  }
  return false;
}

bool holds_aligned_pairs(const Array& reals) {
  const int64_t size = size_of(reals.dtype);
  uint64_t bits = reals.address();
  for (size_t axis = 0; axis + 1 < reals.rank(); ++axis) bits |= reals.shape[axis] > 1 ? reals.strides[axis] : 0;
  return reals.strides.back() == size && bits % (2 * size) == 0;
}

// The input or the output of a pass, with strides in real numbers.
struct Side {
  Parts parts = Parts::adjacent;
  int64_t stride, part_stride = 1;
  SideSettings settings{};

  Side(const Array& array, bool takes_pairs) : stride(array.strides.back() / size_of(part_type(array))) {
    if (takes_pairs) {
      parts = holds_aligned_pairs(array) ? Parts::adjacent : Parts::apart;
      part_stride = stride;
      stride *= 2;
    } else if (!is_complex(array.dtype)) {
      parts = Parts::absent;
      part_stride = 0;
    }
    settings = {.is_dense = stride == (parts == Parts::absent ? 1 : 2), .is_across = is_across(array)};
  }
};

// Neighbouring lines lie close together on a side that needs them to.
IterationSpace space_of(const Pass& pass, size_t leading_slot) {
  const int64_t size = size_of(part_type(pass.input));
  IterationSpace space;
  for (size_t axis = pass.input.rank() - 1; axis-- > 0;) {
    if (pass.input.shape[axis] == 1) continue;
    space.axes.push_back({pass.input.shape[axis],
                          {pass.input.strides[axis] / size, pass.output.strides[axis] / size,
                           pass.turns.empty() ? 0 : pass.turns[axis]}});
  }
  if (space.axes.empty()) space.axes.push_back({1, {0, 0, 0}});
  space.order_by(leading_slot);
  space.merge();
  return space;
}

bool reaches_far(const Array& array) {
  const Array::Extent extent = array.extent();
  return needs_wide_indices(std::max((extent.end - extent.begin) / size_of(part_type(array)), array.size()));
}

class PassLaunch {
 public:
  PassLaunch(Context& context, const Pass& pass, const Array& chirp)
      : context_(context),
        pass_(pass),
        chirp_(chirp),
        input_(pass.input, pass.symmetry == Symmetry::folded_output),
        output_(pass.output, pass.symmetry == Symmetry::folded_input),
        space_(space_of(pass, output_.settings.is_across > input_.settings.is_across ? output_slot : input_slot)),
        form_(form_for(context.tuning(), pass.length)) {
    form_.is_twiddled = pass.whole_length != 0;
    form_.symmetry = pass.symmetry;
    form_.input_parts = input_.parts;
    form_.output_parts = output_.parts;
    form_.rank = space_.rank();
  }

  bool fits() const { return space_.rank() <= most_batch_axes; }
  void run() const { context_.tuning().serial() ? run_vectors() : run_blocks(); }

 private:
  void run_vectors() const {
    const int64_t lines = vector_block_lines(form_.size, 2 * int64_t{size_of(part_type(pass_.input))});
    Launch launch(context_, "fft::vector_pass", "array/ops/fft/vector_pass.cu", 1, true);
    launch.add_arguments<VectorArguments>([&](auto& arguments) {
      arguments.form = form_;
      describe(arguments.pass);
      arguments.block_lines = lines;
    });
    finish(launch, lines);
  }

  void run_blocks() const {
    BlockSettings settings{.form = form_, .input = input_.settings, .output = output_.settings};
    const int64_t threads = shape_block(context_.tuning(), batch_of(pass_.input, pass_.output), settings);
    Launch launch(context_, "fft::block_pass", "array/ops/fft/block_pass.cu", threads,
                  reaches_far(pass_.input) || reaches_far(pass_.output));
    launch.configure(settings);
    launch.add_arguments<PassArguments>([&](auto& arguments) { describe(arguments); });
    finish(launch, settings.lines);
  }

  template <class Count>
  void describe(PassArguments<Count>& arguments) const {
    arguments.lines = space_.size();
    arguments.length = pass_.length;
    arguments.root_shift = split_shift(pass_.whole_length);
    for (const auto& [described, side] : {std::pair(&arguments.input, &input_), {&arguments.output, &output_}}) {
      described->stride = side->stride;
      described->part_stride = side->part_stride;
    }
    for (size_t index = 0; index < space_.axes.size(); ++index) {
      const Axis& axis = space_.axes[index];
      BatchAxis<Count>& described = arguments.axes[index];
      set_divisor(described.length, axis.length);
      described.input = axis.strides[input_slot];
      described.output = axis.strides[output_slot];
      described.turn = axis.strides[turn_slot];
    }
  }

  void finish(Launch& launch, int64_t block_lines) const {
    const pk_dtype part = part_type(pass_.input);
    const pk_dtype dtype = complex_of(part);
    const bool folds = pass_.symmetry == Symmetry::folded_input || pass_.symmetry == Symmetry::folded_output;
    const Array twiddles = stage_twiddles(context_, dtype, form_);
    const Array folding = folds ? fold_roots(context_, dtype, pass_.length) : Array();
    const Array splitting = form_.is_twiddled != 0 ? split_roots(context_, dtype, pass_.whole_length) : Array();

    launch.define_type("Part", part);
    launch.add_number("sign", encode(pk_value_float(pass_.scales.sign), part), part);
    launch.add_number("real_scale", encode(pk_value_float(pass_.scales.real), part), part);
    launch.add_number("imaginary_scale", encode(pk_value_float(pass_.scales.imaginary), part), part);
    launch.add_array("input", pass_.input);
    launch.add_array("output", pass_.output);
    launch.add_array("twiddles", twiddles);
    launch.add_array("fold_roots", folding);
    launch.add_array("split_roots", splitting);
    launch.add_array("chirp", chirp_);
    launch.add_array("chirp_spectrum", form_.is_chirped != 0 ? chirp_.pick(0, 1) : chirp_);
    launch.run(divide_up(space_.size(), block_lines));
  }

  Context& context_;
  const Pass& pass_;
  const Array& chirp_;
  Side input_, output_;
  IterationSpace space_;
  PassForm form_;
};

}  // namespace

Batch batch_of(const Array& input, const Array& output) {
  return {.lines = output.size() / output.shape.back(),
          .element_size = size_of(complex_of(output.dtype)),
          .is_across = is_across(input) || is_across(output)};
}

std::optional<Array> as_complex(const Array& reals) {
  if (!holds_aligned_pairs(reals)) return std::nullopt;
  Array pairs = reals.slice(reals.rank() - 1, 0, reals.shape.back() / 2, 2);
  pairs.dtype = complex_of(reals.dtype);
  return pairs;
}

void run_pass(Context& context, const Pass& pass, const Array& chirp) {
  if (const PassLaunch launch(context, pass, chirp); launch.fits()) return launch.run();
  // The batch has more axes than a kernel walks, so the host walks the shortest that has no turns.
  const auto cost = [&](size_t axis) {
    const bool stays = pass.input.shape[axis] == 1 || (!pass.turns.empty() && pass.turns[axis] != 0);
    return stays ? INT64_MAX : pass.input.shape[axis];
  };
  const size_t axis = std::ranges::min(checked_axes(nullptr, 0, pass.input.rank() - 1), {}, cost);
  for (int64_t index = 0; index < pass.input.shape[axis]; ++index) {
    run_pass(context,
             {pass.input.slice(axis, index, 1), pass.output.slice(axis, index, 1), pass.length, pass.scales,
              pass.symmetry, pass.whole_length, pass.turns},
             chirp);
  }
}

}  // namespace pk::array::fft
