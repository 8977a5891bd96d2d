#include "testing/layout.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>

namespace pk::testing {
namespace {

Owned<pk_device> device_of(pk_array array) {
  return make<pk_device>(pk_buffer_get_device, buffer_of(array).first.get());
}

// An array's view, and what else two arrays must have in common to share a block.
struct Placed {
  explicit Placed(const pk_test_arg& value) : view(value.value.array) {
    const pk_device_info device = info_from(pk_device_get_info, device_of(value.value.array).get());
    family = text("{}:{} {} {}", device.backend, device.index, Type(view.dtype).real, value.flags & PK_TEST_CONSTANT);
  }

  bool operator==(const Placed&) const = default;

  bool meets(const Placed& other) const {
    const bool overlap = std::max(view.begin, other.view.begin) < std::min(view.end, other.view.end);
    return overlap && family == other.family;
  }

  View view;
  std::string family;
};

using Places = std::vector<std::optional<Placed>>;

// The values of each block, which are ascending, as the blocks' first values are.
std::vector<std::vector<uint32_t>> group(const Places& places) {
  std::vector<uint32_t> leaders(places.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  for (size_t later = 0; later < places.size(); ++later) {
    for (size_t earlier = 0; earlier < later && places[later]; ++earlier) {
      if (!places[earlier] || !places[earlier]->meets(*places[later])) continue;
      const uint32_t kept = std::min(leaders[earlier], leaders[later]);
      const uint32_t dropped = std::max(leaders[earlier], leaders[later]);
      std::ranges::replace(leaders, dropped, kept);
    }
  }
  std::vector<std::vector<uint32_t>> groups(places.size());
  for (uint32_t index = 0; index < places.size(); ++index) groups[leaders[index]].push_back(index);
  std::erase_if(groups, [](const auto& members) { return members.empty(); });
  return groups;
}

std::vector<int64_t> cells_of(const Leaf& leaf) {
  std::vector<int64_t> cells;
  for (int64_t position = 0; position < leaf.size; ++position) {
    int64_t offset = leaf.offset, rest = position;
    for (size_t axis = leaf.shape.size(); axis-- > 0; rest /= leaf.shape[axis]) {
      offset += rest % leaf.shape[axis] * leaf.strides[axis];
    }
    for (int64_t part = 0; part < leaf.type.parts(); ++part) cells.push_back(offset / leaf.type.part_size() + part);
  }
  return cells;
}

// Lays overlapping views out in one block, as they lie on the device.
Bytes interleave(std::span<const uint32_t> members, const Places& places, const Memory& contents,
                 std::vector<Leaf>& leaves) {
  constexpr int64_t widest_element = 16;
  int64_t begin = INT64_MAX, end = INT64_MIN;
  for (const uint32_t index : members) {
    begin = std::min(begin, places[index]->view.begin & -widest_element);
    end = std::max(end, places[index]->view.end);
  }
  Bytes block(end - begin);
  for (const uint32_t index : members) {
    Leaf& leaf = leaves[index];
    leaf.offset = places[index]->view.address - begin;
    leaf.strides = places[index]->view.strides;
    leaf.cells = cells_of(leaf);
    const int64_t size = leaf.type.part_size();
    for (size_t part = 0; part < leaf.cells.size(); ++part) {
      std::memcpy(&block[leaf.cells[part] * size], &contents[index][part * size], size);
    }
  }
  return block;
}

std::shared_ptr<const Layout> layout_of(pk_layout handle) { return Pin<Layout>(handle).share(); }

uint64_t length_of(const Layout& layout) {
  uint64_t length = 0;
  layout.for_each_float([&](size_t, int64_t) { ++length; });
  return length;
}

void check_vector(const Layout& layout, const double* vector, uint64_t length) {
  const uint64_t expected = length_of(layout);
  if (length != expected) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the vector has {} numbers, but the flattened values have {}", length, expected);
  }
  if (length != 0) required(vector, "vector");
}

}  // namespace

pk_value Instance::upload(pk_queue queue, const Form& form, const Bytes& bytes) {
  if (form.is_array()) {
    return adopt(make<pk_array>(pk_array_from_host, queue, form.type.code, form.shape.data(), form.shape.size(),
                                bytes.data(), nullptr));
  }
  pk_value number = element_of(form.type, bytes, 0);
  number.kind = form.kind;
  number.dtype = form.stated_dtype;
  return number;
}

pk_value Instance::adopt(Owned<pk_array> array) { return pk_value_array(arrays.emplace_back(std::move(array)).get()); }

HostValue read_anywhere(const pk_value& value) {
  if (value.kind != PK_VALUE_ARRAY) return {nullptr, value};
  return {make<pk_queue>(pk_queue_create, device_of(value.array).get()).get(), value};
}

Layout::Layout(pk_queue queue, std::span<const pk_test_arg> values) {
  Places places;
  Memory contents;
  for (const pk_test_arg& value : values) {
    HostValue host = queue != nullptr ? HostValue(queue, value.value) : read_anywhere(value.value);
    leaves_.emplace_back(host);
    contents.push_back(std::move(host.bytes));
    places.push_back(leaves_.back().is_array() ? std::optional(Placed(value)) : std::nullopt);
  }
  members_ = group(places);
  for (const std::vector<uint32_t>& members : members_) {
    bool is_one_view = true;
    for (const uint32_t index : members) {
      Leaf& leaf = leaves_[index];
      leaf.block = snapshot_.size();
      leaf.first_alias = *std::ranges::find_if(members, [&](uint32_t other) { return places[other] == places[index]; });
      is_one_view &= leaf.first_alias == members.front();
    }
    snapshot_.push_back(is_one_view ? std::move(contents[members.front()])
                                    : interleave(members, places, contents, leaves_));
  }
}

Memory Layout::zeros() const {
  Memory memory;
  for (const Bytes& block : snapshot_) memory.emplace_back(block.size());
  return memory;
}

Instance Layout::rebuild(pk_queue queue, const Memory& memory) const {
  Instance instance{std::vector<pk_value>(leaves_.size())};
  for (size_t block = 0; block < memory.size(); ++block) {
    const Bytes& bytes = memory[block];
    Owned<pk_buffer> buffer;
    if (!leaves_[members_[block].front()].cells.empty()) {
      const auto device = make<pk_device>(pk_queue_get_device, queue);
      buffer = make<pk_buffer>(pk_buffer_create, device.get(), PK_MEMORY_DEVICE, bytes.size());
      check(pk_buffer_write(queue, buffer.get(), 0, bytes.data(), bytes.size()));
    }
    for (const uint32_t index : members_[block]) {
      const Leaf& leaf = leaves_[index];
      pk_value& value = instance.values[index];
      if (leaf.first_alias != index) {
        value = instance.adopt(make<pk_array>(pk_array_index, instance.values[leaf.first_alias].array, nullptr, 0));
      } else if (buffer != nullptr) {
        value = instance.adopt(make<pk_array>(pk_array_wrap, buffer.get(), leaf.offset, leaf.type.code,
                                              leaf.shape.data(), leaf.strides.data(), leaf.shape.size()));
      } else {
        value = instance.upload(queue, leaf, bytes);
      }
    }
  }
  return instance;
}

}  // namespace pk::testing

