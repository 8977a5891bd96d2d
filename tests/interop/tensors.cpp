// DLPack, seen through its own header.
#include <dlpack/dlpack.h>

#include "other_library.hpp"

#ifndef DLPACK_MAJOR_VERSION
// What version 1.0 adds to the header.
struct DLManagedTensorVersioned {
  struct {
    uint32_t major;
    uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  DLTensor dl_tensor;
};
#endif

namespace pk::test::interop {
namespace {

using Lengths = std::vector<int64_t>;
using Exported = std::unique_ptr<DLManagedTensorVersioned, void (*)(DLManagedTensorVersioned*)>;

constexpr uint64_t read_only_bit = 1;
constexpr uint64_t copied_bit = 2;

bool shares_tensors() { return has_streams() || is_host(); }

DLDevice own_place() {
  if (is_host()) return {kDLCPU, 0};
  return {backend_is("cuda") ? kDLCUDA : kDLROCM, static_cast<int>(device_info().index)};
}

template <class Function, class... Arguments>
Owned<pk_array> make(Function function, Arguments... arguments) {
  pk_array made = nullptr;
  ok(function(arguments..., &made));
  return {made, pk_array_release};
}

pk_array_info info_of(pk_array array) {
  pk_array_info info{.struct_size = sizeof info};
  ok(pk_array_get_info(array, &info));
  return info;
}

// Element by element, which needs no kernel.
Lengths elements_of(pk_array array) {
  Lengths elements;
  for (pk_value value{}; std::ssize(elements) < info_of(array).size; elements.push_back(value.integer)) {
    ok(pk_array_read_element(queue(), array, std::ssize(elements), &value));
  }
  return elements;
}

// The numbers 0 to 11, as 3 rows.
Owned<pk_array> matrix() {
  Words values(12);
  std::iota(values.begin(), values.end(), 0);
  return make(pk_array_from_host, queue(), PK_DTYPE_UINT32, Lengths{3, 4}.data(), 2U, values.data(), nullptr);
}

Exported to_tensor(pk_array array, uint64_t flags = 0, pk_stream stream = PK_STREAM_DEFAULT) {
  void* tensor = nullptr;
  ok(pk_array_to_dlpack(queue(), array, stream, flags, &tensor));
  auto* typed = static_cast<DLManagedTensorVersioned*>(tensor);
  return {typed, typed->deleter};
}

// Another library's tensor over the numbers 0 to 11.
struct Producer {
  explicit Producer(Lengths lengths, Lengths steps = {}, uint64_t byte_offset = 0)
      : shape(std::move(lengths)), strides(std::move(steps)) {
    Words values(12);
    std::iota(values.begin(), values.end(), 0);
    Returns ignored;
    ok(pk_buffer_write(queue(), borrow(memory.address(), 48, 0, ignored).get(), 0, values.data(), 48));
    ok(pk_device_wait(device()));
    legacy.dl_tensor = versioned.dl_tensor = {reinterpret_cast<void*>(memory.address()),
                                              own_place(),
                                              static_cast<int>(shape.size()),
                                              {kDLUInt, 32, 1},
                                              shape.data(),
                                              strides.empty() ? nullptr : strides.data(),
                                              byte_offset};
  }

  Owned<pk_array> import(pk_stream stream = PK_STREAM_NONE) {
    return make(pk_array_from_dlpack, queue(), &versioned, stream, 0U);
  }

  int deletions() {
    ok(pk_device_wait(device()));
    return returns.calls;
  }

