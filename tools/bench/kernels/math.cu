// Each thread averages a function over inputs that change at every step.
#define LOOP(name, Real, expression)                                                                 \
  extern "C" __global__ void name##_##Real(int steps, const Real* xs, const Real* ys, Real* means) { \
    const int index = blockIdx.x * blockDim.x + threadIdx.x;                                         \
    Real x = xs[index], y = ys[index], sum = 0;                                                      \
    for (int step = 0; step < steps; ++step, x += Real(1) / 256, y += Real(1) / 256) {               \
      sum += expression;                                                                             \
    }                                                                                                \
    means[index] = sum / steps;                                                                      \
  }

#define LOOPS(function, ...)                      \
  LOOP(function, float, function##f(__VA_ARGS__)) \
  LOOP(function, double, function(__VA_ARGS__))

LOOPS(exp, x)
LOOPS(log, x)
LOOPS(sin, x)
LOOPS(cos, x)
LOOPS(tanh, x)
LOOPS(erf, x)
LOOPS(pow, x, y)
LOOPS(atan2, x, y)
LOOPS(sqrt, x)
LOOP(divide, float, y / x)
LOOP(divide, double, y / x)
