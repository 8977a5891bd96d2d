"""Compiling, launching, and the arguments that kernels take."""

import ctypes
import dataclasses
import subprocess
import sys
from collections import namedtuple

import numpy as np
import pytest
from support import assert_same

import polykern as pk

SOURCE = """
#include <cuda_fp16.h>
#include <polykern/kernel.h>

struct Padded { char first; int middle; char last; };
struct Bits { unsigned low : 3; int high : 9; };
union Either { int whole; float real; };
struct Nested { Padded padded; float2 pair; short row[2]; Bits bits; Either either; const float* data; };
__device__ float table[2][3];

__global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
__global__ void numbers(double* out, bool a, signed char b, unsigned long long c, __half d, double e, const int* none) {
  out[0] = a, out[1] = b, out[2] = c >> 32, out[3] = __half2float(d), out[4] = e, out[5] = none == nullptr;
}
__global__ void padded(int* out, Padded p) { out[0] = p.first, out[1] = p.middle, out[2] = p.last; }
__global__ void nested(float* out, Nested n) {
  const float all[] = {float(n.padded.last), n.pair.y, float(n.row[1]), float(n.bits.low), float(n.bits.high),
                       n.either.real, n.data[1]};
  for (int i = 0; i < 7; ++i) out[i] = all[i];
}
__global__ void many(int* out, int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k, int l) {
  *out = a + b + c + d + e + f + g + h + i + j + k + 100 * l;
}
__global__ void geometry(int* out) {
  extern __shared__ int last[];
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) last[99] = gridDim.x * 100 + gridDim.y * 10 + gridDim.z;
  __syncthreads();
  out[0] = last[99], out[1] = blockDim.x * 100 + blockDim.y * 10 + blockDim.z;
}
__global__ void gather(pk::slice<const float> x, int i, float* out) { *out = x[i] + table[1][2]; }
__global__ void greet(int number) { printf("h\\xc3\\xa9 %d\\n", number); }
template <class T, int n> __global__ void fill(T* out) { out[threadIdx.x] = n; }
"""


@pytest.fixture(scope="module")
def module():
    return pk.compile(SOURCE, instantiations=["fill<short, 7>"])


def once(kernel, *args):
    kernel(*args, grid=1, block=1)


def test_a_kernel_takes_arrays_views_and_numbers(module):
    x, y = pk.arange(1000, dtype=pk.float32), pk.ones((2, 1000), dtype=pk.float32)
    module.saxpy(2, x, y[1], np.int64(1000), grid=4, block=256)
    module.saxpy(2, x, y, 1000, grid=0, block=256)
    assert_same(y, np.float32([np.ones(1000), np.arange(1000) * 2 + 1]))


def test_numbers_take_their_parameters_types(module):
    out = pk.empty(6)
    once(module.numbers, out, True, -128, 2**64 - 1, 1.5, 10**30, None)
    assert out.tolist() == [1, -128, 2**32 - 1, 1.5, 1e30, 1]
    total = pk.empty((), dtype=pk.int32)
    once(module.many, total, *range(12))
    assert total.item() == 1155


@dataclasses.dataclass
class Padded:
    last: int
    middle: int
    first: int


class CPadded(ctypes.Structure):
    _fields_ = (("first", ctypes.c_byte), ("middle", ctypes.c_int), ("last", ctypes.c_byte))


@pytest.mark.parametrize(
    "value",
    [
        (1, -70000, 3),
        [1, -70000, 3],
        np.array([1, -70000, 3]),
        {"last": 3, "middle": -70000, "first": 1},
        Padded(3, -70000, 1),
        namedtuple("Named", "last middle first")(3, -70000, 1),
        CPadded(1, -70000, 3),
        bytes(CPadded(1, -70000, 3)),
        np.array([(1, -70000, 3)], np.dtype("i1, i4, i1", align=True))[0],
    ],
)
def test_a_struct_arrives_whole_in_each_spelling(module, value):
    out = pk.empty(3, dtype=pk.int32)
    once(module.padded, out, value)
    assert out.tolist() == [1, -70000, 3]


def nested(**changes):
    fields = {"padded": (1, 2, 3), "pair": (0, 0.5), "row": [0, -4], "bits": (7, -256), "either": {"real": 2.5}}
    return fields | {"data": pk.asarray(np.float32([8, 9]))} | changes


