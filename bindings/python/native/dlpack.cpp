// Python's side of DLPack: capsules, and deleters that outlive the interpreter.
#include <polykern/interop.h>
#include <pthread.h>

#include <atomic>
#include <thread>

#include "values.hpp"

namespace pk::python {
namespace {

// The layouts of dlpack.h. The library reads the DLTensor, and we only carry it.
using Tensor = std::array<uint64_t, 6>;

struct Legacy {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";
  static constexpr uint64_t share_flags = PK_SHARE_LEGACY;

  Tensor tensor;
  void* context;
  void (*deleter)(Legacy*);
};

struct Versioned {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";
  static constexpr uint64_t share_flags = 0;

  std::array<uint32_t, 2> version;
  void* context;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};

// A producer's deleter may ask for the GIL on a thread of the library's, which a Python that is exiting would end in
// mid-call. So exit waits for the deleters that have begun, and later ones are left out.
std::atomic<bool> is_exiting{false};
std::atomic<int> running_deleters{0};

template <class Managed>
void delete_original(Managed* copy) {
  ++running_deleters;
  if (!is_exiting) pk_dlpack_release(copy->context, Managed::share_flags);
  --running_deleters;
  delete copy;
}

void stop_deleters() {
  is_exiting = true;
  run([] {
    while (running_deleters > 0) std::this_thread::yield();
    return PK_OK;
  });
}

// The standard asks for BufferError where memory can't be shared.
template <class Call>
void share(const Call& call) {
  try {
    call();
  } catch (const nb::python_error& error) {
    if (!error.matches(helper("_errors", "UnsupportedError"))) throw;
    fail(PyExc_BufferError, "%S", error.value().ptr());
  }
}

Device& device_at(nb::handle pair) {
  const pk_dlpack_device place{nb::cast<int32_t>(nb::int_(pair[0])), nb::cast<int32_t>(nb::int_(pair[1]))};
  Owned<pk_device, pk_device_release> handle;
  share([&] { handle = create<decltype(handle)>(pk_device_from_dlpack, &place); });
  return Device::of(handle.release());
}

nb::typed<nb::tuple, int, int> place_of(const Array& array) {
  pk_dlpack_device place{};
  check(pk_device_to_dlpack(array.device.handle, &place));
  return nb::make_tuple(place.type, place.id);
}

template <class Managed>
nb::object to_capsule(Device& device, const Array& array, pk_stream stream, uint64_t flags) {
  void* tensor = nullptr;
  share([&] { run(pk_array_to_dlpack, device.queue(), array, stream, flags | Managed::share_flags, &tensor); });
  return nb::steal(PyCapsule_New(tensor, Managed::name, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, Managed::name) != 0)
      pk_dlpack_release(PyCapsule_GetPointer(capsule, Managed::name), Managed::share_flags);
  }));
}

nb::object lend(const Array& array, std::optional<pk_stream> stream, nb::handle max_version, nb::handle place,
                std::optional<bool> copy) {
  const bool moves = !place.is_none() && !place_of(array).equal(nb::tuple(place));
  Device& device = moves ? device_at(place) : array.device;
  if (moves && copy == false) fail(PyExc_BufferError, "the array is on another device than `dl_device`; allow a copy");
  const bool is_versioned = !max_version.is_none() && nb::int_(max_version[0]) >= nb::int_(1);
  // The receiver may write what it gets, so a value goes as a copy, or else as read-only memory.
  const bool copies = moves || copy.value_or(array.is_value);
  const Array lent =
      array.is_value && !copies ? view(array, pk_array_read_only) : view(array, pk_array_index, nullptr, 0);
  return (is_versioned ? to_capsule<Versioned> : to_capsule<Legacy>)(device, lent, stream.value_or(PK_STREAM_DEFAULT),
                                                                     copies ? uint64_t{PK_SHARE_COPY} : 0);
}

template <class Managed>
Array from_capsule(Device& device, nb::handle capsule) {
  auto* const original = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (original->version[0] != 1) fail(PyExc_BufferError, "the tensor is of DLPack %u, not 1", original->version[0]);
  }
  auto* const copy = new Managed(*original);
  copy->context = original;
  copy->deleter = delete_original<Managed>;
  Array array(device);
  const auto import = [&, queue = device.queue()] {
    const pk_status status = pk_array_from_dlpack(queue, copy, PK_STREAM_NONE, Managed::share_flags, &array.handle);
    if (status != PK_OK) delete copy;
    return status;
  };
  // No other thread may take the tensor while the GIL is released.
  PyCapsule_SetName(capsule.ptr(), Managed::used_name);
  try {
    share([&] { run(import); });
  } catch (const nb::python_error&) {
    if (array.handle == nullptr) PyCapsule_SetName(capsule.ptr(), Managed::name);
    throw;
  }
  return array;
}

Array borrow(const DeviceChoice& device, nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), Versioned::name) != 0) return from_capsule<Versioned>(*device, capsule);
  if (PyCapsule_IsValid(capsule.ptr(), Legacy::name) != 0) return from_capsule<Legacy>(*device, capsule);
  fail(PyExc_TypeError, "__dlpack__ gave %.100R, which is no unused DLPack capsule", capsule.ptr());
}

}  // namespace

void bind_dlpack(nb::module_& module) {
  nb::borrow<nb::class_<Array>>(nb::type<Array>())
      .def("__dlpack_device__", place_of)
      .def("__dlpack__", lend, nb::kw_only(), "stream"_a = nb::none(), "max_version"_a = nb::none(),
           "dl_device"_a = nb::none(), "copy"_a = nb::none(),
           nb::sig("def __dlpack__(self, *, stream: int | None = None, max_version: tuple[int, int] | None = None, "
                   "dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> typing.Any"));
  module.def("_device_at", device_at, "place"_a, nb::rv_policy::reference);
  module.def("_borrow", borrow, "device"_a, "capsule"_a);
  module.def(
      "_stream",
      [](const Device& device) -> std::optional<pk_stream> {
        if (device.info.kind == PK_DEVICE_CPU) return {};
        pk_stream stream = 0;
        share([&] { run(pk_queue_get_stream, device.queue(), &stream); });
        // Producers take the legacy default stream as None on CUDA and on HIP alike.
        return stream != PK_STREAM_DEFAULT ? std::optional(stream) : std::nullopt;
      },
      "device"_a);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_deleters, nb::name("stop_deleters")));
  pthread_atfork(nullptr, nullptr, [] { running_deleters = 0; });
}

}  // namespace pk::python
