"""NumPy's own spellings and functions against NumPy's. A case is source that both libraries run."""

import collections
import importlib
import io
import math
import pickle

import numpy as np
import pytest
from support import IS_FULL, assert_same, sample

import polykern as pk

INPUTS = {
    "v": sample("float64", (6,)),
    "w": sample("float32", (6,), 6),
    "m": sample("float64", (4, 6), 1),
    "t": sample("float64", (2, 3, 4), 2),
    "i": sample("int64", (4, 6), 3),
    "k": np.array([3, 0, 1, 3]),
    "b": sample("bool", (4, 6), 4),
    "u": np.array([200, 3, 255, 0], "uint8"),
    "c": sample("complex128", (6,), 5),
    "n": np.array([[1.0, np.nan, 3, 8], [np.nan, np.nan, 2, 5], [7, np.nan, -np.inf, 6]]),
}

# The last expression of a line is its result. Those after the empty line cost many compiles, and are for the long run.
CASES = """
m.sum(), m.sum(0), m.sum(1, None, None, True), m.mean(0), m.max(1), m.argmax(), m.std(0, ddof=1), b.any(), m.cumsum()
xp.sum([1.0, 2.0]), xp.sum(a=m, axis=0, initial=1), xp.amax(m, 1, keepdims=1), xp.sum(m, where=b), xp.sum(2.5)
m.reshape(3, 8), m.reshape([-1]), m.T.ravel(), m.flatten("F"), t.T, t.transpose(1, 0, 2), t.swapaxes(0, -1), t[:1].squeeze()
m.astype(int), m.astype("f4", order="C"), m.clip(0.2, 0.6), m.dot(v), c.real, c.imag, v.imag, m.diagonal(1), m.trace()
xp.zeros(3, np.int32), xp.ones([2, 1], xp.int32, "C"), xp.full(2, 7, float), xp.eye(2, 3, 1, int), xp.arange(0, 4, 1, "f8")
xp.array([[1, 2]], ndmin=3), xp.array([v[0], 2]), xp.array([v, v]), xp.linspace(0, 1), xp.zeros_like([1.5]), xp.float32(2)
v + [1] * 6, np.ones(6) - v, m @ np.ones(6), v == list(v.tolist()), xp.arctan2(v, (1,)), xp.concatenate(([1.0], v))
r = v.copy(); xp.add(v, v, r); xp.add(r, 1, out=r, where=v > 0.5); r.shape = 2, 3; r, xp.add(k, k, dtype=float)
z = c.copy(); z.real = 1; z.imag[0] = 2; r = xp.ndarray((2, 2), int); r.fill(3); r.flat[1] = 5; z, r, r.flat[1:3]
xp.add.reduce(m), xp.add.accumulate(v), xp.add.outer(v, v), xp.maximum.accumulate(v), xp.outer(v, v), xp.where(b)
r = v.copy(); xp.add.at(r, k, m[:, 0]); xp.add.at(r, [-1, -1], 2); r
xp.hstack((m, m)), xp.vstack([m, v]), xp.column_stack((v, v)), xp.split(m, 2), xp.array_split(v, 4), xp.mgrid[0:2, 1:4]
xp.pad(m, ((1, 2), (0, 1)), constant_values=((5, 6), (7, 8))), xp.pad(v, 13, "reflect"), xp.diag(v, -1), xp.diag(m)
xp.einsum("ij,j", m, v), xp.einsum("ii->i", m[:, :4]), xp.einsum("...j->...", m), xp.einsum("ij,kj,k->i", m, m, m[:, 0])
xp.interp(m, xp.sort(v), v), xp.convolve(v, v[:3]), xp.correlate(v[:2], v, "same"), xp.gradient(v)
xp.histogram(m, 4), xp.histogram(m, [0, 0.3, 1], weights=m), xp.bincount(k), xp.digitize(v, [0.2, 0.6])
xp.median(m), xp.median(m, 1), xp.percentile(m, [10, 50], 1), xp.nanmedian(n, 1), xp.partition(v, 2)[2]
xp.nansum(n, 1), xp.nanmax(n, 1), xp.cov(m), xp.isclose(v, v + 1e-9), xp.allclose(m, m + 1), xp.unique(k, True, True, True)
[0] * k[0], k[0] * (1, 2), xp.arange(u[0]), xp.arange(np.uint8(3)), xp.linspace(w[0], w[1], 3), xp.diff(u, prepend=0)
r = v.copy(); xp.put(r, [0], []); xp.putmask(r, b[0], []); s = m.copy(); xp.fill_diagonal(s, []); r, s, xp.abs(c, dtype=float)
xp.full((2, 2), [1, 2], order="F"), xp.ones_like(m, None, "F").strides, xp.eye(2, 3, order="F").strides, xp.arange(stop=3)
xp.linspace([1], [2], 3), xp.linspace(v, 2, 3, retstep=True, axis=1), xp.quantile(k, [0, 1]), xp.unique_counts([1, 1]).counts
v * np.complex64(2j), w * np.complex64(1j), w * np.complex128(1j), b & np.True_, b & np.False_, xp.meshgrid(m, 2), v[k.flat]

m.prod(0), m.min(), m.argmin(0), m.var(1), b.all(0), m.cumprod(1), m.round(2), i.round(-1), c.conj(), m.take([1, 2], 1)
m.repeat(2, 0), b.nonzero(), m.argsort(0), m.compress([True, False, True], 0), xp.sort(v).searchsorted(0.5), divmod(i, 3)
r = m.copy(); r.sort(); r.put([0, 7], [-1, -2]); r.T.put([1], 9); s = v.copy(); s.partition(3); r, s[3], 3 in k, 9 in k
m.mean(where=b), m.var(1, where=b), m.std(where=b, ddof=1), m.max(0, where=b, initial=0.5), b.all(where=b), m.prod(where=b)
xp.reshape(m, (6, 4), order="F"), m.reshape(8, 3, order="F"), xp.zeros((2, 3), order="F"), xp.ones_like(k, shape=(2,))
xp.take(v, [7, -9], mode="wrap"), xp.take(v, 9, mode="clip"), xp.sort(v, kind="stable"), xp.meshgrid(v, k, sparse=True)
xp.array(xp.linspace(0, 1, 5, retstep=True)[1]), xp.concatenate((k, k), dtype=float), xp.tile([1, 2], reps=2), xp.clip(v, a_min=0.5, a_max=None)
xp.dot(t, t.mT), xp.dot(v, 2), xp.dot([1, 2], [3, 4]), xp.inner(m, m), xp.vdot(c, c), xp.kron(m, v), xp.cross(m[:, :3], v[:3])
xp.matvec(m, v), xp.vecmat(v[:4], m), xp.trace(t, 1, 1, 2), xp.diagonal(t, -1, 2, 0), xp.diagonal(m, 9), xp.diagflat(k)
xp.cbrt(v), xp.exp2(k), xp.fabs(-w), xp.rint(9 * v), xp.radians(k), xp.degrees(w), xp.fmax(n, 2), xp.fmin(n, n[::-1])
xp.fmod(-i, 3), xp.fmod(-w, 0.3), xp.float_power(k, 2), xp.heaviside(k - 1, 0.5), xp.ldexp(v, 3), xp.logaddexp2(v, 1)
xp.gcd(i, -6), xp.lcm(i, 4), xp.modf(9 * v), xp.sinc(k), xp.angle(c), xp.nan_to_num(n), xp.isneginf(n), xp.isreal(c)
xp.multiply.reduce(i, 1), xp.bitwise_or.reduce(i), xp.logical_xor.reduce(b), xp.logaddexp.reduce(m), xp.hypot.reduce(v)
xp.logical_and.accumulate(b), xp.fmax.accumulate(n, 1), xp.minimum.reduce(m, None), xp.add.reduce(m, (0, 1), where=b)
r = i.copy(); xp.maximum.at(r, (k, k), 5); xp.subtract.at(r, (slice(None), k), 1); xp.multiply.at(r.T, k, 2); r
r = i.astype("int8"); xp.add.at(r, k, 3); xp.bitwise_xor.at(r, b, 1); z = c.copy(); xp.add.at(z, k, 1j); r, z
r = w.copy(); xp.minimum.at(r, k, w[:4]); xp.divide.at(r, k, 2); f = b[0].copy(); xp.logical_or.at(f, k, True); r, f
xp.dstack((m, m)), xp.block([[m, m], [v, v]]), xp.atleast_2d(v, 1), xp.atleast_3d(m), xp.r_[0:3, w, 7], xp.c_[v, v]
xp.hsplit(m, [1, 4]), xp.vsplit(m, 2), xp.dsplit(t, 2), xp.append(m, v), xp.delete(m, [0, 2], 1), xp.delete(v, slice(2))
xp.insert(v, 2, 9), xp.insert(v, [4, 1, 1], [7, 8, 9]), xp.insert(m, 1, k, 1), xp.insert(m, [1], v, 0), xp.resize(v, (3, 3))
xp.rot90(m), xp.rot90(t, 3, (2, 0)), xp.fliplr(m), xp.flipud(m), xp.apply_along_axis(lambda x: x[:2] * x.sum(), 1, t)
xp.lib.stride_tricks.sliding_window_view(m, (2, 3)), xp.ogrid[0:2, 0:1:3j], xp.indices((2, 3)), m[xp.ix_(k, [0, 5])]
xp.identity(2), xp.tri(3, 4, -1, int), xp.vander(k, 3), xp.logspace(0, 2, 3), xp.geomspace(-1, -8, 4), xp.copy(m[0, 0])
xp.fromfunction(lambda p, q: p * q, (2, 3)), xp.fromiter(range(9), int, 3), xp.frombuffer(k.tobytes(), int), xp.ascontiguousarray(m.T)
xp.pad(i, 7, "wrap"), xp.pad(m.T, (5, 9), "symmetric"), xp.pad(t, 1, "edge"), xp.pad(i, 2, "mean"), xp.pad(v[:0], 2)
xp.argwhere(b), xp.flatnonzero(b), xp.unravel_index(i, (2, 4)), xp.ravel_multi_index((k, k), (4, 5), order="F")
xp.triu_indices(4, 1), xp.tril_indices_from(m), xp.diag_indices(3), xp.extract(b, m), xp.choose(k, [k, 1, 2, -k])
xp.select([w > 0.7, w > 0.3], [w, -w], 9), xp.lexsort(i), xp.unique(i % 2, True, True, True, 1), xp.unique(n, True, True, True)
r = m.copy(); xp.fill_diagonal(r, [1, 2]); xp.putmask(r, b, v[:5]); xp.copyto(r, 9, where=i > 6); xp.put_along_axis(r, k[:, None], 0, 1); r
xp.union1d(k, i), xp.intersect1d(k, i), xp.setdiff1d(i, k), xp.setxor1d(k, i), xp.array_equal(n, n), xp.array_equal(n, n, True)
xp.einsum("i,j->ji", k, v), xp.einsum("bij,bkj->kbi", t, t), xp.einsum("ij,ij", i, m), xp.einsum(m, [0, 1], v, [1], [0])
xp.einsum("ij,ij->j", m[:1], m), xp.einsum("iji->j", t[:, :, :2]), xp.einsum("ij->", b), xp.einsum(",i", 2.0, v), xp.einsum("ba", m)
xp.interp(9 * m, k[1:], c[:3], left=-1), xp.interp(v, v[:3] * 9, v[3:], period=0.7), xp.interp(n, [2], [5], 0, 9), xp.interp(0.5, [0, 1], [2, 4])
xp.convolve(k, i[0], "same"), xp.correlate(c, c[:4], "full"), xp.correlate(w, w), xp.convolve(b[0], b[1]), xp.convolve(v, n[2, 2:])
xp.gradient(m, 0.5), xp.gradient(m, xp.cumsum(v), axis=1, edge_order=2), xp.gradient(k, edge_order=2), xp.trapezoid(m, v)
xp.unwrap(9 * m), xp.unwrap(i, period=4), xp.polyval([1, 2, 3], v), xp.ediff1d(k, 9), xp.hanning(5), xp.blackman(4), xp.bartlett(4)
xp.histogram(w, 3, density=True), xp.histogram(w, 5, (0, 1), weights=w), xp.histogram(i, 7), xp.histogram(v[:0]), xp.histogram(v[:1])
xp.histogram(n, 3, (0, 9)), xp.histogram(v, 2, weights=c), xp.histogram2d(m[0], m[1], (2, 3), density=True), xp.histogram_bin_edges(v)
xp.bincount(k, v[:4], 6), xp.bincount(b[0]), xp.bincount(k[:0]), xp.digitize(k, [3, 1, 0], True), xp.histogramdd(m[:, :2], 2)
xp.median(i, (0, 1), keepdims=True), xp.median(w), xp.median(n, 0), xp.quantile(w, 0.3), xp.quantile(w, [0.3]), xp.nanpercentile(n[:2], [0, 30], 1)
xp.nanmean(n, 1), xp.nanvar(n[:2]), xp.nanstd(n[:2], 1, ddof=1), xp.nanmin(n, 0), xp.nanprod(n), xp.nancumsum(n), xp.nanargmax(n, 1), xp.nanmax(k)
xp.average(m), xp.average(t, 1, v[:3], True), xp.average(k, weights=k), xp.ptp(m, 0), xp.corrcoef(m), xp.corrcoef(c, v)
xp.cov(v), xp.cov(m, rowvar=False, bias=True), xp.cov(m, fweights=i[0], aweights=v), xp.isclose(n, n, equal_nan=True)
xp.shape([[1]]), xp.ndim(2), xp.size(m, 1), xp.isscalar(v[0]), xp.isscalar(v), xp.iscomplexobj(c), m.itemsize, m.T.flags.f_contiguous
xp.issubdtype(k.dtype, xp.integer), xp.issubdtype(w.dtype, float), xp.may_share_memory(m, m[0]), round(v[0]), math.floor(v[0])
r = xp.array([0.1], "f4"); xp.searchsorted(r, 0.1, "right"), xp.isin(r, 0.1), xp.isin(0.1, r), xp.diff(w, append=1.0)
xp.insert(v, v > 0.5, 1), xp.take(xp.arange(300), u, mode="wrap"), xp.choose(k % 2, [w[:4], 0.0]), xp.add(u, 1, dtype="u2")
xp.gradient(n[0], [0, 1, 2, 3]), xp.trapezoid(m, dx=m[1:], axis=0), xp.trapezoid(m, k, axis=0), xp.cov(m.T, v[None], False)
z = xp.array([1 + 1j, math.nan, 3, 3 - 1j]); xp.nanmax(z), xp.nanmin(z), xp.fmax.accumulate(z), xp.gcd.reduce(-2 * i), xp.lcm.accumulate(i)
xp.var(m, 0, where=b, ddof=2), xp.nanstd(n, 0, correction=1), xp.histogram2d(v, w, 3), xp.histogram2d(w, w, 3, [[0, 1], [0, 1]])
r = m.T.copy(); xp.fill_diagonal(r, [1, 2], wrap=True); r, xp.asfortranarray(m).strides, xp.take(v, []), m.max(where=True)
m.item(7), m.T.item(-2), m.item(1, 2), m.item((1, 2)), xp.fft.fft(a=v), xp.linalg.solve(a=m[:, :4], b=k)
xp.linalg.multi_dot([v, m.T, m, m.T]), xp.linalg.multi_dot([m.T, m, v]), xp.linalg.pinv(m @ m.T, hermitian=True)
xp.linspace([0, -5], 7, 4, dtype=int), xp.linspace(w, 1, 3, False), xp.linspace(v, 1, 1), xp.logspace(0, 1, 3, base=[2, 3], axis=1)
xp.histogram(m, "auto"), xp.histogram(i, "fd"), xp.histogram(m, "scott", (0.2, 0.7)), xp.histogram(v[:0], "sqrt"), xp.histogram_bin_edges(t, "rice")
xp.pad(m, ((2, 1), (0, 3)), "linear_ramp", end_values=(1, 2)), xp.pad(t, 2, "median", stat_length=(1, 2)), xp.pad(b, 1, "mean"), xp.pad(m, {-1: 2}), xp.pad(xp.asarray([[22, 0]]), ((22, 0), (0, 0)), "linear_ramp")
xp.concatenate((k, k), 0, xp.empty(8)), xp.vstack([v, v], dtype=int, casting="unsafe"), xp.sort(m, 0, "stable"), xp.isin(k, [1], False, True)
xp.clip(v, 0.2, 0.6, dtype="f4"), xp.heaviside(b, 2), xp.logaddexp2.reduce(m), xp.intersect1d(k, i, return_indices=True), m.view(), m.tobytes("F")
xp.add.identity, xp.fmax.identity, xp.gcd.nargs, xp.can_cast(float, "f4", "same_kind"), xp.finfo("f4").maxexp, xp.finfo("f2").minexp
xp.ravel_multi_index((k, k), (2, 3), ("clip", "wrap")), xp.tril_indices_from(np.eye(2)), xp.einsum("ij,j", m, w, dtype="f4", casting="same_kind")
"""
SHORT, LONG = (part.splitlines() for part in CASES.strip().split("\n\n"))


