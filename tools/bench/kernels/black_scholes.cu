// The normal distribution function, by Abramowitz and Stegun's formula 26.2.17.
__device__ float normal(float x) {
  const float t = 1 / (1 + 0.2316419f * fabsf(x));
  const float series =
      t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  const float tail = 0.39894228f * expf(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

extern "C" __global__ void black_scholes(int count, const float* price, const float* strike, const float* years,
                                         float* call, float* put) {
  const float rate = 0.02f, volatility = 0.3f;
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= count) return;
  const float s = price[at], k = strike[at], t = years[at];
  const float spread = volatility * sqrtf(t);
  const float upper = (logf(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  const float first = normal(upper), second = normal(upper - spread);
  const float discounted = k * expf(-rate * t);
  call[at] = s * first - discounted * second;
  put[at] = discounted * (1 - second) - s * (1 - first);
}