def test_structs_nest_and_hold_arrays(module):
    out = pk.empty(7, dtype=pk.float32)
    once(module.nested, out, nested())
    assert out.tolist() == [3, 0.5, -4, 7, -256, 2.5, 9]


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (TypeError, "`x`.*float64", "module.saxpy, 1, pk.ones(4), x, 4"),
        (TypeError, "saxpy: x.*asarray", "module.saxpy, 1, np.ones(4, 'float32'), x, 4"),
        (TypeError, "`x`", "module.saxpy, 1, 0, x, 4"),
        (TypeError, "`n`", "module.saxpy, 1, x, x, 4.0"),
        (TypeError, "saxpy: n.*str", "module.saxpy, 1, x, x, '4'"),
        (TypeError, "saxpy: n.*None", "module.saxpy, 1, x, x, None"),
        (TypeError, "3 arguments", "module.saxpy, 1, x, x"),
        (TypeError, "5 arguments", "module.saxpy, 1, x, x, 4, 'a'"),
        (OverflowError, "`n`", "module.saxpy, 1, x, x, 2**31"),
        (ValueError, "contiguous", "module.saxpy, 1, x[::2], x, 2"),
        (TypeError, r"n\.padded\.middle", "module.nested, x, nested(padded=(1, 2.5, 3))"),
        (TypeError, "3 values", "module.nested, x, nested(padded=(1, 2))"),
        (TypeError, "the fields.*extra", "module.nested, x, nested(extra=1)"),
        (TypeError, r"n\.data", "module.nested, x, nested(data=pk.ones(2))"),
        (ValueError, "12 bytes", "module.nested, x, nested(padded=bytes(9))"),
        (OverflowError, r"n\.row\[1\]", "module.nested, x, nested(row=(0, 40000))"),
        (OverflowError, r"n\.bits\.low", "module.nested, x, nested(bits=(8, 0))"),
        (OverflowError, r"n\.bits\.high", "module.nested, x, nested(bits=(0, 256))"),
    ],
)
def test_a_bad_argument_is_named(module, kind, words, call):
    arguments = eval(call, globals() | {"module": module, "x": pk.ones(8, dtype=pk.float32)})
    with pytest.raises(kind, match=words):
        once(*arguments)


def test_grids_blocks_and_shared_memory(module):
    out = pk.empty(2, dtype=pk.int32)
    module.geometry(out, grid=(2, 3), block=[4, 1, 2], shared=400)
    assert out.tolist() == [231, 412]
    for grid, block in [(-1, 1), (2**32 + 1, 1), ((1, 1, 1, 1), 1), ((), 1), (1, 0), (1, 5000)]:
        with pytest.raises(ValueError, match="grid|block"):
            module.geometry(out, grid=grid, block=block, shared=400)
    for keywords in [
        "",
        "grid=1",
        "grid=1, shared=400",
        "grid=1, block=1, share=400",
        "grid=1, block=1, shared=0, x=0",
    ]:
        with pytest.raises(TypeError, match="grid=, block="):
            eval(f"module.geometry(out, {keywords})")
    grid, block = module.saxpy.suggest_size()
    assert grid >= 1 and 1 <= block <= module.saxpy.max_block_threads


def test_kernels_and_variables_by_name(module):
    out = pk.zeros(2, dtype=pk.int16)
    module["fill<short, 7>"](out, grid=1, block=2)
    assert out.tolist() == [7, 7]
    assert "saxpy" in module and module.saxpy is module["saxpy"] and not hasattr(module, "absent")
    assert repr(module.padded).replace(" *", "*") == "<Kernel padded(int* out, Padded p)>"
    with pytest.raises(KeyError, match="absent"):
        module["absent"]
    module.variable("table")[...] = [[0, 0, 0], [0, 0, 10]]
    x = pk.ones(2, dtype=pk.float32)
    once(module.gather, x, 1, x)
    assert x.tolist() == [11, 1]


def test_a_fault_is_raised_once_and_the_device_goes_on(module):
    x = pk.ones(2, dtype=pk.float32)
    for wait in (pk.wait, x.tolist, x[0, ...].item, x.device.wait):
        once(module.gather, x, 2, x[1:])
        with pytest.raises(pk.KernelFaultError, match="gather: index 2"):
            wait()
        assert x[0].item() == 1


def test_printf_goes_to_sys_stdout(module, capsys):
    once(module.greet, 1)
    pk.wait()
    assert capsys.readouterr().out == "hé 1\n"


