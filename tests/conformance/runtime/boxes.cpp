// Strided copies and fills, against a loop over their bytes.
#include <polykern/runtime.h>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

TEST_SUITE_BEGIN("runtime");

struct Case {
  const char* name;
  pk_box box;
  pk_box_layout to;
  pk_box_layout from;
};

const std::vector<Case> cases = {
    {"a column of words", {4, 300, 1}, {8, 1200, 0}, {0, 4, 0}},
    {"rows of 16-byte units", {48, 70, 1}, {16, 64, 0}, {32, 80, 0}},
    {"odd rows", {7, 33, 1}, {3, 11, 0}, {1, 9, 0}},
    {"more rows than one command takes", {2, 5000, 1}, {1, 3, 0}, {0, 5, 0}},
    {"rows that cross the pieces of a copy", {50'004, 5, 1}, {4, 50'020, 0}, {0, 60'000, 0}},
    {"a box", {12, 5, 4}, {4, 16, 100}, {8, 20, 120}},
    {"more layers than rows", {6, 2, 9}, {1, 7, 21}, {2, 9, 18}},
    {"layers that follow on", {8, 4, 3}, {0, 12, 48}, {0, 16, 64}},
    {"whole rows in layers apart", {8, 4, 3}, {0, 8, 40}, {0, 8, 64}},
    {"one row in each layer", {8, 1, 5}, {0, 0, 24}, {0, 1, 8}},
    {"no gaps", {8, 4, 3}, {5, 8, 32}, {3, 8, 32}},
    {"no rows", {8, 0, 3}, {0, 0, 0}, {0, 0, 0}}};

// The buffer ends with the box's last byte.
uint64_t size_for(const pk_box& box, const pk_box_layout& layout) {
  if (box.rows == 0) return 8;
  return layout.offset + (box.layers - 1) * layout.layer_pitch + (box.rows - 1) * layout.row_pitch + box.width;
}

// `value` gives the byte for a column, row and layer.
template <class Value>
Bytes with_box(Bytes bytes, const pk_box& box, const pk_box_layout& layout, Value value) {
  for (uint64_t layer = 0; layer < box.layers; ++layer) {
    for (uint64_t row = 0; row < box.rows; ++row) {
      for (uint64_t column = 0; column < box.width; ++column) {
        bytes.at(layout.offset + layer * layout.layer_pitch + row * layout.row_pitch + column) =
            value(column, row, layer);
      }
    }
  }
  return bytes;
}

Bytes copied(const Bytes& destination, const Bytes& source, const Case& shape) {
  return with_box(destination, shape.box, shape.to, [&](uint64_t column, uint64_t row, uint64_t layer) {
    return source.at(shape.from.offset + layer * shape.from.layer_pitch + row * shape.from.row_pitch + column);
  });
}

Owned<pk_buffer> buffer_of(const Bytes& bytes, pk_memory_kind kind = PK_MEMORY_DEVICE) {
  auto buffer = make_buffer(bytes.size(), kind);
  ok(pk_buffer_write(queue(), buffer.get(), 0, bytes.data(), bytes.size()));
  return buffer;
}

void check_copies(const Case& shape, pk_memory_kind kind) {
  INFO(std::string(shape.name), ", memory kind ", kind);
  const Bytes before = random_bytes(size_for(shape.box, shape.to), 1);
  const Bytes source = random_bytes(size_for(shape.box, shape.from), 2);
  const Bytes expected = copied(before, source, shape);
  const auto from = buffer_of(source, kind);

  auto to = buffer_of(before);
  ok(pk_buffer_copy_box(queue(), to.get(), &shape.to, from.get(), &shape.from, &shape.box));
  CHECK((read_bytes(to.get()) == expected));

  to = buffer_of(before, kind);
  ok(pk_buffer_write_box(queue(), to.get(), &shape.to, source.data(), &shape.from, &shape.box));
  CHECK((read_bytes(to.get()) == expected));

  Bytes on_host = before;
  ok(pk_buffer_read_box(queue(), from.get(), &shape.from, on_host.data(), &shape.to, &shape.box));
  CHECK((on_host == expected));
}

TEST_CASE("a box is copied between buffers, and to and from the host") {
  for (const Case& shape : cases) {
    check_copies(shape, PK_MEMORY_DEVICE);
    check_copies(shape, PK_MEMORY_PINNED);
  }
}

TEST_CASE("a box of many megabytes is copied in pieces") {
  check_copies({"short rows", {1000, 17'500, 1}, {0, 1004, 0}, {0, 1000, 0}}, PK_MEMORY_DEVICE);
  check_copies({"long rows", {4 << 20, 2, 1}, {1, (4 << 20) + 3, 0}, {0, 4 << 20, 0}}, PK_MEMORY_DEVICE);
}

TEST_CASE("a box is filled with a pattern that starts anew in each row") {
  const Bytes pattern = random_bytes(16, 3);
  for (const Case& shape : cases) {
    for (uint32_t size = 1; size <= 16 && shape.box.width % size == 0; size *= 4) {
      INFO(std::string(shape.name), ", pattern of ", size);
      const Bytes before = random_bytes(size_for(shape.box, shape.to), 1);
      const auto buffer = buffer_of(before);
      ok(pk_buffer_fill_box(queue(), buffer.get(), &shape.to, &shape.box, pattern.data(), size));
      const auto value = [&](uint64_t column, uint64_t, uint64_t) { return pattern[column % size]; };
      CHECK((read_bytes(buffer.get()) == with_box(before, shape.box, shape.to, value)));
    }
  }
}

TEST_CASE("boxes in one buffer may overlap") {
  const Bytes before = random_bytes(2000, 4);
  for (const Case& shape :
       {Case{"down", {20, 10, 2}, {36, 32, 400}, {0, 32, 400}}, Case{"up", {20, 10, 2}, {0, 32, 400}, {36, 32, 400}},
        Case{"spread", {20, 10, 1}, {0, 64, 0}, {0, 20, 0}}}) {
    const auto buffer = buffer_of(before);
    ok(pk_buffer_copy_box(queue(), buffer.get(), &shape.to, buffer.get(), &shape.from, &shape.box));
    CHECK((read_bytes(buffer.get()) == copied(before, before, shape)));
  }
}

TEST_CASE("a graph runs boxes in order with its launches, whose arguments can change") {
  const auto words = buffer_of(Bytes(64));
  const auto column = buffer_of(Bytes(16));
  const auto graph = make_graph();
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  const pk_box box{4, 4, 1};
  const pk_box_layout spread{0, 16, 0};
  const pk_box_layout packed{0, 4, 0};
  const uint32_t five = 5;
  const auto step = kernels().kernel("step");
  uint32_t last = 0;
  ok(pk_graph_add_fill_box(graph.get(), words.get(), &spread, &box, &five, sizeof five));
  ok(pk_graph_add_launch(graph.get(), step.get(), &config, arguments(words.get(), 1U).data(), 2, nullptr));
  ok(pk_graph_add_copy_box(graph.get(), column.get(), &packed, words.get(), &spread, &box));
  ok(pk_graph_add_launch(graph.get(), step.get(), &config, arguments(column.get(), 2U).data(), 2, &last));
  for (const uint32_t addend : {2U, 9U}) {
    if (addend != 2) ok(pk_graph_set_args(graph.get(), last, arguments(column.get(), addend).data(), 2));
    ok(pk_graph_launch(queue(), graph.get()));
    CHECK(read_word(queue(), column.get()) == (5 * 31 + 1) * 31 + addend);
    CHECK(read_word(queue(), column.get(), 3) == 5);
    CHECK(read_word(queue(), words.get(), 1) == 0);
  }
}

TEST_CASE("a box is ordered after another queue's kernel") {
  const auto other = make_queue();
  const auto source = buffer_of(Bytes(64));
  enqueue(other.get(), "slow_set", source.get(), 7U, slow);
  const pk_box box{4, 2, 1};
  const pk_box_layout spread{0, 16, 0};
  const pk_box_layout packed{0, 4, 0};
  Words read(2, 1);
  ok(pk_buffer_read_box(queue(), source.get(), &spread, read.data(), &packed, &box));
  CHECK(read == Words{7, 0});
}

TEST_CASE("a bad box is refused, and nothing is written") {
  const Bytes before = random_bytes(100, 5);
  const auto buffer = buffer_of(before);
  const uint32_t zero = 0;
  const auto fill = [&](pk_box box, pk_box_layout layout) {
    return pk_buffer_fill_box(queue(), buffer.get(), &layout, &box, &zero, sizeof zero);
  };
  fails(fill({8, 2, 1}, {0, 4, 0}), PK_ERROR_INVALID_ARGUMENT, {"row pitch of 4"});
  fails(fill({8, 2, 2}, {0, 16, 20}), PK_ERROR_INVALID_ARGUMENT, {"layer pitch of 20"});
  fails(fill({6, 2, 1}, {0, 6, 0}), PK_ERROR_INVALID_ARGUMENT, {"width 6"});
  fails(fill({8, 2, 1}, {1, 92, 0}), PK_ERROR_OUT_OF_RANGE);
  fails(fill({8, 3, 1}, {0, uint64_t{1} << 63, 0}), PK_ERROR_OUT_OF_RANGE);
  fails(fill({PK_WHOLE_SIZE, 1, 1}, {}), PK_ERROR_OUT_OF_RANGE);
  const pk_box box{4, 2, 1};
  const pk_box_layout layout{0, 8, 0};
  fails(pk_buffer_fill_box(queue(), buffer.get(), nullptr, &box, &zero, 4), PK_ERROR_INVALID_ARGUMENT);
  fails(pk_buffer_write_box(queue(), buffer.get(), &layout, nullptr, &layout, &box), PK_ERROR_INVALID_ARGUMENT);
  fails(pk_buffer_copy_box(queue(), buffer.get(), &layout, buffer.get(), &layout, nullptr), PK_ERROR_INVALID_ARGUMENT);
  CHECK((read_bytes(buffer.get()) == before));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::runtime
