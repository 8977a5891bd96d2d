#include "job.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace pk::bench {

Memory Array::upload(Runtime& runtime) const {
  const uint64_t size = count_ * element_size_;
  Memory memory = runtime.allocate(size);
  uint64_t filled = std::min<uint64_t>(size, period_->size());
  runtime.write(memory, period_->data(), filled);
  for (; filled < size; filled *= 2) runtime.copy(memory, filled, memory, std::min(filled, size - filled));
  return memory;
}

std::vector<double> Array::download(Runtime& runtime, const Memory& memory, uint64_t first, uint64_t count) const {
  std::string bytes(count * element_size_, '\0');
  runtime.read(memory, first * element_size_, bytes.data(), bytes.size());
  std::vector<double> values(count);
  for (uint64_t index = 0; index < count; ++index) values[index] = decode_(&bytes[index * element_size_]);
  return values;
}

std::vector<double> uniform_values(uint64_t count, double low, double high) {
  static std::mt19937_64 generator;
  std::uniform_real_distribution<double> distribution(low, high);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return distribution(generator); });
  return values;
}

Prepared::Prepared(Runtime& runtime, const Job& job)
    : runtime_(runtime), memory_(job.arguments.size()), descriptors_(job.arguments.size()) {
  Call call{.file = job.file, .kernel = job.kernel, .shape = job.shape};
  for (size_t index = 0; index < job.arguments.size(); ++index) {
    if (const auto* array = std::get_if<Array>(&job.arguments[index])) {
      memory_[index] = array->upload(runtime);
      call.arguments.push_back({.memory = memory_[index]});
    } else if (const auto* descriptor = std::get_if<Descriptor>(&job.arguments[index])) {
      const uint64_t count = descriptor->array.count();
      memory_[index] = descriptor->array.upload(runtime);
      descriptors_[index] = {runtime.address(memory_[index]), count, descriptor->rows, count / descriptor->rows, count};
      call.arguments.push_back({.value = pk_arg_bytes(&descriptors_[index], sizeof descriptors_[index])});
    } else {
      call.arguments.push_back({.value = std::get<pk_arg>(job.arguments[index])});
    }
  }
  launch_ = runtime.bind(call);
  time(1);
  for (const Expectation& expectation : job.expectations) verify(job, expectation);
}

double Prepared::time(int count) {
  const auto work = [&] {
    for (int index = 0; index < count; ++index) launch_->enqueue();
    runtime_.wait();
  };
  return seconds_of(work) / count;
}

void Prepared::verify(const Job& job, const Expectation& expectation) {
  const auto& argument = job.arguments[expectation.argument];
  const Array& array =
      std::holds_alternative<Array>(argument) ? std::get<Array>(argument) : std::get<Descriptor>(argument).array;
  constexpr uint64_t places = 8;
  const uint64_t window = std::min(expectation.window, array.count());
  const uint64_t last_start = array.count() - window;
  for (uint64_t place = 0; place < (last_start == 0 ? 1 : places); ++place) {
    const uint64_t first = last_start * place / (places - 1);
    const std::vector<double> values = array.download(runtime_, memory_[expectation.argument], first, window);
    for (uint64_t index = 0, wrong = 0; index < window; ++index) {
      const double expected = expectation.value(first + index);
      if (std::abs(values[index] - expected) <= expectation.tolerance * std::max(std::abs(expected), 1.0)) continue;
      if (++wrong <= expectation.outliers) continue;
      throw std::runtime_error(runtime_.name() + " gave " + std::to_string(values[index]) + " for element " +
                               std::to_string(first + index) + ", which should be " + std::to_string(expected));
    }
  }
}

Outcome race(Session& session, const std::vector<Peer>& peers, const Job& job, int launches) {
  const int count = session.quick() ? 1 : launches;
  return session.race(peers, [&](Runtime& side) {
    return [prepared = std::make_shared<Prepared>(side, job), count] { return prepared->time(count); };
  });
}

}  // namespace pk::bench