def test_a_dropped_queue_keeps_its_output_and_fault(module, capsys):
    x = pk.ones(2, dtype=pk.float32)
    with pk.Queue():
        once(module.greet, 2)
        once(module.gather, x, 5, x)
    with pytest.raises(pk.KernelFaultError):
        x.device.wait()
    x.device.wait()
    assert capsys.readouterr().out == "hé 2\n"


def test_queues_order_their_use_of_an_array(module):
    x, y = pk.ones(100_000, dtype=pk.float32), pk.zeros(100_000, dtype=pk.float32)
    queues = [pk.Queue(), pk.Queue(), pk.Device().queue]
    start = queues[0].record()
    for turn in range(30):
        with queues[turn % 3]:
            module.saxpy(1, x, y, y.size, grid=391, block=256)
    end = queues[2].record()
    unordered = pk.Queue(ordered=False)
    unordered.wait_event(end)
    with unordered:
        assert set(y.tolist()) == {30}
    assert end.seconds_since(start) > 0 and end.done and unordered.done


def test_a_graph_replays_and_keeps_its_arguments_alive(module):
    x, y, out = (pk.ones(7, dtype=pk.float32) for _ in range(3))
    graph = pk.Graph()
    step = graph.add_launch(module.saxpy, 1, x, y, 7, grid=1, block=32)
    fields = nested()
    graph.add_launch(module.nested, out, fields, grid=1, block=1)
    fields.clear()
    overwriting = [pk.asarray(np.float32([0, 0])) for _ in range(9)]
    graph.launch()
    graph.set_args(step, 10, x, y, 7)
    graph.launch()
    assert (y[0].item(), out[6].item(), len(overwriting)) == (12, 9, 9)
    with pytest.raises(IndexError):
        graph.set_args(2)


def test_options_files_and_bundles(tmp_path):
    folder = tmp_path / "naïve folder"
    folder.mkdir()
    (folder / "disk.h").write_text("#define DISK 1\n")
    (folder / "part.cu").write_text("__device__ int part() { return 5; }")
    (folder / "main.cu").write_bytes(
        b'\xef\xbb\xbf#include <disk.h>\r\n#include "memory.h"\r\n__device__ int part();\r\n'
        b"__global__ void k(int* x) { x[0] = DISK, x[1] = MEMORY, x[2] = N, x[3] = FLAG, x[4] = part(); }\r\n"
    )
    paths = [folder / "main.cu", str(folder / "part.cu")]
    linked = pk.compile_file(
        *paths, include_dirs=folder, headers={"memory.h": "#define MEMORY 2"}, defines={"N": 3, "FLAG": False}
    )
    (folder / "memory.h").write_text("#define MEMORY 2")
    bundle = folder / "k.pkb"
    command = ["compile", *paths, "-I", folder, "-DN=3", "-DFLAG=0", "--target", pk.Device().backend, "-o", bundle]
    subprocess.run([sys.executable, "-m", "polykern", *command], check=True)
    for each in (linked, pk.load_bundle(bundle), pk.load_bundle(bundle.read_bytes())):
        x = pk.empty(5, dtype=pk.int32)
        once(each.k, x)
        assert x.tolist() == [1, 2, 3, 0, 5]
    with pytest.raises(ValueError):
        pk.load_bundle(bundle.read_bytes()[:-9])


def test_what_can_not_be_compiled_says_why(tmp_path):
    with pytest.raises(pk.CompileError, match=r"(?s)mine\.cu:2.*unknown"):
        pk.compile("\n__global__ void k() { unknown(); }", name="mine.cu")
    assert "careful" in pk.compile("#warning careful\n__global__ void k() { N; }", defines="N=0").warnings
    for kind, call in [
        (FileNotFoundError, lambda: pk.compile_file(tmp_path / "absent.cu")),
        (FileNotFoundError, lambda: pk.load_bundle(tmp_path / "absent.pkb")),
        (TypeError, lambda: pk.compile(tmp_path)),
        (TypeError, lambda: pk.compile("", define={})),
        (TypeError, lambda: pk.compile("", headers={"a.h": None})),
        (TypeError, lambda: pk.compile("", defines=[1])),
        (ValueError, lambda: pk.compile("int a;\0 more")),
    ]:
        with pytest.raises(kind):
            call()