def run(case, xp):
    *statements, result = case.split("; ")
    scope = {"xp": xp, "np": np, "math": math} | {name: xp.array(value) for name, value in INPUTS.items()}
    exec("\n".join(statements), scope)  # noqa: S102
    return eval(result, scope)


def assert_alike(ours, theirs):
    if isinstance(theirs, (tuple, list)):
        assert (type(ours), len(ours)) == (type(theirs), len(theirs))
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    elif isinstance(ours, pk.Array):
        assert_same(ours, theirs, 1e-5 if ours.dtype is pk.float32 else 1e-12)
    else:
        assert (type(ours), ours) == (type(theirs), theirs)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("case", SHORT + LONG * IS_FULL)
def test_source_does_what_it_does_in_numpy(case):
    assert_alike(run(case, pk), run(case, np))


METHODS = """linear midpoint hazen weibull median_unbiased normal_unbiased interpolated_inverted_cdf
    averaged_inverted_cdf lower higher nearest inverted_cdf closest_observation"""


@pytest.mark.parametrize("method", METHODS.split())
def test_each_method_of_estimating_quantiles(method):
    for length in (1, 4, 5):
        host, fractions = sample("float64", (length,)), np.arange(17) / 16
        assert_same(pk.quantile(host, fractions, method=method), np.quantile(host, fractions, method=method), 1e-12)
        host = np.append(host, np.nan)
        assert_same(
            pk.nanquantile(host, fractions, method=method), np.nanquantile(host, fractions, method=method), 1e-12
        )


