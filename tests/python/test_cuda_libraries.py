"""DLPack with PyTorch, CuPy and JAX on CUDA. Slow kernels give wrong order the time to show."""

import os

import numpy as np
import pytest

import polykern as pk

pytestmark = pytest.mark.skipif(pk.Device().backend != "cuda", reason="it needs CUDA")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

COUNT = 1 << 16
SLOW_FILL = """
extern "C" __global__ void slow_fill(float* x, float value) {
  for (long long start = clock64(); clock64() - start < 60000000;) {}
  x[blockIdx.x * blockDim.x + threadIdx.x] = value;
}"""


def fill_slowly(x, value):
    pk.compile(SLOW_FILL).slow_fill(x, value, grid=COUNT // 256, block=256)
    return x


def zeros():
    return pk.zeros(COUNT, dtype=pk.float32)


class Torch:
    def __init__(self):
        self.library = torch = pytest.importorskip("torch")
        self.default_stream = lambda: torch.cuda.stream(torch.cuda.default_stream())
        self.own_stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        self.stream = lambda: torch.cuda.current_stream().cuda_stream
        self.zeros = lambda: torch.zeros(COUNT, device="cuda")
        self.address = torch.Tensor.data_ptr

    def fill_slowly(self, x, value):
        self.library.cuda._sleep(60_000_000)
        return x.fill_(value)


class CuPy:
    def __init__(self):
        self.library = cupy = pytest.importorskip("cupy")
        self.default_stream = lambda: cupy.cuda.Stream.null
        self.own_stream = lambda: cupy.cuda.Stream(non_blocking=True)
        self.stream = lambda: cupy.cuda.get_current_stream().ptr
        self.zeros = lambda: cupy.zeros(COUNT, "float32")
        self.address = lambda x: x.data.ptr

    def fill_slowly(self, x, value):
        self.library.RawKernel(SLOW_FILL, "slow_fill")((COUNT // 256,), (256,), (x, np.float32(value)))
        return x


@pytest.fixture(params=[(peer, stream) for peer in (Torch, CuPy) for stream in ("default_stream", "own_stream")])
def peer(request):
    kind, stream = request.param
    peer = kind()
    with getattr(peer, stream)():
        # Loading a kernel waits for the device, which would hide a missing order.
        float(peer.fill_slowly(peer.zeros(), 1).sum())
        float(pk.sum(fill_slowly(zeros(), 1)))
        yield peer


def test_their_work_follows_ours(peer):
    x = zeros()
    theirs = peer.library.from_dlpack(fill_slowly(x, 2))
    assert float(theirs.sum()) == 2 * COUNT
    assert peer.address(theirs) == x.address


@pytest.mark.parametrize("convert", [pk.from_dlpack, pk.asarray])
def test_our_work_follows_theirs(peer, convert):
    theirs = peer.zeros()
    x = convert(peer.fill_slowly(theirs, 3))
    assert float(pk.sum(x)) == 3 * COUNT
    assert peer.address(theirs) == x.address


def test_our_memory_is_not_reused_under_their_kernel(peer):
    peer.fill_slowly(peer.library.from_dlpack(zeros()), 4)
    fresh = [zeros() for _ in range(8)]
    float(peer.zeros().sum())
    assert [float(pk.sum(x)) for x in fresh] == [0] * 8


def test_their_memory_is_not_reused_under_our_kernel(peer):
    fill_slowly(pk.from_dlpack(peer.zeros()), 5)
    fresh = [peer.zeros() for _ in range(8)]
    pk.wait()
    assert [float(x.sum()) for x in fresh] == [0] * 8


def test_a_queue_over_their_stream_needs_no_more_order(peer):
    theirs = peer.zeros()
    with pk.Queue(stream=peer.stream()):
        x = pk.from_dlpack(theirs)
        peer.fill_slowly(theirs, 6)
        assert float(pk.sum(x)) == 6 * COUNT
        fill_slowly(x, 7)
        assert float(theirs.sum()) == 7 * COUNT


def test_strides_and_bfloat16_reach_pytorch_and_come_back():
    torch = pytest.importorskip("torch")
    x = pk.reshape(pk.astype(pk.arange(12), pk.bfloat16), (3, 4)).T[1:]
    theirs = torch.from_dlpack(x)
    assert theirs.dtype == torch.bfloat16 and theirs.tolist() == x.tolist() == pk.from_dlpack(theirs).tolist()
    assert pk.asarray(torch.arange(3)).device is pk.Device()
    assert torch.from_dlpack(pk.flip(pk.arange(3)).copy()).tolist() == [2, 1, 0]


def test_jax_both_ways():
    jax = pytest.importorskip("jax")
    total = jax.jit(jax.numpy.sum)
    slow = jax.jit(lambda x: jax.lax.fori_loop(0, 5000, lambda i, x: jax.numpy.roll(x, i) + 1, x))
    for value in (1, 2):
        x = zeros()
        theirs = jax.numpy.from_dlpack(fill_slowly(x, value))
        assert float(total(theirs)) == value * COUNT
        made = slow(theirs)
        ours = pk.from_dlpack(made)
        assert float(pk.min(ours)) == value + 5000
        assert (theirs.unsafe_buffer_pointer(), made.unsafe_buffer_pointer()) == (x.address, ours.address)
