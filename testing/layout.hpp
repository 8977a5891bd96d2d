// A snapshot of some values that knows which of them share memory, and makes others like them.
#pragma once

#include "support/handles.hpp"
#include "testing/host_value.hpp"

namespace pk::testing {

// The contents of each block. A block is the memory of one value, or of several that overlap; a cell of it holds a
// part.
using Memory = std::vector<Bytes>;

struct Leaf : Form {
  explicit Leaf(const Form& form) : Form(form) {}
  int64_t cell(int64_t part) const { return cells.empty() ? part : cells[part]; }

  size_t block = 0;
  uint32_t first_alias = 0;

  // Where other views overlap it: its place in the block, and each part's cell. Otherwise it is the whole block.
  int64_t offset = 0;
  Shape strides;
  std::vector<int64_t> cells;
};

// Values on a device, whose arrays it releases.
struct Instance {
  // A row-major array, or a number.
  pk_value upload(pk_queue queue, const Form& form, const Bytes& bytes);
  pk_value adopt(Owned<pk_array> array);

  std::vector<pk_value> values;
  std::vector<Owned<pk_array>> arrays;
};

// Reads an array through a new queue on its own device.
HostValue read_anywhere(const pk_value& value);

class Layout {
 public:
  using Handle = pk_layout;
  static constexpr Kind handle_kind = Kind::layout;

  // `queue` may be null, as for read_anywhere. A constant shares nothing with what is not one.
  Layout(pk_queue queue, std::span<const pk_test_arg> values);

  const std::vector<Leaf>& leaves() const { return leaves_; }
  const Memory& snapshot() const { return snapshot_; }
  const Type& type_of(size_t block) const { return leaves_[members_[block].front()].type; }
  const std::vector<uint32_t>& members_of(size_t block) const { return members_[block]; }

  Memory zeros() const;
  Instance rebuild(pk_queue queue, const Memory& memory) const;

  // Calls `use(block, cell)` once for each cell that holds a float, in the order of the flat vector.
  template <class Use>
  void for_each_float(const Use& use) const {
    std::vector<std::vector<bool>> seen(snapshot_.size());
    for (const Leaf& leaf : leaves_) {
      if (!leaf.type.is_float()) continue;
      std::vector<bool>& cells = seen[leaf.block];
      cells.resize(snapshot_[leaf.block].size() / leaf.type.part_size());
      for (int64_t part = 0, count = leaf.part_count(); part < count; ++part) {
        if (cells[leaf.cell(part)]) continue;
        cells[leaf.cell(part)] = true;
        use(leaf.block, leaf.cell(part));
      }
    }
  }

 private:
  std::vector<Leaf> leaves_;
  std::vector<std::vector<uint32_t>> members_;
  Memory snapshot_;
};

}  // namespace pk::testing