def test_a_quantile_that_falls_on_an_element_gives_that_element():
    host, percents = np.append(np.arange(100.0), np.nan), np.arange(101)
    for method in ("inverted_cdf", "averaged_inverted_cdf", "closest_observation"):
        assert_same(pk.nanpercentile(host, percents, method=method), np.nanpercentile(host, percents, method=method))


def test_arrays_print_as_numpys():
    for host in (INPUTS["m"], np.arange(5000), np.float32(0.1), INPUTS["b"][:0]):
        assert str(pk.asarray(host)) == str(host)


def test_files_pass_between_the_libraries():
    file = io.BytesIO()
    pk.save(file, pk.asarray(INPUTS["m"]).T)
    np.testing.assert_array_equal(np.load(io.BytesIO(file.getvalue())), INPUTS["m"].T)
    assert_same(pk.load(io.BytesIO(file.getvalue())), INPUTS["m"].T)
    file = io.BytesIO()
    pk.savez(file, k=pk.asarray(INPUTS["k"]))
    with pk.load(io.BytesIO(file.getvalue())) as archive:
        assert_same(archive["k"], INPUTS["k"])


def test_numpys_assertions_take_our_arrays():
    x = pk.asarray([1.0, 2.0])
    pk.testing.assert_allclose(x, [1, 2 + 1e-9])
    pk.testing.assert_equal({"x": x}, {"x": [1, 2]})
    with pytest.raises(AssertionError, match="Mismatched elements: 1 / 2"):
        pk.testing.assert_allclose(x, [1, 3])


