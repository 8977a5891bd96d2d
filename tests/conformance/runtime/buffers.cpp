// Buffers, transfers, copies and fills. The references are memcpy and memmove on the host.
#include <random>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

constexpr std::array kinds = {PK_MEMORY_DEVICE, PK_MEMORY_PINNED, PK_MEMORY_SHARED};

Owned<pk_buffer> buffer_of(const Bytes& bytes, pk_memory_kind kind = PK_MEMORY_DEVICE) {
  auto buffer = make_buffer(bytes.size(), kind);
  ok(pk_buffer_write(queue(), buffer.get(), 0, bytes.data(), bytes.size()));
  return buffer;
}

bool holds(pk_buffer buffer, const Bytes& expected) { return read_bytes(buffer) == expected; }

Owned<pk_buffer> wrap(void* host, uint64_t size) {
  pk_buffer created = nullptr;
  ok(pk_buffer_wrap(device(), host, size, &created));
  return {created, pk_buffer_release};
}

}  // namespace

TEST_CASE("writes and reads of any size and offset leave their neighbours alone") {
  const Bytes background = random_bytes((1 << 20) + 100, 1);
  for (const pk_memory_kind kind : kinds) {
    for (const size_t size : {0, 1, 3, 4, 4097, 16'384, 16'385, 65'537, 262'145, 1 << 20}) {
      CAPTURE(kind);
      CAPTURE(size);
      const auto buffer = buffer_of(background, kind);
      Bytes part = random_bytes(size, 2);
      Bytes expected = background;
      std::ranges::copy(part, expected.begin() + 7);
      ok(pk_buffer_write(queue(), buffer.get(), 7, part.data(), size));
      std::ranges::fill(part, 0);
      CHECK(holds(buffer.get(), expected));

      Bytes guarded(size + 2, 0xee);
      ok(pk_buffer_read(queue(), buffer.get(), 5, &guarded[1], size));
      CHECK(std::memcmp(&guarded[1], &expected[5], size) == 0);
      CHECK((guarded.front() == 0xee && guarded.back() == 0xee));
    }
  }
}

TEST_CASE("a transfer of many pieces arrives whole, after the work before it") {
  const Bytes bytes = random_bytes((37 << 20) + 12, 3);
  const auto buffer = make_buffer(bytes.size());
  enqueue(queue(), "slow_set", buffer.get(), 1U, slow);
  ok(pk_buffer_write(queue(), buffer.get(), 0, bytes.data(), bytes.size()));
  CHECK(holds(buffer.get(), bytes));
}

TEST_CASE("writes behind a running kernel each keep their own bytes") {
  constexpr size_t size = 20'000;
  constexpr size_t count = 100;
  const Bytes expected = random_bytes(size * count, 4);
  const auto buffer = make_buffer(expected.size());
  enqueue(queue(), "slow_set", buffer.get(), 1U, slow);
  Bytes reused(size);
  for (size_t offset = 0; offset < expected.size(); offset += size) {
    std::memcpy(reused.data(), &expected[offset], size);
    ok(pk_buffer_write(queue(), buffer.get(), offset, reused.data(), size));
  }
  CHECK(holds(buffer.get(), expected));
}

