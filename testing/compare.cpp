// Comparing two values, and one function's results across devices.
#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <random>

#include "testing/call.hpp"
#include "testing/cancellation.hpp"

namespace pk::testing {
namespace {

// Room for fused multiply-adds, each vendor's math functions, and short sums in another order.
double default_relative_tolerance(const Type& type) {
  if (!type.is_float()) return 0;
  if (type.part_size() == 2) return type.real == PK_DTYPE_FLOAT16 ? 4e-3 : 2e-2;
  return type.real == PK_DTYPE_FLOAT32 ? 1e-5 : 1e-12;
}

pk_tolerance tolerance_for(const HostValue& expected, const HostValue& actual, pk_tolerance tolerance) {
  const Type& coarser = actual.type.epsilon > expected.type.epsilon ? actual.type : expected.type;
  if (!coarser.is_float()) tolerance = {};
  if ((tolerance.given & PK_TOLERANCE_RELATIVE) == 0) tolerance.relative = default_relative_tolerance(coarser);
  if ((tolerance.given & PK_TOLERANCE_ABSOLUTE) == 0 && tolerance.relative != 0)
    tolerance.absolute = coarser.underflow();
  tolerance.given = PK_TOLERANCE_RELATIVE | PK_TOLERANCE_ABSOLUTE;
  return tolerance;
}

__int128_t integer_of(const pk_value& number) {
  return number.kind == PK_VALUE_UINT ? __int128_t{static_cast<uint64_t>(number.integer)} : number.integer;
}

double real_of(const pk_value& number) {
  return has_float_parts(number.kind) ? number.real : static_cast<double>(integer_of(number));
}

// The distance is infinite where a part is not finite and has no match.
Gap gap_at(int64_t position, const HostValue& wanted, const HostValue& found, const pk_tolerance& tolerance) {
  const pk_value expected = element_of(wanted.type, wanted.bytes, position),
                 actual = element_of(found.type, found.bytes, position);
  Gap gap{.position = position};
  if (!has_float_parts(expected.kind) && !has_float_parts(actual.kind)) {
    gap.distance = std::abs(static_cast<double>(integer_of(expected) - integer_of(actual)));
    return gap;
  }
  for (const auto& [want, got] :
       {std::pair(real_of(expected), real_of(actual)), std::pair(expected.imag, actual.imag)}) {
    if (std::isfinite(want) && std::isfinite(got)) {
      gap.size = std::hypot(gap.size, std::max(std::abs(want), std::abs(got)));
      gap.distance = std::hypot(gap.distance, want - got);
      gap.allowed = std::hypot(gap.allowed, tolerance.relative * want);
    } else if (want != got && !(std::isnan(want) && std::isnan(got))) {
      gap.distance = INFINITY;
    }
  }
  gap.allowed += tolerance.absolute;
  return gap;
}

// How far the expected element at a position moves when the arguments change in their last place.
using Sensitivity = std::function<double(int64_t position)>;

// An element that cancels to near zero keeps the rounding errors of its terms. Removes the gaps where there is evidence
// of that, and says whether one remains that could still be such.
bool forgive_cancellation(std::vector<Gap>& gaps, const HostValue& expected, const HostValue& actual,
                          const pk_tolerance& tolerance, const Sensitivity& sensitivity) {
  constexpr double sensitivity_margin = 16;  // since a function rounds more than once
  const double most = tolerance.relative * median_magnitude(expected.parts());
  const auto is_doubtful = [&](const Gap& gap) { return gap.distance <= gap.allowed + most; };
  if (std::ranges::none_of(gaps, is_doubtful)) return false;
  std::vector<Gap> all;
  for (int64_t position = 0; position < expected.size; ++position) {
    const Gap gap = gap_at(position, expected, actual, tolerance);
    if (gap.size != 0 && std::isfinite(gap.distance)) all.push_back(gap);
  }
  std::vector<int64_t> explained = explained_by_cancellation(std::move(all), tolerance.relative, most);
  std::ranges::sort(explained);
  std::erase_if(gaps, [&](const Gap& gap) {
    return std::ranges::binary_search(explained, gap.position) ||
           (sensitivity && is_doubtful(gap) &&
            gap.distance <= gap.allowed + sensitivity_margin * sensitivity(gap.position));
  });
  return std::ranges::any_of(gaps, is_doubtful);
}

std::string describe(const pk_value& number) {
  if (number.kind == PK_VALUE_BOOL) return number.integer != 0 ? "true" : "false";
  if (number.kind == PK_VALUE_UINT) return text("{}", static_cast<uint64_t>(number.integer));
  if (number.kind == PK_VALUE_INT) return text("{}", number.integer);
  const auto parts = [&](auto real, auto imag) {
    return number.kind == PK_VALUE_COMPLEX ? text("({}{:+}j)", real, imag) : text("{}", real);
  };
  if (Type(number.dtype).real == PK_DTYPE_FLOAT64) return parts(number.real, number.imag);
  return parts(static_cast<float>(number.real), static_cast<float>(number.imag));
}

// Says how the two differ, or nothing where they agree.
std::string compare(const std::string& name, const HostValue& expected, const HostValue& actual,
                    const pk_tolerance& wanted, pk_comparison& found, const Sensitivity& sensitivity = {}) {
  const pk_tolerance tolerance = tolerance_for(expected, actual, wanted);
  found = {.tolerance = tolerance};
  if (expected.is_none() != actual.is_none()) return text("{} is None in one and not in the other", name);
  if (expected.shape != actual.shape) {
    return text("{} has the shape {}, not {}", name, testing::describe(actual.shape),
                testing::describe(expected.shape));
  }
  const int64_t size = expected.type.size;
  std::vector<Gap> gaps;
  for (int64_t position = 0; position < expected.size; ++position) {
    if (expected.type.code == actual.type.code &&
        std::memcmp(&expected.bytes[position * size], &actual.bytes[position * size], size) == 0) {
      continue;
    }
    const Gap gap = gap_at(position, expected, actual, tolerance);
    if (gap.distance > gap.allowed) gaps.push_back(gap);
  }
  const bool may_be_cancellation = !gaps.empty() && (wanted.given & PK_TOLERANCE_ABSOLUTE) == 0 &&
                                   tolerance.relative != 0 &&
                                   forgive_cancellation(gaps, expected, actual, tolerance, sensitivity);
  if (gaps.empty()) return "";

  const auto difference_at = [&](const Gap& gap) {
    return pk_difference{gap.position, element_of(expected.type, expected.bytes, gap.position),
                         element_of(actual.type, actual.bytes, gap.position)};
  };
  found.difference_count = std::ssize(gaps);
  found.first = difference_at(gaps.front());
  found.worst = difference_at(
      std::ranges::max(gaps, {}, [](const Gap& gap) { return gap.distance / (gap.allowed != 0 ? gap.allowed : 1); }));
  const auto line = [&](const char* which, const pk_difference& pair) {
    return text("\n  {}{}: expected {}, got {}", which, expected.at(pair.position), describe(pair.expected),
                describe(pair.actual));
  };
  const bool is_exact = tolerance.relative == 0 && tolerance.absolute == 0;
  const std::string floor = (wanted.given & PK_TOLERANCE_ABSOLUTE) != 0 ? text("{:.3g} + ", tolerance.absolute) : "";
  return text("{} differs in {} of {} elements{}{}{}{}", name, found.difference_count, expected.size,
              is_exact ? "" : text(", by more than {}{:.3g} * |expected|", floor, tolerance.relative),
              line("first", found.first), line("worst", found.worst),
              may_be_cancellation
                  ? "\n  if small elements are the differences of large terms, give an absolute tolerance"
                  : "");
}

Owned<pk_device> open_device(const char* selector) {
  pk_device device = nullptr;
  if (const pk_status status = pk_device_open(selector, &device); status != PK_OK) throw FinalStatus(status);
  return Owned<pk_device>(device);
}

std::string selector_of(pk_device device) {
  const pk_device_info info = info_from(pk_device_get_info, device);
  return text("{}:{}", info.backend, info.index);
}

std::vector<std::string> other_usable_devices(const std::string& reference) {
  // Fails where POLYKERN_BACKEND asks for a backend that can't run, which must not be passed over in silence.
  open_device(nullptr);
  uint32_t count = 0;
  check(pk_backend_get_count(&count));
  std::vector<std::string> selectors;
  for (uint32_t backend = 0; backend < count; ++backend) {
    const pk_backend_info info = info_from(pk_backend_get_info, backend);
    for (uint32_t index = 0; index < info.device_count; ++index) selectors.push_back(text("{}:{}", info.name, index));
  }
  std::erase(selectors, reference);
  return selectors;
}

class DeviceComparison {
 public:
  DeviceComparison(pk_test_callback function, void* user_data, std::span<const pk_test_arg> args,
                   const pk_compare_options& options)
      : function_(function),
        user_data_(user_data),
        names_(names_of(args)),
        options_(options),
        tolerance_(checked(options.tolerance)),
        layout_(nullptr, args),
        cpu_(open_device("cpu")) {}