def test_ufuncs_can_be_pickled():
    assert [pickle.loads(pickle.dumps(each)) for each in (pk.add, pk.fmax)] == [pk.add, pk.fmax]


def test_lists_of_arrays_stay_on_the_device(monkeypatch):
    x = pk.asarray([1.0, 2.0])
    with monkeypatch.context() as patch:
        patch.setattr(pk._core, "_download", None)
        joined = pk.array([x, [x[1], 5]]) + [x[0], x[0]]
        point = collections.namedtuple("Point", "x y")(x[0], x[1])
        others = [pk.array([point]), pk.array(collections.deque([x])), pk.array([x.flat]), pk.add(x.flat, [[0]])]
    assert joined.tolist() == [[2, 3], [3, 6]]
    assert [each.tolist() for each in others] == [[[1, 2]]] * 4


def test_the_sliding_window_can_be_imported_from_its_module():
    module = importlib.import_module("polykern.lib.stride_tricks")
    assert module.sliding_window_view(pk.arange(3), 2).tolist() == [[0, 1], [1, 2]]


def test_indices_beside_a_mask_are_still_checked():
    x, mask = pk.zeros((2, 2)), pk.asarray([True, False])
    with pytest.raises(IndexError, match="index 2 is outside axis 1"):
        x[mask, [2]]
    with pytest.raises(IndexError, match="index 2 is outside axis 0"):
        x[[2], mask] = 1