TEST_CASE("copies within one buffer behave as memmove") {
  std::mt19937 random(5);
  Bytes expected = random_bytes(100'000, 5);
  const auto buffer = buffer_of(expected);
  for (int round = 0; round < 60; ++round) {
    const size_t size = random() % (round % 2 == 0 ? 70 : expected.size() - 100);
    const size_t span = round % 3 == 0 ? 100 : expected.size() - size;
    const size_t to = random() % span;
    const size_t from = random() % span;
    ok(pk_buffer_copy(queue(), buffer.get(), to, buffer.get(), from, size));
    std::memmove(&expected[to], &expected[from], size);
  }
  CHECK(holds(buffer.get(), expected));
}

TEST_CASE("a long overlapping copy moves both ways") {
  Bytes expected = random_bytes(33 << 20, 6);
  const auto buffer = buffer_of(expected);
  const size_t size = expected.size() - 4096;
  for (const auto& [to, from] : {std::pair{4096, 0}, {0, 1024}}) {
    ok(pk_buffer_copy(queue(), buffer.get(), to, buffer.get(), from, size));
    std::memmove(&expected[to], &expected[from], size);
  }
  CHECK(holds(buffer.get(), expected));
}

TEST_CASE("copies go between all kinds of memory") {
  const Bytes bytes = random_bytes(70'001, 7);
  for (const pk_memory_kind from : kinds) {
    for (const pk_memory_kind to : kinds) {
      const auto destination = make_buffer(bytes.size(), to);
      ok(pk_buffer_copy(queue(), destination.get(), 0, buffer_of(bytes, from).get(), 0, PK_WHOLE_SIZE));
      CHECK(holds(destination.get(), bytes));
    }
  }
}

TEST_CASE("copies go to and from a buffer of the CPU") {
  pk_device cpu = nullptr;
  ok(pk_device_open("cpu", &cpu));
  const Owned<pk_device> owned(cpu, pk_device_release);
  const Bytes bytes = random_bytes((2 << 20) + 5, 8);
  const auto far = make_buffer(bytes.size(), PK_MEMORY_DEVICE, cpu);
  const auto near = make_buffer(bytes.size());
  const auto far_queue = make_queue(0, cpu);
  ok(pk_buffer_copy(queue(), far.get(), 0, buffer_of(bytes).get(), 0, bytes.size()));
  ok(pk_buffer_copy(far_queue.get(), near.get(), 0, far.get(), 0, bytes.size()));
  CHECK(holds(near.get(), bytes));
}

TEST_CASE("fills repeat a pattern of any length at any offset") {
  const Bytes background = random_bytes(80'000, 9);
  const Bytes distinct = random_bytes(16, 10);
  const Bytes repetitive = {1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2};
  for (const Bytes& pattern : {distinct, repetitive}) {
    for (const uint32_t length : {1, 2, 4, 8, 16}) {
      Bytes expected = background;
      const auto buffer = buffer_of(background);
      for (const auto& [offset, count] : {std::pair<size_t, size_t>{0, 1}, {33, 7}, {202, 3}, {300, 0}, {404, 4501}}) {
        ok(pk_buffer_fill(queue(), buffer.get(), offset, count * length, pattern.data(), length));
        for (size_t index = 0; index < count * length; ++index) expected[offset + index] = pattern[index % length];
      }
      CHECK_MESSAGE(holds(buffer.get(), expected), "pattern size ", length);
    }
  }
}

TEST_CASE("ranges past a buffer's end are refused, and change nothing") {
  const Bytes bytes = random_bytes(64, 11);
  const auto buffer = buffer_of(bytes);
  const auto large = make_buffer(1024);
  Bytes host(128);
  pk_buffer part = nullptr;
  for (const auto& [offset, size] :
       {std::pair<uint64_t, uint64_t>{0, 65}, {64, 1}, {65, 0}, {UINT64_MAX, 2}, {8, UINT64_MAX - 4}}) {
    fails(pk_buffer_write(queue(), buffer.get(), offset, host.data(), size), PK_ERROR_OUT_OF_RANGE, {"64 bytes"});
    fails(pk_buffer_read(queue(), buffer.get(), offset, host.data(), size), PK_ERROR_OUT_OF_RANGE);
    fails(pk_buffer_fill(queue(), buffer.get(), offset, size, host.data(), 1), PK_ERROR_OUT_OF_RANGE);
    fails(pk_buffer_copy(queue(), buffer.get(), offset, large.get(), 0, size), PK_ERROR_OUT_OF_RANGE);
    fails(pk_buffer_copy(queue(), large.get(), 0, buffer.get(), offset, size), PK_ERROR_OUT_OF_RANGE, {"source"});
    fails(pk_buffer_subrange(buffer.get(), offset, size, &part), PK_ERROR_OUT_OF_RANGE);
  }
  fails(pk_buffer_fill(queue(), buffer.get(), 0, 6, host.data(), 3), PK_ERROR_INVALID_ARGUMENT, {"pattern"});
  fails(pk_buffer_fill(queue(), buffer.get(), 0, 6, host.data(), 4), PK_ERROR_INVALID_ARGUMENT, {"multiple"});
  CHECK(holds(buffer.get(), bytes));
}

TEST_CASE("a subrange is part of its buffer, and outlives its handle") {
  Buffer<uint32_t> whole({0, 1, 2, 3, 4, 5});
  const auto middle = make_subrange(make_subrange(whole.get(), 4, PK_WHOLE_SIZE).get(), 4, 8);
  CHECK(address_of(middle.get()) == whole.address() + 8);
  fill_words(queue(), middle.get(), 9);
  CHECK(whole.read() == Words{0, 1, 9, 9, 4, 5});
  whole = Buffer<uint32_t>(6);
  const Buffer<uint32_t> successor(6);
  CHECK(read_word(queue(), middle.get(), 1) == 9);
}

TEST_CASE("the host reaches pinned and shared memory in place") {
  for (const pk_memory_kind kind : kinds) {
    const auto buffer = make_buffer(4, kind);
    pk_buffer_info info{.struct_size = sizeof info};
    ok(pk_buffer_get_info(buffer.get(), &info));
    CHECK(info.size == 4);
    CHECK(info.kind == kind);
    CHECK(address_of(buffer.get()) % 256 == 0);
    REQUIRE((info.host == nullptr) == (kind == PK_MEMORY_DEVICE));
    if (info.host == nullptr) continue;
    *static_cast<uint32_t*>(info.host) = 40;
    kernels().run("add", {1, 1}, pk_arg_buffer(buffer.get()), 2U);
    CHECK(*static_cast<uint32_t*>(info.host) == 42);
  }
}

TEST_CASE("kernels work in place on wrapped memory, also where two buffers share a page") {
  Words words(8, 1);
  if (!has_feature(PK_FEATURE_WRAP_HOST_MEMORY)) {
    pk_buffer refused = nullptr;
    return fails(pk_buffer_wrap(device(), words.data(), 4, &refused), PK_ERROR_UNSUPPORTED);
  }
  auto first = wrap(&words[1], 4);
  const auto second = wrap(&words[3], 8);
  enqueue(queue(), "add", first.get(), 10U);
  first.reset();
  enqueue(queue(), "add", pk_arg_buffer_range(second.get(), 4, 4), 20U);
  ok(pk_queue_wait(queue()));
  CHECK(words == Words{1, 11, 1, 1, 21, 1, 1, 1});
  CHECK(read_bytes(wrap(nullptr, 0).get()).empty());
}

TEST_CASE("memory that was wrapped, freed and allocated again is wrapped anew" * only_if(wraps_host_memory)) {
  for (uint32_t round = 0; round < 4; ++round) {
    Words words(1 << 18, round);
    enqueue(queue(), "add", wrap(words.data(), words.size() * 4).get(), 100U);
    ok(pk_queue_wait(queue()));
    CHECK(words[0] == 100 + round);
  }
}

TEST_CASE("offsets and sizes go past 2^32" * doctest::test_suite("large")) {
  constexpr uint64_t size = (uint64_t{1} << 32) + 4096;
  pk_buffer created = nullptr;
  pk_status status = pk_buffer_create(device(), PK_MEMORY_DEVICE, size, &created);
  if (status != PK_OK) return fails(status, PK_ERROR_OUT_OF_MEMORY);
  const Owned<pk_buffer> buffer(created, pk_buffer_release);
  const uint64_t pattern = 0x200000001;
  const uint32_t mark = 7;
  ok(pk_buffer_fill(queue(), created, 0, size, &pattern, sizeof pattern));
  ok(pk_buffer_write(queue(), created, size - 16, &mark, sizeof mark));
  ok(pk_buffer_copy(queue(), created, 4, created, 0, size - 4));
  CHECK(read_word(queue(), created, size / 4 - 3) == 7);
  CHECK(read_word(queue(), created, size / 4 - 2) == 2);
  CHECK(read_word(queue(), created, size / 4 - 1) == 1);
  CHECK(read_word(queue(), created, 1024 - 3) == 1);
}

}  // namespace pk::test::runtime
