// Arithmetic-bound loops of one math function each.
#include <cmath>

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

struct MathFunction {
  const char* name;
  double low;  // of the first inputs
  double high;
  double (*reference)(double x, double y);
};

const std::array functions{
    MathFunction{"exp", -5, 4, [](double x, double) { return std::exp(x); }},
    MathFunction{"log", 0.01, 100, [](double x, double) { return std::log(x); }},
    MathFunction{"sin", -30, 30, [](double x, double) { return std::sin(x); }},
    MathFunction{"cos", -30, 30, [](double x, double) { return std::cos(x); }},
    MathFunction{"tanh", -4, 3, [](double x, double) { return std::tanh(x); }},
    MathFunction{"erf", -3, 2, [](double x, double) { return std::erf(x); }},
    MathFunction{"pow", 0.1, 10, [](double x, double y) { return std::pow(x, y); }},
    MathFunction{"atan2", -5, 5, [](double x, double y) { return std::atan2(x, y); }},
    MathFunction{"sqrt", 0.01, 100, [](double x, double) { return std::sqrt(x); }},
    MathFunction{"divide", 0.1, 100, [](double x, double y) { return y / x; }},
};

template <class Real>
Outcome run(Session& session, const MathFunction& function) {
  constexpr bool is_float = sizeof(Real) == sizeof(float);
  constexpr int steps = 256;
  const int count = session.quick() ? 256 : session.is_gpu() ? 1 << 20 : 1 << 14;
  const Array xs = uniform<Real>(count, function.low, function.high);
  const Array ys = uniform<Real>(count, 0.5, 2);
  const auto mean = [=](uint64_t index) {
    auto x = static_cast<Real>(xs[index]);
    auto y = static_cast<Real>(ys[index]);
    double sum = 0;
    for (int step = 0; step < steps; ++step, x += Real{1} / 256, y += Real{1} / 256) sum += function.reference(x, y);
    return sum / steps;
  };
  const Job job{"math",
                function.name + std::string(is_float ? "_float" : "_double"),
                one_per_thread(count),
                {pk_arg_i32(steps), xs, ys, zeros<Real>(count)},
                {{3, mean, is_float ? 1e-5 : 1e-13, 16}}};
  return race(session, gpu_compilers, job, session.is_gpu() ? 2 : 1);
}

}  // namespace

void add_math_rows(std::vector<Row>& rows) {
  for (const MathFunction& function : functions) {
    const std::string name = std::string("math/") + function.name;
    rows.push_back({name + "/float", [&function](Session& session) { return run<float>(session, function); }});
    rows.push_back({name + "/double", [&function](Session& session) { return run<double>(session, function); }});
  }
}

}  // namespace pk::bench