def test_a_host_array_is_not_silently_replaced():
    host = np.zeros(2)
    with pytest.raises(TypeError, match="numpy.asarray"):
        host += pk.ones(2)
    assert type(host) is np.ndarray


MESSAGES = """
pk.polyfit | AttributeError | has no `polyfit`; use numpy.polyfit on the host
pk.random.zipf | AttributeError | use numpy.random.zipf on the host
pk.linalg.tensorinv | AttributeError | use numpy.linalg.tensorinv on the host
pk.random.default_rng().poisson | AttributeError | use numpy.random.Generator.poisson on the host
v.tofile | AttributeError | use numpy.ndarray.tofile on the host
pk.linalg.multi_dot([m, m[:1]]) | ValueError | no chain of matrices
pk.zeroes | AttributeError | has no attribute 'zeroes'
pk.sum(v, axes=0) | TypeError | unexpected keyword argument 'axes'; it takes x, axis,
v.argsort(0, 1, 2) | TypeError | too many positional arguments; it takes axis
pk.reshape() | TypeError | missing a required argument: 'x'
pk.sum("text") | TypeError | for `x`; pass an array
pk.eye(2.5) | TypeError | got 2.5 for `n_rows`; pass an integer
pk.Queue().wait("soon", 1) | TypeError | too many positional arguments; it takes timeout
pk.sin() | TypeError | got 0 arguments; it takes x, out
pk.add(v, v, were=1) | TypeError | got `were`
pk.subtract.reduce(v) | TypeError | no parallel `reduce`
pk.add.at(k, [0], 0.5) | TypeError | can't hold
pk.add.at(v, [0, 6], 1) | IndexError | index 6 is outside
pk.max(v, where=v > 0) | ValueError | pass `initial`
v.astype(int, casting="safe") | TypeError | pass casting='unsafe'
pk.add(v, v, dtype=int) | TypeError | pass casting='unsafe'
pk.median(m, 0, out=m) | ValueError | `out` has the shape (4, 6)
pk.arange(v) | ValueError | where a number belongs
pk.linspace(v, 1, -1) | ValueError | pass 0 or more
pk.linspace(0, 1, 2.5) | TypeError | got 2.5 for `num`
pk.dtype(None) | TypeError | None is no element type
v.astype(m) | TypeError | pass its `dtype`
pk.searchsorted(v, v, m) | TypeError | got an array for `side`
pk.add.reduceat(v, k) | TypeError | add.at
pk.hstack((v, v), dtype=int) | TypeError | pass casting='unsafe'
pk.histogram(v, "auto", weights=v) | TypeError | takes no weights
pk.lib.stride_tricks.as_strided | AttributeError | use numpy.lib.stride_tricks.as_strided on the host
pk.random.randint(k, 9) | TypeError | must be single integers
pk.unique(k, axis=1) | IndexError | axis 1 is outside
pk.cov(m, fweights=v) | TypeError | pass whole numbers
pk.histogram_bin_edges(v, [1, 0]) | ValueError | do not ascend
pk.pad(v, -1) | ValueError | a width is -1
pk.pad(v, 1, "mirror") | ValueError | pass one of 'constant'
pk.bincount(-k) | ValueError | holds -3
pk.histogram(n) | ValueError | pass a finite range
pk.histogram(v, [1, 0]) | ValueError | do not ascend
pk.percentile(v, 101) | ValueError | from 0 to 100
pk.partition(v, 6) | ValueError | outside axis 0
pk.einsum("ij,j", m, k) | ValueError | under 'j' have the lengths 6 and 4
pk.einsum("i->j", v) | ValueError | the result's 'j'
pk.einsum("ij", v) | ValueError | does not fit
pk.convolve(v, []) | ValueError | a vector with elements
pk.interp(v, v, k) | ValueError | two vectors of one length
pk.random.choice(3, 4, replace=False) | ValueError | without repeats
pk.random.choice(2, p=[1.5, -0.5]) | ValueError | negative
pk.random.normal(0, -1) | ValueError | negative
"""