  Returns returns;
  Lengths shape;
  Lengths strides;
  DLManagedTensor legacy{.manager_ctx = &returns, .deleter = [](auto* self) { Returns::count(self->manager_ctx); }};
  DLManagedTensorVersioned versioned{
      .version = {1, 7}, .manager_ctx = &returns, .deleter = [](auto* self) { Returns::count(self->manager_ctx); }};
  Memory memory{48};
};

}  // namespace

TEST_CASE("a view becomes a tensor over the same memory, which outlives the array" * only_if(shares_tensors)) {
  auto whole = matrix();
  const auto first = reinterpret_cast<uintptr_t>(to_tensor(whole.get())->dl_tensor.data);
  auto view = make(pk_array_slice, whole.get(), 1, 3, 0, -2);
  void* legacy = nullptr;
  ok(pk_array_to_dlpack(queue(), view.get(), PK_STREAM_DEFAULT, PK_SHARE_LEGACY, &legacy));
  Exported versioned = to_tensor(view.get());
  whole.reset();
  view.reset();
  CHECK((versioned->version.major == 1 && versioned->flags == 0));
  for (const DLTensor& tensor : {versioned->dl_tensor, static_cast<DLManagedTensor*>(legacy)->dl_tensor}) {
    CHECK(reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset == first + 12);
    CHECK((tensor.device.device_type == own_place().device_type && tensor.device.device_id == own_place().device_id));
    CHECK(Lengths(tensor.shape, tensor.shape + tensor.ndim) == Lengths{3, 2});
    CHECK(Lengths(tensor.strides, tensor.strides + tensor.ndim) == Lengths{4, -2});
  }
  const uint64_t used_size = pool_info().used_size;
  CHECK(elements_of(make(pk_array_from_dlpack, queue(), versioned.release(), PK_STREAM_NONE, 0U).get()) ==
        Lengths{3, 1, 7, 5, 11, 9});
  CHECK(pool_info().used_size == used_size);
  ok(pk_dlpack_release(legacy, PK_SHARE_LEGACY));
  CHECK(pool_info().used_size < used_size);
}

TEST_CASE("each element type has DLPack's code, both ways" * only_if(shares_tensors)) {
  constexpr int boolean = 6;
  const std::vector<std::tuple<const char*, int, int>> types{
      {"bool", boolean, 8},      {"int8", kDLInt, 8},           {"int16", kDLInt, 16},
      {"int32", kDLInt, 32},     {"int64", kDLInt, 64},         {"uint8", kDLUInt, 8},
      {"uint16", kDLUInt, 16},   {"uint32", kDLUInt, 32},       {"uint64", kDLUInt, 64},
      {"float16", kDLFloat, 16}, {"bfloat16", kDLBfloat, 16},   {"float32", kDLFloat, 32},
      {"float64", kDLFloat, 64}, {"complex64", kDLComplex, 64}, {"complex128", kDLComplex, 128}};
  Producer producer({});
  for (const auto& [name, code, bits] : types) {
    pk_dtype dtype = PK_DTYPE_AUTO;
    ok(pk_dtype_from_name(name, &dtype));
    const DLDataType type = to_tensor(make(pk_array_create, queue(), dtype, nullptr, 0U).get())->dl_tensor.dtype;
    CHECK_MESSAGE((type.code == code && type.bits == bits && type.lanes == 1), std::string(name));
    producer.versioned.dl_tensor.dtype = type;
    CHECK(info_of(producer.import().get()).dtype == dtype);
  }
}

TEST_CASE("a tensor's offset and strides are followed, and its deleter is called once" * only_if(shares_tensors)) {
  const auto check = [](Producer producer, const Lengths& expected) {
    auto array = producer.import();
    auto legacy = make(pk_array_from_dlpack, queue(), &producer.legacy, PK_STREAM_NONE, PK_SHARE_LEGACY);
    CHECK((elements_of(array.get()) == expected && elements_of(legacy.get()) == expected));
    auto view = make(pk_array_expand, array.get(), std::array{0}.data(), 1U);
    array.reset();
    CHECK(producer.deletions() == 0);
    view.reset();
    legacy.reset();
    CHECK(producer.deletions() == 2);
  };
  check(Producer({2, 3}, {}, 8), {2, 3, 4, 5, 6, 7});
  check(Producer({2, 2}, {-1, -10}, 44), {11, 1, 10, 0});
  check(Producer({2, 1, 2}, {0, INT64_MAX, 5}), {0, 5, 0, 5});
  // CuPy's way to write a stride of -2.
  check(Producer({3}, {static_cast<int64_t>(-uint64_t{8} / 4)}, 16), {4, 2, 0});
  check(Producer({}, {}, 20), {5});
  check(Producer({3, 0}), {});
}

TEST_CASE("an empty tensor has no memory" * only_if(shares_tensors)) {
  Producer producer({0, 3});
  producer.versioned.dl_tensor.data = nullptr;
  producer.versioned.deleter = nullptr;
  CHECK(to_tensor(producer.import().get())->dl_tensor.data == nullptr);
}

TEST_CASE("read-only memory stays read-only" * only_if(shares_tensors)) {
  Producer producer({12});
  producer.versioned.flags = read_only_bit;
  const auto array = producer.import();
  const Words zeros(12);
  fails(pk_array_write(queue(), array.get(), zeros.data(), nullptr), PK_ERROR_INVALID_ARGUMENT, {"read-only"});
  CHECK(to_tensor(array.get())->flags == read_only_bit);
  CHECK(to_tensor(array.get(), PK_SHARE_COPY)->flags == copied_bit);
  void* tensor = nullptr;
  fails(pk_array_to_dlpack(queue(), array.get(), PK_STREAM_NONE, PK_SHARE_LEGACY, &tensor), PK_ERROR_UNSUPPORTED,
        {"read-only"});
  tensor = to_tensor(matrix().get(), PK_SHARE_READ_ONLY).release();
  CHECK(info_of(make(pk_array_from_dlpack, queue(), tensor, PK_STREAM_NONE, 0U).get()).read_only != 0);
}

TEST_CASE("a tensor that is refused stays the caller's" * only_if(shares_tensors)) {
  Producer producer({2, 2}, {2, 1});
  const auto refused = [&](pk_code code, std::string_view words, auto change) {
    DLManagedTensorVersioned changed = producer.versioned;
    change(changed, changed.dl_tensor);
    pk_array array = nullptr;
    fails(pk_array_from_dlpack(queue(), &changed, PK_STREAM_NONE, 0, &array), code, {words});
  };
  Lengths huge{int64_t{1} << 58, 1};
  refused(PK_ERROR_UNSUPPORTED, "DLPack 2.7", [](auto& managed, DLTensor&) { managed.version.major = 2; });
  refused(PK_ERROR_INVALID_TYPE, "4 lanes", [](auto&, DLTensor& tensor) { tensor.dtype.lanes = 4; });
  refused(PK_ERROR_INVALID_ARGUMENT, "33 axes", [](auto&, DLTensor& tensor) { tensor.ndim = 33; });
  refused(PK_ERROR_INVALID_ARGUMENT, "`shape`", [](auto&, DLTensor& tensor) { tensor.shape = nullptr; });
  refused(PK_ERROR_INVALID_ARGUMENT, "`data`", [](auto&, DLTensor& tensor) { tensor.data = nullptr; });
  Lengths negative{2, -1};
  refused(PK_ERROR_INVALID_ARGUMENT, "negative", [&](auto&, DLTensor& tensor) { tensor.shape = negative.data(); });
  refused(PK_ERROR_OUT_OF_RANGE, "2^56", [&](auto&, DLTensor& tensor) { tensor.strides = huge.data(); });
  refused(PK_ERROR_INVALID_ARGUMENT, "misaligned", [](auto&, DLTensor& tensor) { tensor.byte_offset = 1; });
  refused(PK_ERROR_INVALID_ARGUMENT, "(8, 0)", [](auto&, DLTensor& tensor) { tensor.device = {kDLMetal, 0}; });
  CHECK(producer.deletions() == 0);
}

TEST_CASE("tensors follow the producer's stream and the consumer's" * only_if(has_streams)) {
  Producer producer({1});
  const Stream first;
  const Stream second;
  const Buffer<uint32_t> seen(1);
  ok(pk_queue_wait(queue()));
  Gate gate;
  gate.set_on(first.get(), producer.memory.address(), 41);
  const Exported tensor = to_tensor(producer.import(first.get()).get(), 0, second.get());
  launch_on(second.get(), "copy_word", 1, {seen.address(), reinterpret_cast<uintptr_t>(tensor->dl_tensor.data)});
  gate.open_soon();
  ok(pk_device_wait(device()));
  CHECK(seen.read() == Words{41});
}

TEST_CASE("devices have DLPack's numbers, and any array can be copied to the CPU as a tensor") {
  pk_dlpack_device place{};
  pk_device opened = nullptr;
  void* tensor = nullptr;
  ok(pk_device_to_dlpack(device(), &place));
  if (shares_tensors()) {
    CHECK((place.type == own_place().device_type && place.id == own_place().device_id));
    ok(pk_device_from_dlpack(&place, &opened));
    CHECK(read_word(make_queue(0, opened).get(), Buffer<uint32_t>(Words{43}).get()) == 43);
    ok(pk_device_release(opened));
  } else {
    fails(pk_device_from_dlpack(&place, &opened), PK_ERROR_UNSUPPORTED);
    fails(pk_array_to_dlpack(queue(), matrix().get(), PK_STREAM_NONE, 0, &tensor), PK_ERROR_UNSUPPORTED, {"copy"});
  }
  place = {kDLCPU, 0};
  ok(pk_device_from_dlpack(&place, &opened));
  ok(pk_array_to_dlpack(make_queue(0, opened).get(), matrix().get(), PK_STREAM_DEFAULT, PK_SHARE_COPY, &tensor));
  ok(pk_dlpack_get_device(tensor, 0, &place));
  CHECK(place.type == kDLCPU);
  CHECK(static_cast<uint32_t*>(static_cast<DLManagedTensorVersioned*>(tensor)->dl_tensor.data)[11] == 11);
  ok(pk_dlpack_release(tensor, 0));
  ok(pk_device_release(opened));
}

}  // namespace pk::test::interop
