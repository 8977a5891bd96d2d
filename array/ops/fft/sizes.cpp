#include "array/ops/fft/sizes.hpp"

#include <cmath>

#include "array/plan/iteration_space.hpp"

namespace pk::array::fft {
namespace {

struct Sizes {
  int64_t largest_radix = 0;   // but for a prime
  int64_t largest_prime = 0;   // a length with a larger factor is chirped
  int64_t tile_scale = 0;      // the most that a block holds, in tiles of a transposing map
  int64_t filling_tiles = 1;   // the same, in those, for a block that is alone on its multiprocessor
  int64_t usual_elements = 0;  // of a block with short lines
};

constexpr Sizes gpu = {
    .largest_radix = 16, .largest_prime = 31, .tile_scale = 4, .filling_tiles = 2, .usual_elements = 2048};
constexpr Sizes cpu = {.largest_radix = largest_vector_radix,
                       .largest_prime = largest_vector_prime,
                       .tile_scale = 32,
                       .usual_elements = 8192};

constexpr int64_t sector_size = 32;  // the least that a GPU's memory moves
constexpr int64_t unit_registers = 65536, most_threads = 512, least_threads = 64, most_blocks_per_unit = 16;

// The CPU fills its lanes by splitting a lone line this long.
constexpr int64_t shortest_vector_split = 256, shortest_vector_chirp = 768;

const Sizes& sizes_of(const Tuning& tuning) { return tuning.serial() ? cpu : gpu; }

int64_t vector_width(int64_t element_size) { return 2 * vector_bytes / element_size; }

int64_t tile_elements(const Tuning& tuning, int64_t element_size) {
  return sizes_of(tuning).tile_scale * tuning.tile_bytes / element_size;
}

// A number's prime factors, by what a stage makes of them.
struct Primes {
  int64_t small = 1;  // the product of those that can share a radix
  Factors large;      // those that need a stage each
  int64_t rest;       // the product of those that no stage takes

