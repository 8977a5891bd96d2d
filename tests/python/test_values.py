"""Elements and results without axes are values, as NumPy's scalars are."""

import copy
import pickle
import random
import textwrap
import threading

import numpy as np
import pytest
from support import assert_same

import polykern as pk

# Both libraries run each program, and must leave the same in `a`, `m` and `kept`.
PROGRAMS = """
a[0], a[2] = a[2], a[0]
m[0, 1], m[1, 0] = m[1, 0], m[0, 1]
m[0][1], m[1][0] = m[1][0], m[0][1]
kept = a[0]; kept += a[1]
kept = s = a[0]; s += 1
kept = s = xp.sum(a); s *= 2
kept = s = xp.argmax(a); s -= 1
kept = s = a[0] + a[1]; s += 1
kept = s = xp.negative(a[0, ...]); s += 1
kept = s = a @ a; s += 1
kept = s = xp.vecdot(a, a); s += 1
kept = s = xp.take(a, xp.asarray(1)); s += 1
kept = s = xp.searchsorted(a, 2); s += 1
kept = s = a[xp.asarray(1)]; s += 1
kept = s = a[0].copy(); s += 1
kept = s = a[0].T; s += 1
kept = s = xp.astype(a[0], xp.int32); s += 1
kept = s = copy.deepcopy(a[0]); s += 1
kept = s = pickle.loads(pickle.dumps(a[0])); s += 1
kept = s = pickle.loads(pickle.dumps(a[0, ...])); s += 1
kept = s = xp.zeros(()); s += 1
kept = a[0]; kept /= 2
kept = a[0]; a[...] = 7
kept = a[0]; a += 1
kept = a[0]; xp.add(a, a, out=a)
kept = a[0, ...]; a += 1
view = a[0, ...]; view += 5; kept = view[()]; view += 1
kept = tuple(a); a[...] = 0
kept = xp.unstack(a); a[...] = 0
for each in a: each += 1
for each in m: each += 1
a[0] += 10; m[1, 2] *= a[1]
i, j = xp.argmin(a), xp.argmax(a); a[i], a[j] = a[j], a[i]
row = m[a[0]]; row += 1
row = m[xp.asarray(1)]; row += 1
random.Random(3).shuffle(a)
kept = a[0]; other = xp.asarray(kept); other += 1
kept = a[0]; other = kept[...]; other[...] = 9
kept = xp.sum(a); other = kept[None]; other[0] = 9
kept = a[0]; other = xp.reshape(kept, (1,)); other += 1
kept = a[0]; other = xp.expand_dims(kept, axis=0); other += 1
kept = xp.broadcast_to(a[2], (2,)); a[2] = 0
kept = xp.broadcast_arrays(a[2], m)[0]; a[2] = 0
"""


@pytest.mark.parametrize("program", PROGRAMS.strip().splitlines())
def test_a_program_does_what_it_does_in_numpy(program):
    ends = []
    for xp in (pk, np):
        a, m = xp.asarray([1, 2, 3]), xp.asarray([[1, 2, 3], [4, 5, 6]])
        scope = {"xp": xp, "a": a, "m": m, "kept": a, "copy": copy, "pickle": pickle, "random": random}
        exec(textwrap.dedent(program), scope)  # noqa: S102
        ends.append((a, m, scope["kept"]))
    assert_same(*ends)


def test_fused_and_random_results_are_values():
    x, generator = pk.asarray([1.0, 2.0]), pk.random.default_rng(1)
    for kept in (pk.map_reduce("x", x), pk.map("x", x[0]), generator.random(), generator.integers(9)):
        before, other = kept.item(), kept
        other += 1
        assert (kept.item(), other.item()) == (before, before + 1)


@pytest.mark.parametrize("dtype", ["bool", "int8", "float16", "bfloat16", "complex128"])
def test_an_element_of_each_size_is_kept(dtype):
    x = pk.asarray([0, 1, 0], dtype=dtype)
    kept = [x[1], x[-2]]
    x[...] = pk.asarray([1, 0, 1], dtype=dtype)
    assert [(each.item(), each.dtype) for each in kept] == [(1, x.dtype)] * 2


@pytest.fixture(scope="module")
def module():
    return pk.compile("""
        #include <polykern/kernel.h>
        struct Target { long* place; };
        __global__ void add(long* to, const long* from) { *to += *from; }
        __global__ void clear(pk::slice<long> x) { x[0] = 0; }
        __global__ void clear_target(Target target) { *target.place = 0; }""")


def test_kernels_read_a_value_and_leave_it_alone(module):
    a = pk.asarray([1, 2, 3])
    graph = pk.Graph()
    graph.add_launch(module.add, a, a[2], grid=1, block=1)
    a[2] = 0
    first = a[0]
    module.add(a[0, ...], pk.sum(a), grid=1, block=1)
    second = a[0]
    graph.launch()
    assert (first.item(), second.item(), a.tolist()) == (1, 4, [7, 2, 0])


@pytest.mark.parametrize(
    "write",
    [
        "module.add(s, a, grid=1, block=1)",
        "module.clear(s, grid=1, block=1)",
        "module.clear_target((s,), grid=1, block=1)",
        "pk.Graph().add_launch(module.clear, s, grid=1, block=1)",
        "pk.add(1, 2, out=s)",
        "pk.matmul(a, a, out=s)",
        "pk.map_reduce('x', a, out=s)",
        "pk.random.default_rng().random(out=s)",
        "s.__setitem__(..., 0)",
    ],
)
def test_writing_a_value_is_an_error_that_names_the_view(module, write):
    a = pk.asarray([1, 2, 3])
    for s in (a[0], pk.min(a)):
        with pytest.raises(TypeError, match=r"x\[i, \.\.\.\]"):
            eval(write, {"pk": pk, "module": module, "a": a, "s": s})
        assert (s.read_only, s.item(), a.tolist()) == (True, 1, [1, 2, 3])


def test_other_queues_and_threads_leave_an_element_alone():
    a = pk.asarray([1, 2, 3])
    first = a[0]
    with pk.Queue():
        a += 10
        second = a[0]
    third = a[1]
    writer = threading.Thread(target=a.__iadd__, args=(100,))
    writer.start()
    writer.join()
    assert (first.item(), second.item(), third.item(), a[0].item()) == (1, 11, 12, 111)


def test_a_kept_element_lets_its_array_go():
    device = pk.Device()
    device.wait()
    before = device.pool_used_size
    kept = pk.ones(1 << 20)[5]
    device.wait()
    assert device.pool_used_size < before + (1 << 20)
    assert kept.item() == 1


def test_other_libraries_leave_an_element_alone():
    x = pk.asarray([1, 2], device="cpu")
    first = x[0]
    host = np.from_dlpack(x)
    second = x[1]
    pk.wait(x.device)
    host[:] = 0
    np.from_dlpack(first)[...] = 9
    assert not np.from_dlpack(first, copy=False).flags.writeable
    assert (first.item(), second.item()) == (1, 2)