  void run() {
    reference_ = selector_of(cpu_.get());
    std::vector<std::string> selectors;
    for (const char* selector : required_array(options_.devices, options_.device_count, "devices")) {
      selectors.push_back(selector_of(open_device(required(selector, "devices[i]")).get()));
    }
    if (options_.device_count == 0) selectors = other_usable_devices(reference_);
    expected_ = results_on(cpu_.get(), layout_.snapshot());

    std::string mismatches, left_out;
    std::optional<std::pair<pk_code, std::string>> error;
    bool has_compared = false;
    for (const std::string& selector : selectors) {
      const pk_status status = named_guard(selector.c_str(), [&] { compare_with(selector); });
      const pk_code code = pk_status_code(status);
      const std::string message = pk_status_message(status);
      if (options_.report != nullptr) options_.report(options_.report_user_data, selector.c_str(), status);
      if (code == PK_SUCCESS) {
        has_compared = true;
      } else if (code == PK_ERROR_MISMATCH) {
        mismatches += (mismatches.empty() ? "" : "\n") + message;
      } else if (code == PK_ERROR_UNSUPPORTED && options_.device_count == 0) {
        left_out += "; " + message;
      } else if (!error) {
        error = {code, message};
      }
    }
    if (error) conclude(error->first, "{}", error->second);
    if (!mismatches.empty()) conclude(PK_ERROR_MISMATCH, "{}", mismatches);
    if (!has_compared) {
      conclude(PK_ERROR_INCONCLUSIVE, "nothing was compared: there is no other backend than the CPU to compare with{}",
               left_out.empty() ? "; `polykern devices` says why" : left_out);
    }
  }

