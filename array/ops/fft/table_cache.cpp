#include "array/ops/fft/table_cache.hpp"

#include <list>

namespace pk::array::fft {
namespace {

constexpr size_t most_tables = 256;
constexpr int64_t most_bytes = int64_t{256} << 20;

using Tables = std::list<std::pair<TableKey, Array>>;  // the latest used comes first

// Under Lock::array_tables. Arrays are dropped after that lock.
struct Registry {
  std::unordered_map<pk_queue, Tables> queues;
};

void forget(void* queue) {
  decltype(Registry::queues)::node_type dropped;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  dropped = immortal<Registry>().queues.extract(static_cast<pk_queue>(queue));
}

}  // namespace

std::optional<Array> find_table(pk_queue queue, const TableKey& key) {
  {
    const std::lock_guard lock(global_mutex(Lock::array_tables));
    const auto [known, is_new] = immortal<Registry>().queues.try_emplace(queue);
    Tables& tables = known->second;
    if (const auto found = std::ranges::find(tables, key, &Tables::value_type::first); found != tables.end()) {
      tables.splice(tables.begin(), tables, found);
      return found->second;
    }
    if (!is_new) return std::nullopt;
  }
  check(pk_queue_on_release(queue, forget, queue));
  return std::nullopt;
}

void keep_table(pk_queue queue, const TableKey& key, const Array& table) {
  const auto bytes_of = [](const Array& array) { return array.size() * size_of(array.dtype); };
  if (bytes_of(table) > most_bytes) return;
  Tables dropped;
  const std::lock_guard lock(global_mutex(Lock::array_tables));
  Tables& tables = immortal<Registry>().queues[queue];
  tables.emplace_front(key, table);
  size_t count = 0;
  int64_t bytes = 0;
  const auto excess = std::ranges::find_if(tables, [&](const auto& entry) {
    return ++count > most_tables || (bytes += bytes_of(entry.second)) > most_bytes;
  });
  dropped.splice(dropped.end(), tables, excess, tables.end());
}

}  // namespace pk::array::fft
