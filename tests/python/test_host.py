"""Arrays to and from Python and NumPy: copies, text, pickles and DLPack."""

import array
import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from support import assert_same, output_of, sample

import polykern as pk

DTYPES = [*np.__array_namespace_info__().dtypes(), "float16"]


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_type_survives_a_round_trip(dtype):
    host = sample(dtype, (3, 4))
    x = pk.asarray(host)
    assert_same(x, host)
    assert (x.ndim, x.size, x.nbytes, x.strides, len(x)) == (2, 12, host.nbytes, host.strides, 3)
    assert x.tolist() == host.tolist()
    assert (type(x[1, 2].item()), x[1, 2].item()) == (type(host[1, 2].item()), host[1, 2].item())
    assert_same(pickle.loads(pickle.dumps(x)), host)


def test_asarray_takes_whatever_numpy_does():
    host = sample("int32", (4, 6))
    unaligned = np.frombuffer(b"\0" + host.tobytes(), "int32", offset=1)
    views = [host.T, host[::-1, ::2], np.broadcast_to(host[0], (2, 6)), host.astype(">i4"), unaligned, host[:0]]
    for source in [*views, True, 3, 2.5, 1j, [], [[1, 2.5]], range(3), np.float32(2), array.array("h", [1, -2])]:
        expected = np.asarray(source)
        assert_same(pk.asarray(source), expected.astype(expected.dtype.name))
    assert_same(pk.asarray(b"ab"), np.uint8([97, 98]))
    assert_same(pk.asarray([pk.asarray(1), 2], dtype=float), np.float64([1, 2]))


def test_bfloat16_reaches_numpy_as_float32():
    x = pk.asarray([1.0, 1 + 2**-7, 1 + 2**-9], dtype=pk.bfloat16)
    assert np.asarray(x).dtype == "float32"
    assert pickle.loads(pickle.dumps(x)).dtype is pk.bfloat16
    assert pickle.loads(pickle.dumps(x)).tolist() == [1.0, 1 + 2**-7, 1.0]


def test_what_is_copied_and_what_is_not():
    host = np.zeros(3, "float32")
    x = pk.asarray(host)
    back = np.asarray(x)
    host[0] = back[1] = 1
    assert pk.asarray(x) is pk.asarray(x, copy=False) is x.to_device(x.device) is pk.astype(x, x.dtype, copy=False) is x
    for duplicate in (pk.asarray(x, copy=True), pk.astype(x, x.dtype), copy.copy(x), copy.deepcopy([x])[0]):
        duplicate[2] = 1
    assert x.tolist() == [0, 0, 0]
    for refused in ("np.asarray(x, copy=False)", "pk.asarray(x, dtype=int, copy=False)", "pk.asarray([1], copy=False)"):
        with pytest.raises(ValueError):
            eval(refused)


def test_arrays_move_between_devices():
    x = pk.arange(6)[::-2]
    on_cpu = x.to_device("cpu")
    assert on_cpu.device is pk.Device("CPU:0") is pk.zeros_like(on_cpu).device is (on_cpu + 1).device
    assert on_cpu.to_device(x.device).tolist() == [5, 3, 1]
    if x.device is not on_cpu.device:
        with pytest.raises(ValueError, match="another device"):
            x + on_cpu


def test_one_element_converts_to_numbers():
    x = pk.asarray([0.0, 2.5])
    assert (bool(x[0]), int(x[1]), float(x[1:]), complex(x[1]), f"{x[1]:.2f}") == (False, 2, 2.5, 2.5, "2.50")
    assert "abc"[pk.asarray(2)] == "c"
    assert pk.asarray(2**64 - 1, dtype=pk.uint64).item() == 2**64 - 1


def test_repr():
    end = f"device='{pk.Device()}')"
    assert repr(pk.asarray([[1, 2], [3, 4]])) == f"Array([[1, 2],\n       [3, 4]], dtype=int64, {end}"
    assert repr(pk.asarray(0.5)) == f"{pk.asarray(0.5)}".join(["Array(", f", dtype=float64, {end}"])
    assert repr(pk.zeros((0, 3))) == f"Array([], shape=(0, 3), dtype=float64, {end}"
    host = np.arange(6000).reshape(2, 50, 60)
    assert repr(pk.asarray(host)).startswith("Array" + repr(host).removeprefix("array").partition(", shape")[0])
    assert "shape=(1099511627776,)" in repr(pk.broadcast_to(pk.asarray(1), 2**40))
    assert (repr(pk.float32), repr(pk.Device("cpu"))) == ("polykern.float32", "Device('cpu:0')")


