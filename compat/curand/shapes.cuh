// The distributions of the host calls. One draw from a state writes `width` values, and a quasi-random point
// gives one.
#pragma once

#include <curand_kernel.h>

#include <cmath>
#include <variant>

namespace pk::rand {

template <class Word>
struct Words {
  using Value = Word;
  static constexpr int width = 1;

  template <class State>
  __host__ __device__ void operator()(State* state, Value* values) const {
    *values = curand(state);
  }

  __host__ __device__ Value of_point(Word point) const { return point; }
};

template <class Real>
struct Uniform {
  using Value = Real;
  static constexpr int width = 1;

  template <class State>
  __host__ __device__ void operator()(State* state, Value* values) const {
    if constexpr (sizeof(Real) == 4) {
      *values = detail::draw_float(state);
    } else {
      *values = detail::draw_double(state);
    }
  }

  template <class Word>
  __host__ __device__ Value of_point(Word point) const {
    return sizeof(Real) == 4 ? Real(detail::unit_float(point)) : Real(detail::unit_double(point));
  }
};

template <class Real>
struct Normal {
  using Value = Real;
  static constexpr int width = 2;

  __host__ __device__ Real of_standard(Real normal) const {
    return is_logarithmic ? detail::LogNormal<Real>{mean, deviation}(normal) : mean + deviation * normal;
  }

  template <class State>
  __host__ __device__ void operator()(State* state, Value* values) const {
    const auto pair = detail::draw_normals(state, Real());
    values[0] = of_standard(pair.x);
    values[1] = of_standard(pair.y);
  }

  template <class Word>
  __host__ __device__ Value of_point(Word point) const {
    return of_standard(detail::normal_of_point<Real>(point));
  }

  Real mean, deviation;
  bool is_logarithmic;
};

// By inversion, from the likeliest count outwards.
class Poisson {
 public:
  using Value = unsigned;
  static constexpr int width = 1;

  explicit Poisson(double mean)
      : mean_(mean), mode_(mean), at_mode_(std::exp(mode_ * std::log(mean) - mean - std::lgamma(mode_ + 1.0))) {
    double probability = at_mode_;
    for (unsigned count = mode_; probability > 1e-20; probability *= count-- / mean) up_to_mode_ += probability;
  }

  template <class Word>
  __host__ __device__ Value of_point(Word point) const {
    const unsigned word = point >> (8 * sizeof point - 32);
    double rest = (word + 0.5) * 0x1p-32 - up_to_mode_, probability = at_mode_;
    unsigned count = mode_;
    if (rest > 0) {
      while (rest > 0 && probability > 0) rest -= probability *= mean_ / ++count;
    } else {
      while (count > 0 && probability > 0 && (rest += probability) < 0) probability *= count-- / mean_;
    }
    return count;
  }

  template <class State>
  __host__ __device__ void operator()(State* state, Value* values) const {
    *values = of_point(curand(state));
  }

 private:
  double mean_;
  unsigned mode_;
  double at_mode_;
  double up_to_mode_ = 0;
};

template <class Shape>
struct Request {
  Shape shape;
  typename Shape::Value* output;
};

using AnyRequest =
    std::variant<Request<Words<unsigned>>, Request<Words<unsigned long long>>, Request<Uniform<float>>,
                 Request<Uniform<double>>, Request<Normal<float>>, Request<Normal<double>>, Request<Poisson>>;

// A generator has plain words of only one size.
template <class Word, class Visitor>
void visit_fitting(const AnyRequest& request, Visitor visitor) {
  std::visit(
      [&](const auto& each) {
        using Shape = decltype(each.shape);
        if constexpr (std::is_same_v<Shape, Words<typename Shape::Value>> && !std::is_same_v<Shape, Words<Word>>) {
          throw CURAND_STATUS_TYPE_ERROR;
        } else {
          visitor(each);
        }
      },
      request);
}

}  // namespace pk::rand
