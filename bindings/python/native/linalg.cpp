// The functions of linalg.h, for polykern.linalg.
#include <polykern/linalg.h>

#include "values.hpp"

namespace pk::python {
namespace {

// call(queue, outputs) gets `count` outputs, of which those that are not wanted are null, and left out of the tuple.
template <size_t count, class Call>
ArrayTuple compute_several(const Array& a, const bool (&wanted)[count], const Call& call) {
  std::array<pk_array, count> handles{};
  std::array<pk_array*, count> outputs{};
  for (size_t index = 0; index < count; ++index) outputs.at(index) = wanted[index] ? &handles.at(index) : nullptr;
  run(call, a.device.queue(), outputs.data());
  nb::list results;
  for (pk_array handle : handles) {
    if (handle != nullptr) results.append(as_result(Array(a.device, handle)));
  }
  return nb::tuple(results);
}

// The same for a function that has one result, and `info` after it.
template <class Function, class... Arguments>
Array compute_or_raise(const Function& function, const Array& a, const Arguments&... arguments) {
  Array result(a.device);
  run(function, a.device.queue(), a, arguments..., &result.handle, nullptr);
  return result;
}

void bind_systems(nb::module_& module) {
  module.def("_solve", [](const Array& a, const Array& b) { return compute_or_raise(pk_linalg_solve, a, b); });
  module.def("_inverse", [](const Array& a) { return compute_or_raise(pk_linalg_inverse, a); });
  module.def("_cholesky",
             [](const Array& a, uint64_t flags) { return compute_or_raise(pk_linalg_cholesky, a, flags); });
  module.def("_solve_triangular", [](const Array& a, const Array& b, uint64_t flags) {
    return compute(a.device, pk_linalg_solve_triangular, a, b, flags, nullptr);
  });
  module.def("_lu", [](const Array& a) {
    return compute_several(a, {true, true, true},
                           [&](pk_queue queue, auto out) { return pk_linalg_lu(queue, a, out[0], out[1], out[2]); });
  });
  module.def("_lu_solve", [](const Array& factors, const Array& pivots, const Array& b, uint64_t flags) {
    return compute(factors.device, pk_linalg_lu_solve, factors, pivots, b, flags);
  });
  module.def("_determinant", [](const Array& a, bool is_split) {
    return compute_several(a, {!is_split, is_split, is_split}, [&](pk_queue queue, auto out) {
      return pk_linalg_determinant(queue, a, out[0], out[1], out[2]);
    });
  });
  module.def(
      "_least_squares",
      [](const Array& a, const Array& b, const Operand& tolerance) {
        return compute_several(a, {true, true, true, true}, [&](pk_queue queue, auto out) {
          return pk_linalg_least_squares(queue, a, b, tolerance.pointer(), out[0], out[3], out[1], out[2]);
        });
      },
      "a"_a, "b"_a, "tolerance"_a.none());
}

void bind_decompositions(nb::module_& module) {
  module.def("_qr", [](const Array& a, uint64_t flags, bool with_q) {
    return compute_several(a, {with_q, true},
                           [&](pk_queue queue, auto out) { return pk_linalg_qr(queue, a, flags, out[0], out[1]); });
  });
  module.def("_householder", [](const Array& a) {
    return compute_several(a, {true, true},
                           [&](pk_queue queue, auto out) { return pk_linalg_householder(queue, a, out[0], out[1]); });
  });
  module.def("_eigh", [](const Array& a, uint64_t flags, bool with_vectors) {
    return compute_several(a, {true, with_vectors}, [&](pk_queue queue, auto out) {
      return pk_linalg_eigh(queue, a, flags, out[0], out[1], nullptr);
    });
  });
  module.def("_svd", [](const Array& a, uint64_t flags, bool with_vectors) {
    return compute_several(a, {with_vectors, true, with_vectors}, [&](pk_queue queue, auto out) {
      return pk_linalg_svd(queue, a, flags, out[0], out[1], out[2], nullptr);
    });
  });
  module.def("_eig", [](const Array& a, bool with_vectors) {
    return compute_several(a, {true, with_vectors},
                           [&](pk_queue queue, auto out) { return pk_linalg_eig(queue, a, out[0], out[1]); });
  });
}

}  // namespace

void bind_linalg(nb::module_& module) {
  bind_systems(module);
  bind_decompositions(module);
  for (const auto& [name, truncates] :
       {std::pair{"_rank", &pk_linalg_rank}, {"_pseudoinverse", &pk_linalg_pseudoinverse}}) {
    module.def(
        name,
        [function = truncates](const Array& a, const Operand& tolerance) {
          return as_result(compute(a.device, function, a, tolerance.pointer()));
        },
        "a"_a, "tolerance"_a.none());
  }
  module.def("_matrix_power",
             [](const Array& a, int64_t exponent) { return compute(a.device, pk_linalg_matrix_power, a, exponent); });
  module.def(
      "_vector_norm",
      [](const Array& x, double order, const Axes& axes, uint64_t flags) {
        return as_result(compute(x.device, pk_linalg_vector_norm, x, order, axes.data(), axes.size(), flags));
      },
      "x"_a, "order"_a, "axes"_a.none(), "flags"_a);
  module.def("_matrix_norm", [](const Array& a, pk_matrix_norm kind, uint64_t flags) {
    return as_result(compute(a.device, pk_linalg_matrix_norm, a, kind, flags));
  });
}

}  // namespace pk::python