using namespace pk::testing;

pk_status pk_layout_create(pk_queue queue, const pk_value* values, uint32_t count, pk_layout* layout) {
  return named_guard(__func__, [&] {
    pk_layout& result = cleared(layout, "layout");
    make<pk_device>(pk_queue_get_device, queue);
    std::vector<pk_test_arg> plain;
    for (const pk_value& value : required_array(values, count, "values")) plain.push_back({value});
    result = make_handle(std::make_shared<Layout>(queue, plain));
  });
}

pk_status pk_layout_get_length(pk_layout layout, uint64_t* length) {
  return named_guard(__func__, [&] {
    uint64_t& result = cleared(length, "length");
    result = length_of(*layout_of(layout));
  });
}

pk_status pk_layout_flatten(pk_layout layout, double* vector, uint64_t length) {
  return named_guard(__func__, [&] {
    const auto held = layout_of(layout);
    check_vector(*held, vector, length);
    held->for_each_float(
        [&](size_t block, int64_t cell) { *vector++ = held->type_of(block).load(held->snapshot()[block], cell); });
  });
}

pk_status pk_layout_rebuild(pk_queue queue, pk_layout layout, const double* vector, uint64_t length, pk_value* values,
                            uint32_t count) {
  return named_guard(__func__, [&] {
    std::ranges::fill(required_array(values, count, "values"), pk_value{});
    const auto held = layout_of(layout);
    check_vector(*held, vector, length);
    if (count != held->leaves().size()) {
      fail(PK_ERROR_INVALID_ARGUMENT, "`count` is {}, but the layout has {} values", count, held->leaves().size());
    }
    Memory memory = held->snapshot();
    held->for_each_float(
        [&](size_t block, int64_t cell) { held->type_of(block).store(memory[block], cell, *vector++); });
    Instance instance = held->rebuild(queue, memory);
    std::ranges::copy(instance.values, values);
    for (Owned<pk_array>& array : instance.arrays) std::ignore = array.release();
  });
}

pk_status pk_layout_release(pk_layout layout) { return release_handle<Layout>(__func__, layout); }
