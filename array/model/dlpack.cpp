// Arrays as DLPack tensors and back, over the public calls alone.
#include "array/model/dlpack.hpp"

#include <array>
#include <memory>

#include "array/model/handles.hpp"
#include "support/caller.hpp"
#include "support/owned.hpp"

namespace pk::dlpack {
namespace {

using namespace support;

struct TypePair {
  pk_dtype ours;
  DataType theirs;
};

constexpr std::array<TypePair, 15> types{{{PK_DTYPE_BOOL, {Code::boolean, 8}},
                                          {PK_DTYPE_INT8, {Code::signed_integer, 8}},
                                          {PK_DTYPE_INT16, {Code::signed_integer, 16}},
                                          {PK_DTYPE_INT32, {Code::signed_integer, 32}},
                                          {PK_DTYPE_INT64, {Code::signed_integer, 64}},
                                          {PK_DTYPE_UINT8, {Code::unsigned_integer, 8}},
                                          {PK_DTYPE_UINT16, {Code::unsigned_integer, 16}},
                                          {PK_DTYPE_UINT32, {Code::unsigned_integer, 32}},
                                          {PK_DTYPE_UINT64, {Code::unsigned_integer, 64}},
                                          {PK_DTYPE_FLOAT16, {Code::real, 16}},
                                          {PK_DTYPE_BFLOAT16, {Code::bfloat, 16}},
                                          {PK_DTYPE_FLOAT32, {Code::real, 32}},
                                          {PK_DTYPE_FLOAT64, {Code::real, 64}},
                                          {PK_DTYPE_COMPLEX64, {Code::complex, 64}},
                                          {PK_DTYPE_COMPLEX128, {Code::complex, 128}}}};

pk_dlpack_device place_of(pk_device device) {
  pk_device_info info{.struct_size = sizeof info};
  check(pk_device_get_info(device, &info));
  const std::string_view backend = info.backend;
  if (info.kind == PK_DEVICE_CPU) return {cpu, 0};
  if (backend != "cuda" && backend != "hip") {
    return {backend == "vulkan" ? vulkan : backend == "level_zero" ? one_api : extension, static_cast<int>(info.index)};
  }
  // A device in the caller's own context has another index than the driver's.
  pk_native_device native{.struct_size = sizeof native};
  check(pk_device_get_native(device, &native));
  return {backend == "cuda" ? cuda : rocm, static_cast<int32_t>(native.device)};
}

pk_dlpack_device shareable_place_of(pk_queue queue) {
  const auto device = make<pk_device>(pk_queue_get_device, queue);
  const pk_dlpack_device place = place_of(device.get());
  if (place.type != cpu && place.type != cuda && place.type != rocm) {
    fail<CallError>(PK_ERROR_UNSUPPORTED,
                    "only the cpu, cuda and hip backends share tensors; copy the array to or from one of those");
  }
  return place;
}

bool is_pinned(pk_dlpack_device place) { return place.type == cuda_host || place.type == rocm_host; }

bool reaches(pk_dlpack_device device, pk_dlpack_device memory) {
  if (device.type == cpu) return memory.type == cpu || is_pinned(memory);
  if (memory.type == cuda_host || memory.type == cuda_managed) return device.type == cuda;
  if (memory.type == rocm_host) return device.type == rocm;
  return device.type == memory.type && device.id == memory.id;
}

bool is_legacy(uint64_t flags) { return (flags & PK_SHARE_LEGACY) != 0; }

// What both kinds of managed tensor hold.
struct Contents {
  const Tensor& tensor;
  bool is_read_only;
};

Contents contents_of(const void* managed, uint64_t flags) {
  required(managed, "tensor");
  if (is_legacy(flags)) return {static_cast<const LegacyTensor*>(managed)->tensor, false};
  const auto& versioned = *static_cast<const VersionedTensor*>(managed);
  if (versioned.major != major_version) {
    fail<CallError>(PK_ERROR_UNSUPPORTED, "the tensor is of DLPack {}.{}; ask its producer for version {}",
                    versioned.major, versioned.minor, major_version);
  }
  return {versioned.tensor, (versioned.flags & read_only_flag) != 0};
}

template <class Managed>
void call_deleter(void* tensor) {
  auto* managed = static_cast<Managed*>(tensor);
  if (managed->deleter != nullptr) managed->deleter(managed);
}

pk_release_callback deleter_for(uint64_t flags) {
  return is_legacy(flags) ? call_deleter<LegacyTensor> : call_deleter<VersionedTensor>;
}

struct Export {
  template <class Managed>
  static void destroy(Managed* managed) {
    delete static_cast<Export*>(managed->manager);
  }

  // Null for another library's tensor.
  template <class Managed>
  static const Export* behind(const void* tensor) {
    const auto* managed = static_cast<const Managed*>(tensor);
    return managed->deleter == destroy<Managed> ? static_cast<const Export*>(managed->manager) : nullptr;
  }

