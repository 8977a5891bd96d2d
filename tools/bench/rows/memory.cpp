// The pool, and transfers from and to pageable memory.
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "rows/rows.hpp"

namespace pk::bench {
namespace {

constexpr uint64_t kibibyte = 1024;
constexpr uint64_t mebibyte = 1024 * kibibyte;
constexpr uint64_t standard_size = 1000 * 512 * sizeof(float);

using Words = std::vector<uint32_t>;

Outcome allocation(Session& session, uint64_t size) {
  constexpr int count = 200;
  return session.race({Peer::cuda_driver}, [&](Runtime& side) {
    return [&side, size] {
      const auto work = [&] {
        for (int index = 0; index < count; ++index) side.allocate_and_free(size);
      };
      const double seconds = seconds_of(work);
      side.wait();
      return seconds / count;
    };
  });
}

// What one side does with a buffer that holds `words`, and a scratch array of the same size.
struct Transfer {
  Runtime& side;
  const Words& words;
  Words& scratch;
  Memory source;
  Memory destination;

  uint64_t size() const { return words.size() * sizeof(uint32_t); }
};

void upload(Transfer& transfer) {
  transfer.side.write(transfer.destination, transfer.words.data(), transfer.size());
  transfer.side.wait();
}

void download(Transfer& transfer) { transfer.side.read(transfer.source, 0, transfer.scratch.data(), transfer.size()); }

void copy(Transfer& transfer) {
  transfer.side.copy(transfer.destination, 0, transfer.source, transfer.size());
  transfer.side.wait();
}

void copy_to_new(Transfer& transfer) {
  transfer.destination = transfer.side.allocate(transfer.size());
  copy(transfer);
}

Outcome transfer(Session& session, void (*move)(Transfer&), uint64_t full_size) {
  const uint64_t size = session.quick() ? std::min(full_size, 4 * mebibyte) : full_size;
  // Kept from row to row, since touching a fresh gibibyte takes longer than moving it.
  static Words words;
  static Words scratch;
  words.resize(size / sizeof(uint32_t));
  scratch.resize(words.size());
  const auto prepare = [&](Runtime& side) {
    // New values for each side, so that none passes with what an earlier one left behind.
    std::iota(words.begin(), words.end(), words[0] + 1);
    const auto state = std::make_shared<Transfer>(Transfer{side, words, scratch, {}, side.allocate(size)});
    if (move != upload) {
      state->source = side.allocate(size);
      side.write(state->source, words.data(), size);
    }
    move(*state);
    if (move != download) side.read(state->destination, 0, scratch.data(), size);
    if (scratch != words) throw std::runtime_error(side.name() + " changed the data on its way");
    return [state, move] { return seconds_of([&] { move(*state); }); };
  };
  return session.race({Peer::cuda_driver}, prepare, size > 64 * mebibyte ? 3 : 5);
}

uint64_t resident_size() {
  uint64_t total_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

// How much the host's and the device's memory grow, together, over launches that each take a new buffer.
Outcome growth(Session& session) {
  Runtime& ours = session.ours();
  // The driver's own count covers more than the pool's.
  Runtime& meter = *session.sides({Peer::cuda_driver}).back();
  const auto churn = [&](int count) {
    for (int index = 1; index <= count; ++index) {
      const Memory memory = ours.allocate(uint64_t{256} << index % 8);
      ours.bind({"launches", "count", {}, {{.memory = memory}}})->enqueue();
      if (index % 1000 == 0) ours.wait();
    }
    return static_cast<double>(resident_size() + meter.device_memory_in_use());
  };
  const int count = session.quick() ? 1000 : 1'000'000;
  const double before = churn(std::max(count / 20, 1000));
  return {.unit = "KiB", .figures = {{ours.name(), (churn(count) - before) / kibibyte}}};
}

}  // namespace

void add_memory_rows(std::vector<Row>& rows) {
  rows.push_back({"pool/1MiB", [](Session& session) { return allocation(session, mebibyte); }});
  rows.push_back({"pool/growth_over_a_million_launches", growth});
  rows.push_back({"array/construct", [](Session& session) { return allocation(session, sizeof(int64_t)); }});
  const auto add = [&](const std::string& name, void (*move)(Transfer&), uint64_t size) {
    rows.push_back({name, [=](Session& session) { return transfer(session, move, size); }});
  };
  add("array/copy", copy_to_new, standard_size);
  add("array/copyto!/cpu_to_gpu", upload, standard_size);
  add("array/copyto!/gpu_to_cpu", download, standard_size);
  add("array/copyto!/gpu_to_gpu", copy, standard_size);
  const std::initializer_list<std::pair<std::string, uint64_t>> sizes{
      {"4B", 4},          {"4KiB", 4 * kibibyte}, {"64KiB", 64 * kibibyte}, {"256KiB", 256 * kibibyte},
      {"1MiB", mebibyte}, {"8MiB", 8 * mebibyte}, {"64MiB", 64 * mebibyte}, {"1GiB", 1024 * mebibyte}};
  for (const auto& [name, size] : sizes) {
    add("upload/" + name, upload, size);
    add("download/" + name, download, size);
  }
}

}  // namespace pk::bench
