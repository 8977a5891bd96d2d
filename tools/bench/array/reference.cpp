// What the array jobs should give, by plain loops.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "array/task.hpp"

namespace pk::bench {
namespace {

using Values = std::vector<double>;

Values of_line(const std::string& operation, Values line, const Values& mask) {
  const double sum = std::reduce(line.begin(), line.end());
  if (operation.starts_with("sum"))
    return {sum + (operation.starts_with("sum_plus_one") ? static_cast<double>(line.size()) : 0)};
  if (operation.starts_with("argmin")) return {static_cast<double>(std::ranges::min_element(line) - line.begin())};
  if (operation.starts_with("find")) {
    Values positions;
    for (size_t position = 0; position < line.size(); ++position) {
      if (std::fmod(line[position], 2) != 0) positions.push_back(static_cast<double>(position));
    }
    return operation == "find_all" ? positions : Values{positions.at(0)};
  }
  if (operation == "scan") std::partial_sum(line.begin(), line.end(), line.begin());
  if (operation.starts_with("reverse")) std::ranges::reverse(line);
  // The sine rises over the inputs' range.
  if (operation.starts_with("sort")) std::ranges::sort(line);
  if (operation == "select") std::erase_if(line, [](double x) { return x <= 0.5; });
  if (operation == "mask") std::erase_if(line, [&](const double& x) { return mask[&x - line.data()] == 0; });
  if (operation == "fill") std::ranges::fill(line, 0);
  if (operation == "map") std::ranges::transform(line, line.begin(), [](double x) { return x * 2 + 1; });
  if (operation == "read_ten") line.resize(10);
  return line;
}

Values transposed(const Task& task, const Values& input) {
  const std::vector<int32_t> order = permutation(task.shape.size());
  Values result(input.size());
  for (int64_t position = 0; position < task.size(); ++position) {
    int64_t rest = position;
    int64_t source = 0;
    for (auto axis = order.rbegin(); axis != order.rend(); rest /= task.shape[*axis++]) {
      source +=
          std::reduce(task.shape.begin() + *axis + 1, task.shape.end(), rest % task.shape[*axis], std::multiplies());
    }
    result[position] = input[source];
  }
  return result;
}

Values squared(int64_t side, const Values& input) {
  Values result(input.size());
  for (int64_t cell = 0; cell < side * side; ++cell) {
    for (int64_t inner = 0; inner < side; ++inner)
      result[cell] += input[cell / side * side + inner] * input[inner * side + cell % side];
  }
  return result;
}

}  // namespace

std::vector<int32_t> permutation(size_t rank) {
  const std::vector<std::vector<int32_t>> orders = {{}, {0}, {1, 0}, {1, 2, 0}, {1, 0, 3, 2}};
  return orders.at(rank);
}

Values reference(const Task& task, const Values& input, const Values& mask) {
  if (task.operation == "transpose") return transposed(task, input);
  if (task.operation == "matmul") return squared(task.shape[0], input);
  const int64_t length = task.shape[task.axis];
  const int64_t inner =
      std::reduce(task.shape.begin() + task.axis + 1, task.shape.end(), int64_t{1}, std::multiplies());
  const int64_t lines = task.size() / length;
  Values result;
  Values line(length);
  for (int64_t number = 0; number < lines; ++number) {
    const auto place = [&](int64_t index, int64_t count) {
      return (number / inner * count + index) * inner + number % inner;
    };
    for (int64_t index = 0; index < length; ++index) line[index] = input[place(index, length)];
    const Values made = of_line(task.operation, line, mask);
    result.resize(lines * made.size());
    for (int64_t index = 0; index < std::ssize(made); ++index) result[place(index, std::ssize(made))] = made[index];
  }
  return result;
}

}  // namespace pk::bench
