// A queue keeps the tables that it has used lately, within a bound.
#pragma once

#include "array/plan/context.hpp"

namespace pk::array::fft {

enum class TableKind : uint8_t { stage_twiddles, fold_roots, split_roots, chirp_rows };

struct TableKey {
  TableKind kind;
  pk_dtype dtype;
  int64_t length;

  bool operator==(const TableKey&) const = default;
};

std::optional<Array> find_table(pk_queue queue, const TableKey& key);
void keep_table(pk_queue queue, const TableKey& key, const Array& table);

template <class Make>
Array cached(const Context& context, const TableKey& key, const Make& make) {
  if (const std::optional<Array> known = find_table(context.queue(), key)) return *known;
  Array table = make();
  keep_table(context.queue(), key, table);
  return table;
}

}  // namespace pk::array::fft
