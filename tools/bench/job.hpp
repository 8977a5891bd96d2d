// A kernel with its data and its right answer, which any side can run.
#pragma once

#include <cstring>
#include <variant>

#include "session.hpp"

namespace pk::bench {

// `count` elements that repeat a short period, so that gigabytes are made on the device and not uploaded.
class Array {
 public:
  template <class Element>
  Array(uint64_t count, const std::vector<Element>& period)
      : count_(count),
        element_size_(sizeof(Element)),
        period_(std::make_shared<std::string>(reinterpret_cast<const char*>(period.data()),
                                              period.size() * sizeof(Element))),
        decode_([](const char* bytes) {
          Element element;
          std::memcpy(&element, bytes, sizeof element);
          return static_cast<double>(element);
        }) {}

  uint64_t count() const { return count_; }
  double operator[](uint64_t index) const { return decode_(period_->data() + index * element_size_ % period_->size()); }

  Memory upload(Runtime& runtime) const;
  std::vector<double> download(Runtime& runtime, const Memory& memory, uint64_t first, uint64_t count) const;

 private:
  uint64_t count_;
  uint64_t element_size_;
  std::shared_ptr<const std::string> period_;
  double (*decode_)(const char*);
};

// A prime, so that no row or tile lines up with it.
inline constexpr uint64_t usual_period = 100'003;

// Uniform in [low, high), and different on each call.
std::vector<double> uniform_values(uint64_t count, double low, double high);

template <class Element = float>
Array uniform(uint64_t count, double low = 0, double high = 1) {
  const std::vector<double> values = uniform_values(std::min(count, usual_period), low, high);
  return {count, std::vector<Element>(values.begin(), values.end())};
}

template <class Element = float>
Array zeros(uint64_t count) {
  return {count, std::vector<Element>(std::min(count, usual_period))};
}

// An array that is passed by value, as its address, capacity, rows, columns and length.
struct Descriptor {
  Array array;
  uint64_t rows;
};

struct Expectation {
  size_t argument;
  std::function<double(uint64_t index)> value;  // after one launch
  double tolerance = 1e-5;                      // of the value, or of 1 if that is more
  uint64_t window = 256;                        // elements compared at each of several places
  uint64_t outliers = 0;                        // of those, how many may be wrong
};

struct Job {
  std::string file;
  std::string kernel;
  Shape shape;
  std::vector<std::variant<pk_arg, Array, Descriptor>> arguments;
  std::vector<Expectation> expectations;
};

inline uint32_t blocks_for(uint64_t threads, uint32_t block) { return (threads + block - 1) / block; }
inline Shape one_per_thread(uint64_t threads, uint32_t block = 256) {
  return {{blocks_for(threads, block), 1, 1}, {block, 1, 1}};
}

// A job on one side. Making it runs the kernel once, and throws if the result is wrong.
class Prepared {
 public:
  Prepared(Runtime& runtime, const Job& job);

  Launch& launch() { return *launch_; }
  const Memory& memory(size_t argument) const { return memory_[argument]; }

  // The seconds for each of `count` launches in a row, with the wait after them.
  double time(int count);

 private:
  void verify(const Job& job, const Expectation& expectation);

  Runtime& runtime_;
  std::vector<Memory> memory_;
  std::vector<std::array<uint64_t, 5>> descriptors_;
  std::unique_ptr<Launch> launch_;
};

// Times `launches` launches and a wait, on each side.
Outcome race(Session& session, const std::vector<Peer>& peers, const Job& job, int launches);

}  // namespace pk::bench