def test_types_devices_generators_and_errors_are_pickled():
    generator = pk.random.default_rng(3)
    generator.random(5)
    dtype, device, twin, error = pickle.loads(pickle.dumps((pk.int8, pk.Device(), generator, pk.CompileError("no"))))
    assert dtype is pk.int8 and device is pk.Device() and isinstance(error, pk.CompileError)
    assert twin.random(3).tolist() == generator.random(3).tolist()
    with pytest.raises(TypeError, match="pickle"):
        pickle.dumps(pk.Queue())


def test_dropped_arrays_give_their_memory_back():
    device = pk.Device()
    gc.collect()
    device.wait()
    before = device.pool_used_size
    x = pk.empty(1 << 20, dtype=pk.uint8)
    view = x[5:]
    with pytest.raises(IndexError):
        x[[0], [0]]
    del x
    assert device.pool_used_size >= before + (1 << 20)
    del view
    device.trim_pool()
    assert (device.pool_used_size, device.pool_idle_size) == (before, 0)


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, inner):
        self.inner = inner

    def __dlpack__(self, stream=None):
        return self.inner.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()


@pytest.mark.parametrize("wrap", [lambda x: x, Legacy])
def test_numpy_and_the_cpu_share_memory_both_ways(wrap):
    host = np.arange(12, dtype="float32").reshape(3, 4)
    x = pk.from_dlpack(wrap(host[::-1, 1:3]))
    x += 100
    pk.wait(x.device)
    assert host[0].tolist() == [0, 101, 102, 3]
    y = pk.arange(1_000_000, device="cpu")
    shared = np.from_dlpack(wrap(pk.cumulative_sum(y)[::-1]))
    assert shared[0] == 999_999 * 500_000
    assert np.from_dlpack(wrap(y[1:])).ctypes.data == y.address + 8


@pytest.mark.parametrize("dtype", DTYPES)
def test_each_type_crosses_dlpack(dtype):
    for host in (sample(dtype, (3,)), sample(dtype, ()), sample(dtype, (0, 2))):
        np.testing.assert_array_equal(np.from_dlpack(pk.from_dlpack(host)), host, strict=True)


def test_read_only_memory_stays_so():
    host = np.arange(3)
    host.flags.writeable = False
    x = pk.from_dlpack(host)
    assert x.read_only and not np.from_dlpack(x).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1
    with pytest.raises(BufferError):
        x.__dlpack__()


def test_copy_and_device_of_dlpack():
    host = np.zeros(3)
    copied = pk.from_dlpack(host, copy=True, device=pk.Device())
    shared = pk.asarray(host, copy=False, device="cpu")
    host += 1
    assert (copied.device, copied.tolist(), shared.tolist()) == (pk.Device(), [0] * 3, [1] * 3)
    assert np.from_dlpack(copied, device="cpu").tolist() == [0] * 3
    np.from_dlpack(shared, copy=True)[0] = 5
    assert host[0] == 1
    assert pk.from_dlpack(copied).address == copied.address


def test_lent_and_borrowed_memory_lives_as_long_as_it_is_used():
    host = np.arange(1000)
    alive = weakref.ref(host)
    x = pk.from_dlpack(host)[10:]
    capsules = [x.__dlpack__(), x.__dlpack__(max_version=(1, 0))]
    doubled = x * 2
    del host, x
    doubled.device.wait()
    assert alive() is not None
    del capsules
    doubled.device.wait()
    assert alive() is None
    assert doubled[0].item() == 20


def test_a_refused_tensor_is_not_leaked():
    host = np.frombuffer(bytearray(9), "float64", offset=1)
    alive = weakref.ref(host)
    with pytest.raises((BufferError, ValueError)):
        pk.from_dlpack(host)
    del host
    gc.collect()
    assert alive() is None
    with pytest.raises(AttributeError, match="asarray"):
        pk.from_dlpack([1])


def test_deleters_on_other_threads_do_not_upset_the_exit():
    code = """
        import numpy as np, polykern as pk
        kept = np.from_dlpack(pk.from_dlpack(np.ones(3)))
        for _ in range(200):
            pk.sort(pk.from_dlpack(np.ones(5000)))
        print("done")"""
    assert output_of(code) == "done\n"