@pytest.mark.parametrize("line", MESSAGES.strip().splitlines())
def test_a_mistake_gets_one_sentence(line):
    case, kind, words = line.split(" | ")
    with pytest.raises(eval(kind)) as raised:
        run(case.replace("pk.", "xp."), pk)
    assert words in str(raised.value) and "\n" not in str(raised.value)


@pytest.mark.parametrize("call", ["map('x + yy', v)", "map_reduce('sinn(x)', v)", "filter('x.size', v)"])
def test_a_typo_in_an_expression_shows_the_users_line_alone(call):
    with pytest.raises(pk.CompileError) as raised:
        run("xp." + call, pk)
    assert call.split("'")[1] in str(raised.value)
    assert not any(word in str(raised.value) for word in ("array/", "pk_", "pk::array", "instantiation"))


def largest_gap(ours, theirs):
    """Give Kolmogorov and Smirnov's distance between two samples."""
    both = np.concatenate([ours, theirs])
    return np.abs(np.subtract(*(np.searchsorted(np.sort(x), both, "right") / len(x) for x in (ours, theirs)))).max()


@pytest.mark.parametrize(
    "draw",
    [
        "normal(2, 3, N)",
        "uniform(-1, [2], N)",
        "uniform(np.int8([-100]), np.int8([100]), N)",
        "exponential(4, N)",
        "exponential(np.uint8([4]), N)",
        "choice([2, 3, 5], N)",
        "choice(4, N, p=[0.1, 0, 0.6, 0.3])",
        "choice(9 * N, N, replace=False)",
        "choice(9 * N, N, replace=False, p=np.arange(9 * N) / np.arange(9 * N).sum())",
    ],
)
def test_random_numbers_have_numpys_distributions(draw):
    ours, theirs = (eval("rng." + draw, {"rng": xp.random.default_rng(1), "N": 20_000, "np": np}) for xp in (pk, np))
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    # Two samples of one distribution pass this once in a million times.
    assert largest_gap(np.asarray(ours), theirs) < 0.027