 private:
  std::vector<Result> results_on(pk_device device, const Memory& memory) const {
    const Owned<pk_queue> queue = make<pk_queue>(pk_queue_create, device);
    const Instance args = layout_.rebuild(queue.get(), memory);
    std::vector<Result> results = invoke(function_, user_data_, {.queue = queue.get()}, args);
    for (size_t index = 0; index < names_.size(); ++index) {
      const Leaf& leaf = layout_.leaves()[index];
      if (!leaf.is_array() || leaf.first_alias != index) continue;
      results.push_back({{queue.get(), args.values[index]}, names_[index]});
    }
    return results;
  }

  void run_at_nearby_points() {
    constexpr int rounds = 4;
    std::mt19937_64 random;
    nudged_.emplace();
    for (int round = 0; round < rounds; ++round) {
      Memory memory = layout_.snapshot();
      layout_.for_each_float([&](size_t block, int64_t cell) {
        const Type& type = layout_.type_of(block);
        const double factor = random() % 2 == 0 ? 1 + type.epsilon : 1 - type.epsilon;
        type.store(memory[block], cell, type.load(memory[block], cell) * factor);
      });
      // A point that the function refuses tells nothing.
      within_domain([&] { nudged_->push_back(results_on(cpu_.get(), memory)); });
    }
  }

  double sensitivity(size_t index, int64_t position) {
    if (!nudged_) run_at_nearby_points();
    double largest = 0;
    for (const std::vector<Result>& results : *nudged_) {
      if (results.size() != expected_.size() || results[index].is_none() ||
          results[index].shape != expected_[index].shape)
        continue;
      const double distance = gap_at(position, expected_[index], results[index], {}).distance;
      if (std::isfinite(distance)) largest = std::max(largest, distance);
    }
    return largest;
  }

  void compare_with(const std::string& selector) {
    std::vector<Result> actual;
    try {
      actual = results_on(open_device(selector.c_str()).get(), layout_.snapshot());
    } catch (const FinalStatus& failure) {
      fail(pk_status_code(failure.status), "{}", pk_status_message(failure.status));
    }
    std::string differences;
    for (size_t index = 0; index < expected_.size() && actual.size() == expected_.size(); ++index) {
      pk_comparison found{};
      const std::string difference = compare(expected_[index].name, expected_[index], actual[index], tolerance_, found,
                                             [&](int64_t position) { return sensitivity(index, position); });
      if (!difference.empty()) differences += "\n" + difference;
    }
    if (actual.size() != expected_.size()) differences = "\nit gives another number of results";
    if (!differences.empty()) conclude(PK_ERROR_MISMATCH, "{} differs from {}:{}", selector, reference_, differences);
  }

  pk_test_callback function_;
  void* user_data_;
  std::vector<std::string> names_;
  pk_compare_options options_;
  pk_tolerance tolerance_;
  Layout layout_;
  Owned<pk_device> cpu_;
  std::string reference_;
  std::vector<Result> expected_;
  std::optional<std::vector<std::vector<Result>>> nudged_;  // the CPU's results at nearby points
};

}  // namespace
}  // namespace pk::testing

using namespace pk::testing;

pk_status pk_compare_values(const char* name, const pk_value* expected, const pk_value* actual,
                            const pk_tolerance* tolerance, pk_comparison* comparison) {
  return named_guard(__func__, [&] {
    std::optional<SizedOutput<pk_comparison>> output;
    if (comparison != nullptr) output.emplace(comparison, "comparison");
    const pk_tolerance wanted = tolerance != nullptr ? checked(*tolerance) : pk_tolerance{};
    pk_comparison found{};
    const std::string difference =
        compare(name != nullptr ? name : "the value", read_anywhere(*required(expected, "expected")),
                read_anywhere(*required(actual, "actual")), wanted, found);
    if (output) output->set(found);
    if (!difference.empty()) conclude(PK_ERROR_MISMATCH, "{}", difference);
  });
}

pk_status pk_compare_devices(pk_test_callback function, void* user_data, const pk_test_arg* args, uint32_t count,
                             const pk_compare_options* options) {
  return named_guard(__func__, [&] {
    DeviceComparison(required(function, "function"), user_data, required_array(args, count, "args"),
                     read_optional(options, "options"))
        .run();
  });
}
