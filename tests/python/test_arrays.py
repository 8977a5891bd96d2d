"""Array functions against NumPy's. A case is one expression, which both libraries evaluate."""

import operator
import threading

import array_api_strict as standard
import numpy as np
import pytest
from support import IS_FULL, assert_same, sample

import polykern as pk

INPUTS = {
    "v": sample("float32", (6,)),
    "m": sample("float32", (4, 6), 1),
    "t": sample("float32", (2, 3, 4), 2),
    "i": sample("int32", (4, 6), 3),
    "k": np.array([3, 0, -1, 2]),
    "b": sample("bool", (4, 6), 4),
    "c": sample("complex64", (6,), 5),
}

CASES = """
xp.arange(5), xp.arange(2, 11, 3), xp.arange(1, 0, -0.25, dtype=xp.float32), xp.arange(0), xp.arange(k[0])
xp.linspace(0, 1, 5), xp.linspace(0, 1, num=4, endpoint=False)
xp.eye(3), xp.eye(2, 4, k=1), xp.tril(m), xp.triu(m, k=2)
xp.zeros(3), xp.zeros((), dtype=xp.int8), xp.ones((2, 0)), xp.ones([2, 3], dtype=bool), xp.ones(np.int8(2), dtype="uint8")
xp.full(2, 7), xp.full((1, 2), 0.5), xp.full(2, True), xp.full(2, 1j), xp.full(2, 2**64 - 1, dtype=xp.uint64)
xp.zeros_like(i), xp.ones_like(m, dtype=xp.int32), xp.full_like(m, 3), xp.empty_like(m)[:0], xp.empty((2, 3))[:, :0]
xp.meshgrid(v, v[:3]), xp.meshgrid(v, v[:3], indexing="ij")
xp.astype(m * 9, xp.int32), xp.astype(i, np.float32, copy=False), m.view(xp.uint32), m.copy()
m.T, t.mT, xp.matrix_transpose(t), xp.permute_dims(t, (1, 2, 0)), xp.moveaxis(t, 0, -1), xp.moveaxis(t, (0, 1), (2, 0))
xp.flip(m), xp.flip(m, axis=1), xp.squeeze(t[:1], 0), xp.expand_dims(m, axis=-1), xp.expand_dims(v, (0, 2))
xp.broadcast_to(v, (2, 6)), xp.broadcast_arrays(v, m), xp.broadcast_arrays()
xp.reshape(t, (-1, 4)), xp.reshape(m.T, 24), xp.reshape(v[:1], ())
xp.concat([m, m[:1]]), xp.concat((m, m), axis=1), xp.concat([m, v], axis=None), xp.stack([v, v], axis=1)
xp.unstack(t, axis=1), tuple(m)
xp.roll(m, 5), xp.roll(m, 1, axis=(0, 1)), xp.roll(m, (1, -2), axis=(0, 1)), xp.roll(m, (1, 2), axis=1)
xp.tile(v, (2, 2)), xp.repeat(m, 2), xp.repeat(m, xp.abs(k), axis=0)
xp.take(v, k), xp.take(m, k, axis=1), xp.take_along_axis(m, xp.argsort(m), axis=-1)
xp.sum(m), xp.sum(i, axis=0), xp.sum(t, axis=(0, 2), keepdims=True), xp.sum(m, axis=()), xp.sum(i, dtype=xp.float32)
xp.prod(m, axis=1), xp.max(m), xp.min(m, axis=-1), xp.mean(m), xp.var(m), xp.std(m, axis=0, correction=1)
xp.any(b), xp.all(b, axis=1), xp.count_nonzero(b, axis=0), xp.argmax(m), xp.argmin(m, axis=1, keepdims=True)
xp.cumulative_sum(v), xp.cumulative_sum(i, axis=1, include_initial=True), xp.cumulative_prod(v, dtype=xp.float64)
xp.diff(m), xp.diff(m, axis=0, n=2), xp.diff(v, prepend=v[:1], append=v[:2])
xp.sort(m), xp.sort(m, axis=0), xp.argsort(i, stable=True)
xp.searchsorted(xp.sort(v), m), xp.searchsorted(v, v, side="right", sorter=xp.argsort(v)), xp.searchsorted(xp.sort(v), 0.5)
xp.nonzero(b), xp.where(b, m, 0), xp.clip(m, 0.25, 0.5), xp.clip(m, max=v), xp.isin(i, k), xp.isin(i, 3, invert=True)
tuple(xp.unique_all(i)), tuple(xp.unique_counts(i)), tuple(xp.unique_inverse(i)), xp.sort(xp.unique_values(i))
m @ m.T, xp.matmul(m, v), xp.tensordot(m, m), xp.tensordot(m, m, axes=([1], [1])), xp.vecdot(m, v), xp.vecdot(c, c)
m[1], m[-1, 2], m[::-1, 1:5:2], m[..., None], m[None], m[()], m[5:], m[np.int64(1)], m[-10**30:10**30]
m[b], m[k], m[k, k], m[:, [0, 2]], m[[]], m[np.array([True, False, True, False])], m[True], m[k[0]], v[range(2)]
2 - m, m * np.float64(2), np.float32(2) * i, i / 2, m * 10**30, c * 1j, i == 2**40, m + True
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_expression(case):
    uploaded = {name: pk.asarray(value) for name, value in INPUTS.items()}
    assert_same(eval(case, {"xp": pk, "np": np} | uploaded), eval(case, {"xp": np, "np": np} | INPUTS), 1e-5)


ELEMENTWISE = [
    name
    for name in standard.__all__
    if "elementwise" in str(getattr(getattr(standard, name), "__module__", "")) and name != "clip"
]


def types_for(name):
    if name.startswith(("bitwise", "logical")):
        return ["int32", "uint8", "int64"]
    return ["complex64", "float32"] if name in ("real", "imag", "conj") else ["float32", "float64", "int32"]


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_elementwise_function(name):
    theirs = getattr(np, name)
    for dtype in types_for(name)[: None if IS_FULL else 1]:
        if (name, dtype) == ("reciprocal", "int32"):
            continue
        inputs = [sample(dtype, (37,), seed) + (name == "acosh") for seed in range(getattr(theirs, "nin", 1))]
        with np.errstate(all="ignore"):
            assert_same(getattr(pk, name)(*map(pk.asarray, inputs)), theirs(*inputs), 1e-5)


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"]
)
def test_operator_forward_reflected_and_in_place(name):
    dtype = "int32" if name in ("and", "or", "xor", "lshift", "rshift") else "float32"
    a, b = sample(dtype, (37,)), sample(dtype, (37,), 1)
    x, y = pk.asarray(a), pk.asarray(b)
    plain, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
    assert_same(plain(x, y), plain(a, b), 1e-5)
    assert_same(getattr(x, f"__r{name}__")(y), plain(b, a), 1e-5)
    assert in_place(x, y) is x
    assert_same(x, plain(a, b), 1e-5)


def test_comparisons_and_unary_operators():
    a, b = np.float32([1, 2, 3]), np.float32([2, 2, 2])
    for compare in (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne):
        assert_same(compare(pk.asarray(a), pk.asarray(b)), compare(a, b))
    for change in (operator.abs, operator.neg, operator.pos):
        assert_same(change(pk.asarray(a - 2)), change(a - 2))
    assert_same(~pk.asarray(INPUTS["i"]), ~INPUTS["i"])
    assert operator.eq(pk.asarray(a), None) is False


def test_in_place_work_shows_through_views_and_survives_overlap():
    for xp in (pk, np):
        x = xp.reshape(xp.arange(16, dtype=xp.float32), (4, 4))
        row = x[1]
        row += 100
        x[1:] += x[:-1]
        x += x.T
        x @= x
        assert xp.negative(x, out=x) is x
        if xp is pk:
            ours = x
    assert_same(ours, x)


def random_key(generator, shape):
    key = []
    for length in shape[: generator.integers(len(shape) + 1)]:
        start, stop = (int(end) if end < length + 2 else None for end in generator.integers(-length - 2, length + 5, 2))
        whole = slice(start, stop, [None, 1, 2, -1, -3][generator.integers(5)])
        key.append(int(generator.integers(-length, length)) if generator.random() < 0.3 else whole)
        key += [None] * (generator.random() < 0.2)
    return (*key, ...)


@pytest.mark.parametrize("seed", range(10 if IS_FULL else 1))
def test_random_slices_read_and_write_as_in_numpy(seed):
    generator = np.random.default_rng(seed)
    host = np.arange(5 * 4 * 6, dtype="int32").reshape(5, 4, 6)
    x = pk.asarray(host)
    for _ in range(40):
        key = random_key(generator, host.shape)
        assert_same(x[key], host[key])
        x[key] = host[key] = generator.integers(0, 99, host[key].shape)
        assert_same(x, host)


@pytest.mark.parametrize("seed", range(40 if IS_FULL else 4))
def test_random_reductions_of_random_views(seed):
    generator = np.random.default_rng(seed)
    shape = tuple(generator.integers(1, 40, generator.integers(1, 4)))
    host = sample(generator.choice(["int8", "uint16", "int64", "float32", "float64"]), shape, seed)
    order = tuple(generator.permutation(len(shape)))
    axis = int(generator.integers(-len(shape), len(shape)))
    x = pk.permute_dims(pk.asarray(host), order)
    for name in ("sum", "argmax", "cumulative_sum", "sort"):
        assert_same(getattr(pk, name)(x, axis=axis), getattr(np, name)(host.transpose(order), axis=axis), 1e-5)


def test_assignment_through_masks_and_indices():
    results = []
    for xp in (pk, np):
        m, b, k = (xp.asarray(INPUTS[name], copy=True) for name in "mbk")
        m[b] = 0
        m[m > 0.8] *= 2
        m[k[:2], 1] = [5, 6]
        m[[1, 2], 3:] = m[0, :3]
        grid = xp.meshgrid(k, k)[0]
        grid[0] = range(4)
        results.append((m, grid, k))
    assert_same(*results)


def test_descending_sorts_are_stable():
    x = pk.asarray(np.int32([1, 3, 1, 3]))
    assert pk.sort(x, descending=True).tolist() == [3, 3, 1, 1]
    assert pk.argsort(x, descending=True).tolist() == [1, 3, 0, 2]


ERRORS = {
    ValueError: """m + v[:2]; pk.reshape(m, 5); pk.reshape(m.T, 24, copy=False); bool(v); pk.zeros(-1); pk.concat([])
        pk.sum(m, axis=2); pk.sum(m, axis=(0, 0)); pk.max(v[:0]); pk.cumulative_sum(m); v.mT; m @ 2; v[::0]
        pk.zeros((1,) * 33); pk.searchsorted(v, v, side='up'); pk.meshgrid(v, indexing='yx'); pk.finfo(i)
        pk.roll(m, (1, 2, 3), axis=(0, 1)); pk.broadcast_to(v, (2, 6)).__iadd__(1); pk.asarray([[1], []])
        pk.broadcast_to(v, (2, 6)).__setitem__(0, 1); pk.broadcast_arrays(v, m)[0].__setitem__((0, 0), 1)
        m.__setitem__(0, v[:2]); pk.map_reduce('x', v, op='a + b'); pk.map('x\\0 + 1', v); pk.isdtype(pk.int8, 'int')""",
    IndexError: """v[6]; v[0, 0]; v[1.5]; v['a']; v[[1.5]]; v[v]; v[k + 9]; m[b[0]]; v[2**70]; v[(None,) * 99]
        v.__setitem__((0, 0), 1); pk.sum(m, axis=-2**31); pk.sort(m, axis=2**40)""",
    TypeError: """m & m; i.__iadd__(0.5); v + ['a']; v == ['a']; v + 'a'; pk.sin('a')
        pk.zeros(2.5); pk.zeros(2, dtype='text'); pk.asarray(['a']); len(v[0]); iter(v[0]); range(v[0]); hash(v)
        pk.sum(None); pk.stack([v, 'a']); pk.add(v, v, out=[]); pk.zeros(1, device=0); float(c[0]); pk.Array()
        pk.map('x', v, x=v); pk.map('x', v, v, v, v, v); pk.map_reduce('x', 1); pk.asarray(np.ma.array([1], mask=[1]))
        pk.result_type(None); pk.map('x', None)
        pk.zeros(None); pk.map(None, v); pk.map_reduce('x', v, op=None); pk.DType(None); pk.astype(v, None)""",
    OverflowError: "i + 2**40; i + 10**30; pk.full(1, 256, dtype=pk.uint8); pk.asarray([256], dtype=pk.uint8)",
    MemoryError: "pk.empty(2**50)",
    pk.CompileError: "pk.map('x +', v)",
}


@pytest.mark.parametrize(
    ("kind", "case"),
    [(kind, case.strip()) for kind, cases in ERRORS.items() for case in cases.replace("\n", ";").split(";")],
)
def test_bad_input_raises_a_fitting_type(kind, case):
    with pytest.raises(kind) as raised:
        eval(case, {"pk": pk, "np": np} | {name: pk.asarray(value) for name, value in INPUTS.items()})
    assert not str(raised.value).startswith("pk_")


def test_fused_expressions():
    m, v, i = (INPUTS[name] for name in "mvi")
    x, y, n = map(pk.asarray, (m, v, i))
    assert_same(pk.map("x * y + z", x, y, 2), m * v + 2, 1e-6)
    assert_same(pk.map("big(a) > b", a=x, b=1, dtype=bool, preamble="#define big(t) (2 * t)"), 2 * m > 1)
    assert_same(
        pk.map_reduce("k * p * q", k=2, p=y, q=x, axis=1, keepdims=True), (2 * v * m).sum(1, keepdims=True), 1e-5
    )
    assert_same(pk.map_reduce("fabsf(x - 0.5f)", x, op="argmin"), np.abs(m - 0.5).argmin())
    assert_same(pk.map_reduce("x * 0.5f", n, dtype=pk.float32, initial=10), np.float32(i.sum() * 0.5 + 10))
    assert_same(pk.map_reduce("x", n, op="a ^ b", identity=0, axis=0), np.bitwise_xor.reduce(i, 0))
    assert_same(pk.map_scan("-x", x, op="max", axis=1), np.maximum.accumulate(-m, 1))
    assert_same(pk.filter("x > y", x, 0.5), m[m > 0.5])
    assert_same(pk.find_all("x > y", x, y), np.flatnonzero(m > v))
    assert pk.map("x + 1", x, out=x) is x
    assert_same(x, m + 1)


def test_random_numbers_have_their_distributions():
    generator = pk.random.default_rng(1)
    count = 100_000
    uniform = np.asarray(generator.random(count, pk.float32))
    normal = np.asarray(generator.standard_normal((count // 4, 4)))
    assert (uniform.dtype, normal.dtype, normal.shape) == ("float32", "float64", (count // 4, 4))
    assert 0 <= uniform.min() and uniform.max() < 1
    assert (uniform.mean(), uniform.var()) == pytest.approx((1 / 2, 1 / 12), abs=0.005)
    assert (normal.mean(), normal.var()) == pytest.approx((0, 1), abs=0.02)
    assert set(generator.integers(3, size=99).tolist()) == {0, 1, 2}
    assert set(generator.integers(-1, 1, 99, endpoint=True).tolist()) == {-1, 0, 1}
    assert set(generator.integers(0, 256, 9999, np.uint8).tolist()) == set(range(256))
    assert generator.integers(5, 6).item() == 5
    for bad in ("integers(3, 3)", "integers(257, dtype='uint8')", "random(3, out=pk.empty(4))"):
        with pytest.raises(ValueError):
            eval("generator." + bad)


def test_a_seed_fixes_the_numbers():
    def draws(seed):
        generator = pk.random.default_rng(seed)
        return generator.random(4).tolist(), generator.random(out=pk.empty(4)).tolist()

    assert draws(7) == draws(np.int64(7)) != draws(8)
    assert draws(7)[0] != draws(7)[1]
    assert draws([1, 2]) == draws([1, 2]) != draws(2**80)
    assert draws(None) != draws(None)
    with pytest.raises(ValueError):
        pk.random.default_rng(-1)


def test_threads_that_share_a_generator_never_repeat_it():
    generator = pk.random.default_rng(1)
    drawn = []

    def draw():
        with pk.Queue():
            drawn.extend(generator.random(2).tolist()[0] for _ in range(50))

    threads = [threading.Thread(target=draw) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(drawn)) == 200