def test_permutations_are_complete_and_even_handed():
    generator = pk.random.default_rng(1)
    for length in (0, 1, 256, 70_001):
        order = np.asarray(generator.permutation(length))
        np.testing.assert_array_equal(np.sort(order), np.arange(length))
    assert abs(np.corrcoef(order[1:], order[:-1])[0, 1]) < 0.02 > abs(np.corrcoef(order, np.arange(length))[0, 1])
    drawn = [generator.permutation(4) for _ in range(2400)]
    _, counts = np.unique([each.tolist() for each in drawn], axis=0, return_counts=True)
    # That is the chi-square which 23 degrees of freedom pass once in a million times.
    assert len(counts) == 24 and ((counts - 100) ** 2 / 100).sum() < 71
    rows = pk.arange(200).reshape(100, 2)
    generator.shuffle(rows)
    assert sorted(rows.tolist()) == np.arange(200).reshape(100, 2).tolist() != rows.tolist()


def test_the_modules_generator_follows_its_seed():
    pk.random.seed(5)
    generator = pk.random.default_rng(5)
    assert pk.random.rand(2, 3).tolist() == generator.random((2, 3)).tolist()
    assert pk.random.randn().item() == generator.standard_normal().item()
    assert pk.random.randint(2, 9, 4).tolist() == generator.integers(2, 9, 4).tolist()