  Primes(const Tuning& tuning, int64_t number) : small(number & -number), rest(number / small) {
    const Sizes& sizes = sizes_of(tuning);
    for (int64_t odd = 3; odd <= sizes.largest_prime && rest > 1; odd += 2) {
      for (; rest % odd == 0; rest /= odd) {
        if (odd > sizes.largest_radix) {
          large.push_back(odd);
        } else {
          small *= odd;
        }
      }
    }
  }
};

// Appends `count` factors of `number` in rising order, with the least possible last one, if that is within `limit`.
bool split_evenly(int64_t number, int count, int64_t limit, Factors& factors) {
  const auto least = count == 1 ? number : static_cast<int64_t>(std::pow(number, 1.0 / count));
  for (int64_t last = least; last <= std::min(limit, number); ++last) {
    if (number % last != 0 || (count > 1 && !split_evenly(number / last, count - 1, last, factors))) continue;
    factors.push_back(last);
    return true;
  }
  return false;
}

// The fewest factors, but at least `count`, with the largest first. No prime factor is above `limit`.
Factors even_factors(int64_t number, int count, int64_t limit) {
  Factors factors;
  while (!split_evenly(number, count, limit, factors)) ++count;
  std::ranges::reverse(factors);
  return factors;
}

int64_t fewest_lines(const Batch& batch) { return batch.is_across ? sector_size / batch.element_size : 1; }

bool is_modest(const Tuning& tuning) { return tuning.merge_threads < most_threads; }

// A GPU's short lines would be read and written in parts of sectors, so they change hands in shared memory.
void add_copying_stages(BlockSettings& settings, int64_t element_size) {
  PassForm& form = settings.form;
  const auto is_scattered = [&](int64_t radix) { return form.size / radix * element_size < sector_size; };
  if (form.size * element_size < sector_size / 2) return;
  const bool first_is_scattered = !settings.input.is_across && is_scattered(form.radices[0]);
  if (!settings.output.is_across && form.symmetry != Symmetry::folded_output &&
      is_scattered(form.radices[form.stage_count - 1])) {
    form.radices[form.stage_count++] = 1;
  }
  if (!first_is_scattered) return;
  const std::span radices(form.radices, ++form.stage_count);
  std::shift_right(radices.begin(), radices.end(), 1);
  radices[0] = 1;
}

// Each thread takes as many butterflies as make up about the largest radix, but half as many of radix 1, whose
// addresses need registers too.
int64_t threads_for(const Tuning& tuning, const PassForm& form, int64_t lines) {
  const std::span radices(form.radices, form.stage_count);
  const int64_t items = power_above(std::max(gpu.largest_radix, std::ranges::max(radices)));
  int64_t threads = 1;
  for (const int64_t radix : radices)
    threads = std::max(threads, divide_up(lines * form.size / radix, items / std::max<int64_t>(radix, 2)));
  return std::min<int64_t>(round_up(threads, tuning.lanes()), is_modest(tuning) ? tuning.threads : most_threads);
}

}  // namespace

bool is_chirped(const Tuning& tuning, int64_t length) { return Primes(tuning, length).rest != 1; }

int64_t chirped_size(int64_t length) {
  const int64_t least = 2 * length - 1;
  const int64_t eighth = power_above(least) / 8;
  return eighth * (5 * eighth >= least ? 5 : 6 * eighth >= least ? 6 : 8);
}

Factors pass_lengths(const Tuning& tuning, int64_t length, const Batch& batch) {
  const int64_t tile = tile_elements(tuning, batch.element_size);
  const int64_t width = vector_width(batch.element_size);
  // A block of a split transform holds enough lines to fill sectors, and on the CPU to stay in its cache.
  const int64_t longest = tuning.serial() ? tile / width : tile;
  const int64_t longest_across = tuning.serial() ? longest / 4 : tile * batch.element_size / sector_size;
  const int64_t longest_whole = tuning.serial() ? longest / 2 : batch.is_across ? longest_across : longest;
  const bool lacks_lines = tuning.serial() && 2 * batch.lines <= width && length >= shortest_vector_split;

  const Primes primes(tuning, length);
  const int64_t rest = primes.rest;
  if (rest == 1) {
    // Sparing a pass is worth a block that fills a multiprocessor's registers, if there is one for each.
    const bool may_fill_units = !tuning.serial() && !is_modest(tuning) && primes.large.empty() &&
                                batch.lines >= tuning.units * fewest_lines(batch);
    if (length <= longest_whole * (may_fill_units ? gpu.filling_tiles : 1) && !lacks_lines) return {length};
    return even_factors(length, 2, longest_across);
  }
  // A convolution of its own is split in turn, and so fills the lanes.
  const bool splits_into_lanes = lacks_lines && length / rest >= width / 2;
  if (chirped_size(rest) > longest || (lacks_lines && !splits_into_lanes && length >= shortest_vector_chirp)) return {};
  const bool is_worth_splitting = chirped_size(length) > longest_whole || splits_into_lanes;
  if (length == rest || !is_worth_splitting) return {length};
  Factors lengths = even_factors(length / rest, 1, longest_across);
  lengths.insert(0, rest);
  return lengths;
}

PassForm form_for(const Tuning& tuning, int64_t length) {
  Primes primes(tuning, length);
  PassForm form{.size = primes.rest == 1 ? length : chirped_size(length), .is_chirped = primes.rest != 1};
  if (primes.rest != 1) primes = Primes(tuning, form.size);
  Factors& radices = primes.large;
  if (primes.small > 1 || radices.empty())
    radices.append(even_factors(primes.small, 1, sizes_of(tuning).largest_radix));
  // If the last radix is the first, a chirped line stays in its registers between the two transforms.
  if (radices.size() > 2 && radices[0] == radices[1]) std::swap(radices[1], radices.back());
  form.stage_count = std::ranges::copy(radices, form.radices).out - form.radices;
  return form;
}

int64_t shape_block(const Tuning& tuning, const Batch& batch, BlockSettings& settings) {
  add_copying_stages(settings, batch.element_size);
  const PassForm& form = settings.form;
  const int64_t tile = tile_elements(tuning, batch.element_size);
  const int64_t fewest = fewest_lines(batch);
  int64_t lines = power_below(std::min(gpu.usual_elements, tile / 2) / form.size);
  if (batch.is_across) {
    const int64_t most = std::min(cache_line_size / batch.element_size, power_below(tile / form.size));
    lines = std::max({lines, most, form.is_chirped != 0 ? 1 : fewest});
  }
  // A small batch is spread over more of the device.
  while (lines > 1 && threads_for(tuning, form, lines / 2) >= least_threads && batch.lines < 2 * tuning.units * lines &&
         (lines > fewest || lines / 2 >= batch.lines)) {
    lines /= 2;
  }
  const int64_t threads = threads_for(tuning, form, lines);

  // A thread needs as many registers again as its elements fill, and more where tables multiply them.
  int64_t items = gpu.largest_radix;
  for (const int64_t radix : std::span(form.radices, form.stage_count))
    items = std::max(items, divide_up(lines * form.size / radix, threads) * radix);
  const int64_t registers = items * batch.element_size / 2 + (form.is_chirped != 0 ? 64 : 0);
  settings.lines = lines;
  settings.blocks_per_unit = std::clamp<int64_t>(unit_registers / (threads * registers), 1, most_blocks_per_unit);
  settings.shared_size = tuning.shared_size;
  return threads;
}

int64_t vector_block_lines(int64_t size, int64_t element_size) {
  const int64_t width = vector_width(element_size);
  return width * divide_up(cpu.usual_elements, width * size);
}

}  // namespace pk::array::fft