  Owned<pk_array> array;
  Owned<pk_buffer> loan;
  std::array<int64_t, PK_MAX_RANK> shape{};
  std::array<int64_t, PK_MAX_RANK> strides{};
  LegacyTensor legacy{.manager = this, .deleter = destroy};
  VersionedTensor versioned{.major = major_version, .manager = this, .deleter = destroy};
};

Owned<pk_array> share(pk_array array) { return make<pk_array>(pk_array_index, array, nullptr, 0U); }

void* export_array(pk_queue queue, pk_array array, pk_stream stream, uint64_t flags) {
  const pk_dlpack_device place = shareable_place_of(queue);
  const bool copies = (flags & PK_SHARE_COPY) != 0;
  auto made = std::make_unique<Export>();
  made->array = copies ? make<pk_array>(pk_array_copy, queue, array, PK_DTYPE_AUTO) : share(array);
  pk_array_info info{.struct_size = sizeof info};
  check(pk_array_get_info(made->array.get(), &info));
  const bool is_read_only = info.read_only != 0 || (flags & PK_SHARE_READ_ONLY) != 0;
  if (is_read_only && is_legacy(flags)) {
    fail<CallError>(PK_ERROR_UNSUPPORTED,
                    "a legacy tensor can't say that the array is read-only; ask for DLPack 1 or for a copy");
  }

  pk_buffer storage = nullptr;
  uint64_t offset = 0;
  uint64_t address = 0;
  check(pk_array_get_buffer(made->array.get(), &storage, &offset));
  made->loan = make<pk_buffer>(pk_buffer_export, queue, Owned<pk_buffer>(storage).get(), stream,
                               is_read_only ? uint64_t{PK_SHARE_READ_ONLY} : 0, &address);
  const DataType type = std::ranges::find(types, info.dtype, &TypePair::ours)->theirs;
  for (uint32_t axis = 0; axis < info.rank; ++axis) {
    made->shape.at(axis) = info.shape[axis];
    made->strides.at(axis) = info.strides[axis] / (type.bits / 8);
  }
  // Some consumers ignore byte_offset, so the pointer is the first element's.
  made->legacy.tensor = made->versioned.tensor = {info.size != 0 ? reinterpret_cast<void*>(address + offset) : nullptr,
                                                  place,
                                                  static_cast<int32_t>(info.rank),
                                                  type,
                                                  made->shape.data(),
                                                  made->strides.data()};
  made->versioned.flags = (is_read_only ? read_only_flag : 0) | (copies ? copied_flag : 0);
  Export* const kept = made.release();
  return is_legacy(flags) ? static_cast<void*>(&kept->legacy) : &kept->versioned;
}

// A tensor's elements in our terms.
struct Layout {
  explicit Layout(const Tensor& tensor);

  pk_dtype dtype;
  std::array<int64_t, PK_MAX_RANK> strides{};
  uint64_t before = 0;  // the bytes that negative strides reach below the first element
  uint64_t size = 0;
};

Layout::Layout(const Tensor& tensor) {
  const auto* pair = std::ranges::find(types, tensor.type, &TypePair::theirs);
  if (pair == types.end()) {
    fail<CallError>(PK_ERROR_INVALID_TYPE, "no element type has DLPack's code {}, {} bits and {} lanes; convert it",
                    static_cast<int>(tensor.type.code), tensor.type.bits, tensor.type.lanes);
  }
  dtype = pair->ours;
  if (tensor.rank < 0 || tensor.rank > PK_MAX_RANK) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the tensor has {} axes; the limit is {}", tensor.rank, +PK_MAX_RANK);
  }
  const auto shape = required_array(tensor.shape, tensor.rank, "shape");
  // pk_array_wrap refuses a negative length.
  if (std::ranges::any_of(shape, [](int64_t length) { return length <= 0; })) return;
  const uint64_t element_size = tensor.type.bits / 8;
  size = element_size;
  for (size_t axis = shape.size(); axis-- > 0;) {
    constexpr int64_t limit = int64_t{1} << 56;
    if (shape[axis] == 1) continue;
    // The product wraps round, as in other consumers: CuPy divides negative strides as unsigned numbers.
    const int64_t stride = strides.at(axis) = static_cast<int64_t>(
        tensor.strides != nullptr ? static_cast<uint64_t>(tensor.strides[axis]) * element_size : size);
    int64_t reach = 0;
    if (__builtin_mul_overflow(stride, shape[axis] - 1, &reach) || reach > limit || reach < -limit) {
      fail<CallError>(PK_ERROR_OUT_OF_RANGE, "axis {} of the tensor spans more than 2^56 bytes", axis);
    }
    if (reach < 0) before -= reach;
    size += std::abs(reach);
  }
}

// The buffer's release ends this in any case, but deletes the tensor only once the import has succeeded.
struct Import {
  static void end(void* self) {
    const std::unique_ptr<Import> ended(static_cast<Import*>(self));
    if (ended->deleter != nullptr) ended->deleter(ended->tensor);
  }

