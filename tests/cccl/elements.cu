// Thrust's iterators, functors, number types and allocators.
#include <thrust/complex.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/inner_product.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/random.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/universal_vector.h>

#include <complex>

#include "cases.h"

void transforms() {
  const auto x = random_values<float>(-99, 99);
  auto y = random_values<float>(-99, 99);
  const auto device_x = on_device(x);
  auto device_y = on_device(y);
  using namespace thrust::placeholders;
  thrust::transform(device_x.begin(), device_x.end(), device_y.begin(), device_y.begin(), 2 * _1 + _2);
  const auto both = thrust::make_zip_iterator(device_x.begin(), device_y.begin());
  thrust::for_each(both, both + count, [] __device__(auto pair) { thrust::get<1>(pair) *= thrust::get<0>(pair); });
  for (int index = 0; index < count; ++index) y[index] = (2 * x[index] + y[index]) * x[index];
  SAME(device_y, y);

  auto places = random_values<int>(0, count - 1);
  const auto device_places = on_device(places);
  thrust::gather(device_places.begin(), device_places.end(), device_x.begin(), device_y.begin());
  for (int index = 0; index < count; ++index) y[index] = x[places[index]];
  SAME(device_y, y);
}

void reductions() {
  const auto squares =
      thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(1), thrust::square<int64_t>());
  EQUAL(thrust::reduce(squares, squares + count), int64_t{count} * (count + 1) * (2 * count + 1) / 6);
  const auto values = random_values<int>(-100, 100);
  const auto copy = on_device(values);
  EQUAL(thrust::inner_product(copy.begin(), copy.end(), copy.begin(), 0.0),
        std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  EQUAL(thrust::transform_reduce(
            copy.begin(), copy.end(), [] __device__(int x) -> int { return abs(x) % 77; }, 0, thrust::maximum<int>()),
        76);
}

void extremes() {
  const auto values = random_values<float>(-100000, 100000);
  const auto copy = on_device(values);
  EQUAL(thrust::max_element(copy.begin(), copy.end()) - copy.begin(),
        std::max_element(values.begin(), values.end()) - values.begin());
  EQUAL(thrust::find(copy.begin(), copy.end(), values[count / 2]) - copy.begin(),
        std::find(values.begin(), values.end(), values[count / 2]) - values.begin());
}

void random_numbers() {
  thrust::device_vector<unsigned> numbers(1000);
  thrust::tabulate(numbers.begin(), numbers.end(), [] __device__(int index) -> unsigned {
    thrust::minstd_rand engine(42);
    engine.discard(index);
    return engine();
  });
  std::vector<unsigned> wanted(numbers.size());
  std::generate(wanted.begin(), wanted.end(), std::minstd_rand(42));
  SAME(numbers, wanted);

  const auto draw = [] __host__ __device__(int index) {
    thrust::default_random_engine engine;
    engine.discard(2 * index);
    return thrust::normal_distribution<float>(3, 2)(engine);
  };
  thrust::device_vector<float> drawn(count);
  thrust::tabulate(drawn.begin(), drawn.end(), draw);
  double sum = 0, squares = 0;
  for (const float x : thrust::host_vector<float>(drawn)) sum += x, squares += (x - 3) * (x - 3);
  HOLDS(std::abs(sum / count - 3) < 0.1 && std::abs(squares / count - 4) < 0.2);
}

void complex_numbers() {
  const auto formula = [] __host__ __device__(auto z) { return exp(z) / sqrt(z) + log(z) * conj(z) + sin(z); };
  thrust::device_vector<thrust::complex<double>> results(100);
  thrust::tabulate(results.begin(), results.end(),
                   [=] __device__(int index) { return formula(thrust::complex<double>(index / 20.0 - 2, 0.75)); });
  const thrust::host_vector<thrust::complex<double>> got = results;
  double worst = 0;
  for (int index = 0; index < 100; ++index) {
    const std::complex<double> z(index / 20.0 - 2, 0.75);
    const std::complex<double> wanted = exp(z) / sqrt(z) + log(z) * conj(z) + sin(z);
    worst = std::max(worst, std::abs(std::complex<double>(got[index]) - wanted));
  }
  HOLDS(worst < 1e-13);
}

template <class Vector>
void fill_in_place() {
  Vector values(count);
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreate(&stream));
  int* first = thrust::raw_pointer_cast(values.data());
  thrust::sequence(thrust::cuda::par_nosync.on(stream), first, first + count);
  OK(cudaStreamSynchronize(stream));
  HOLDS(std::vector<int>(first, first + count) == indices());
  OK(cudaStreamDestroy(stream));
}

void allocators() {
  fill_in_place<thrust::universal_vector<int>>();
  fill_in_place<thrust::universal_host_pinned_vector<int>>();
}

__global__ void sort_rows(int* values, int width) {
  int* row = values + threadIdx.x * width;
  thrust::sort(thrust::seq, row, row + width, [](int a, int b) { return a > b; });
}

void in_a_thread() {
  auto values = random_values<int>(0, 1000, 64 * 9);
  auto copy = on_device(values);
  sort_rows<<<1, 64>>>(raw(copy), 9);
  for (auto row = values.begin(); row != values.end(); row += 9) std::sort(row, row + 9, std::greater());
  SAME(copy, values);
}

int main(int argc, char** argv) {
  return run_cases(argc, argv,
                   {CASE(transforms), CASE(reductions), CASE(extremes), CASE(random_numbers), CASE(complex_numbers),
                    CASE(allocators), CASE(in_a_thread)});
}
