// One job of the array library, with its input and a check of its result.
#pragma once

#include <polykern/array.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace pk::bench {

struct Task {
  std::string operation;
  std::string type;  // "float32"
  std::vector<int64_t> shape;
  int32_t axis = 0;

  // The input is every `step`-th element of each row of a larger array, which may be stored column by column.
  int64_t step = 1;
  bool column_major = false;

  int64_t size() const;

  // The same with at most about `limit` elements.
  Task shrunk(int64_t limit) const;

  // Such as "scan/float32/1000x512/axis=1". The peers' programs read this form.
  std::string name() const;
};

class Runner {
 public:
  // A null selector leaves the choice to POLYKERN_BACKEND.
  Runner(const char* selector, Task task);

  // Does the job and waits for it.
  void run();

  // Runs the job once more, and throws unless the result is the host's.
  void verify();

  // A copy between buffers that moves as many bytes as the job must, and the wait for it.
  std::function<void()> plain_copy();

 private:
  using Array = std::shared_ptr<pk_array_t>;

  template <class Function, class... Arguments>
  static Array made(Function function, const Arguments&... arguments);

  Array input_of(const std::string& type, uint64_t seed) const;
  std::vector<double> download(const Array& array) const;
  std::function<void()> prepare();
  std::function<void()> prepare_reduction();

  Task task_;
  pk_queue queue_;
  Array input_, mask_, result_;
  std::vector<double> host_result_;
  pk_generator generator_{};
  std::function<void()> job_;
};

// What the task makes of `input`, in row-major order. Random numbers have no reference.
std::vector<double> reference(const Task& task, const std::vector<double>& input, const std::vector<double>& mask);

// The order of the axes after "transpose".
std::vector<int32_t> permutation(size_t rank);

}  // namespace pk::bench