  void* tensor;
  pk_release_callback deleter = nullptr;
};

Owned<pk_array> import_array(pk_queue queue, void* managed, pk_stream stream, uint64_t flags) {
  const Contents contents = contents_of(managed, flags);
  const Tensor& tensor = contents.tensor;
  const pk_dlpack_device place = shareable_place_of(queue);
  if (!reaches(place, tensor.device)) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT,
                    "the tensor is on DLPack's device ({}, {}) and the queue on ({}, {}); pass a queue of the device "
                    "that pk_device_from_dlpack opens",
                    tensor.device.type, tensor.device.id, place.type, place.id);
  }
  const Layout layout(tensor);
  check(pk_queue_wait_stream(queue, stream));
  const auto restricted = [&](Owned<pk_array> array) {
    const bool is_read_only = contents.is_read_only || (flags & PK_SHARE_READ_ONLY) != 0;
    return is_read_only ? make<pk_array>(pk_array_read_only, array.get()) : std::move(array);
  };

  // A view of the array that it came from stays ordered with that array's work on all queues.
  const Export* own =
      is_legacy(flags) ? Export::behind<LegacyTensor>(managed) : Export::behind<VersionedTensor>(managed);
  if (own != nullptr) {
    Owned<pk_array> view = restricted(share(own->array.get()));
    deleter_for(flags)(managed);
    return view;
  }

  if (layout.size != 0) required(tensor.data, "data");
  auto pending = std::make_unique<Import>(Import{managed});
  const pk_borrowed_memory memory{
      .struct_size = sizeof memory,
      .flags = is_pinned(tensor.device) ? uint64_t{PK_SHARE_HOST} : 0,
      .address = reinterpret_cast<uintptr_t>(tensor.data) + tensor.byte_offset - layout.before,
      .size = layout.size,
      .release = Import::end,
      .release_user_data = pending.get()};
  const auto buffer = make<pk_buffer>(pk_buffer_import, queue, &memory);
  Import* const held_by_buffer = pending.release();
  Owned<pk_array> array =
      restricted(make<pk_array>(pk_array_wrap, buffer.get(), layout.before, layout.dtype, tensor.shape,
                                layout.strides.data(), static_cast<uint32_t>(tensor.rank)));
  pk::array::array_of(array.get()).storage->is_lent_by_host = place.type == cpu;
  held_by_buffer->deleter = deleter_for(flags);
  return array;
}

std::string selector_for(pk_dlpack_device place) {
  if (place.type == cpu || is_pinned(place)) return "cpu";
  if (place.type != cuda && place.type != cuda_managed && place.type != rocm) {
    fail<CallError>(PK_ERROR_UNSUPPORTED, "no backend takes tensors of DLPack's device type {}; copy them to the host",
                    place.type);
  }
  return text("{}:{}", place.type == rocm ? "hip" : "cuda", place.id);
}

}  // namespace
}  // namespace pk::dlpack

using namespace pk::support;
using namespace pk::dlpack;

pk_status pk_device_to_dlpack(pk_device device, pk_dlpack_device* place) {
  return guard(__func__, [&] {
    pk_dlpack_device& result = cleared(place, "place");
    result = place_of(device);
  });
}

pk_status pk_device_from_dlpack(const pk_dlpack_device* place, pk_device* device) {
  return guard(__func__, [&] {
    cleared(device, "device");
    check(pk_device_open(selector_for(*required(place, "place")).c_str(), device));
  });
}

pk_status pk_array_to_dlpack(pk_queue queue, pk_array array, pk_stream stream, uint64_t flags, void** tensor) {
  return guard(__func__, [&] {
    void*& result = cleared(tensor, "tensor");
    check_flags(flags, PK_SHARE_READ_ONLY | PK_SHARE_LEGACY | PK_SHARE_COPY);
    result = export_array(queue, array, stream, flags);
  });
}

pk_status pk_array_from_dlpack(pk_queue queue, void* tensor, pk_stream stream, uint64_t flags, pk_array* result) {
  return guard(__func__, [&] {
    pk_array& array = cleared(result, "result");
    check_flags(flags, PK_SHARE_READ_ONLY | PK_SHARE_LEGACY);
    array = import_array(queue, tensor, stream, flags).release();
  });
}

pk_status pk_dlpack_get_device(const void* tensor, uint64_t flags, pk_dlpack_device* place) {
  return guard(__func__, [&] {
    pk_dlpack_device& result = cleared(place, "place");
    check_flags(flags, PK_SHARE_LEGACY);
    result = contents_of(tensor, flags).tensor.device;
  });
}

pk_status pk_dlpack_release(void* tensor, uint64_t flags) {
  return guard(__func__, [&] {
    check_flags(flags, PK_SHARE_LEGACY);
    if (tensor != nullptr) deleter_for(flags)(tensor);
  });
}
