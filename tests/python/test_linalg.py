"""polykern.linalg against NumPy, and by LAPACK's test ratios, which are errors over size x epsilon x norm."""

import array_api_strict
import numpy as np
import pytest
from support import IS_FULL

import polykern as pk
from polykern import linalg

DOUBLE = "float64" if pk.Device().has_float64 else "float32"
TYPES = [
    name
    for name in ("float32", "float64", "complex64", "complex128")
    if DOUBLE == "float64" or name in ("float32", "complex64")
]
KINDS = ("random", "graded", "clustered", "deficient", "huge", "tiny", "zero", "identity", "glued")
LIMIT = 30

# Each type and each shape in registers costs a compile, so the default run takes one type.
SWEEP = TYPES if IS_FULL else [DOUBLE]
SIZES = (1, 2, 3, 5, 16, 17, 32, 33, 64, 65, 100, 128, 129, 200, 270) if IS_FULL else (1, 5, 33, 140)
OBLONG = ((7, 3), (70, 150)) + ((3, 7), (150, 20), (20, 150), (17, 256), (300, 90), (90, 300), (520, 40)) * IS_FULL


def noise(shape, dtype, seed=0):
    random = np.random.default_rng([seed, *shape])
    values = random.normal(size=shape)
    return values + 1j * random.normal(size=shape) if np.dtype(dtype).kind == "c" else values


def matrix(kind, rows, columns, dtype, hermitian=False):
    """A matrix with the singular values, or the eigenvalues, that `kind` names."""
    count, limits = min(rows, columns), np.finfo(dtype)
    if kind == "identity":
        return np.eye(rows, columns, dtype=dtype)
    if kind == "glued":  # Wilkinson's matrices, weakly coupled: their values come in very close groups
        steps = np.arange(count)
        a = np.zeros((rows, columns))
        a[:count, :count] = np.diag(abs(steps % 21 - 10.0)) + np.diag(
            np.where(steps[1:] % 21, 1, np.sqrt(limits.eps)), 1
        )
        return (a + np.triu(a, 1).T if hermitian else a).astype(dtype)
    values = {
        "graded": np.geomspace(1, float(limits.eps), count),
        "clustered": 1 + np.arange(count) % 3 + 4 * limits.eps * np.arange(count),
        "deficient": np.where(np.arange(count) <= count // 3, 1.0, 0.0),
        "zero": np.zeros(count),
    }.get(kind, 0.1 + abs(noise((count,), "float64")))
    left = np.linalg.qr(noise((rows, count), dtype, 1))[0]
    right = left if hermitian else np.linalg.qr(noise((columns, count), dtype, 2))[0]
    scale = {"huge": float(limits.max) / 1e6, "tiny": float(limits.tiny) / float(limits.eps) * 1e3}.get(kind, 1)
    return ((left * values) @ adjoint(right) * scale).astype(dtype)


def matrices(kinds, rows, columns, dtype, hermitian=False):
    return np.stack([matrix(kind, rows, columns, dtype, hermitian) for kind in kinds])


def adjoint(a):
    return a.conj().mT


def wide(x):
    x = np.asarray(x)
    return x.astype(np.result_type(x, np.float64))


def size(a):
    return abs(a).sum(axis=-2).max(axis=-1, initial=0)


def assert_small(error, norm, dtype, length):
    ratios = size(error) / np.where(norm > 0, norm, np.finfo(float).tiny) / (max(length, 1) * np.finfo(dtype).eps)
    assert (ratios < LIMIT).all(), ratios


def assert_orthonormal(q, dtype):
    assert_small(adjoint(q) @ q - np.eye(q.shape[-1]), np.ones(()), dtype, q.shape[-2])


def assert_solves(a, x, b, dtype):
    assert_small(wide(a) @ wide(x) - wide(b), size(wide(a)) * size(wide(x)), dtype, a.shape[-1])


def check_systems(a):
    n, dtype = a.shape[-1], a.dtype
    b = a @ noise((n, 2), dtype).astype(dtype)
    assert_solves(a, linalg.solve(a, b), b, dtype)
    assert_solves(a, linalg.inv(a), np.eye(n), dtype)
    sign, logarithm = linalg.slogdet(a)
    expected = np.linalg.slogdet(wide(a))
    np.testing.assert_allclose(wide(sign), expected.sign, atol=1e3 * n * np.finfo(dtype).eps)
    np.testing.assert_allclose(wide(logarithm), expected.logabsdet, rtol=1e-6, atol=1e3 * n * np.finfo(dtype).eps)


def check_lu(a):
    factors, pivots = linalg.lu_factor(a)
    factors, count = wide(factors), min(a.shape[-2:])
    lower = np.tril(factors, -1)[..., :count] + np.eye(a.shape[-2], count)
    permuted = wide(a)
    for each, rows in zip(permuted, np.asarray(pivots), strict=True):
        for k, row in enumerate(rows):
            each[[k, row]] = each[[row, k]]
    assert abs(lower).max() <= 1.42
    assert_small(lower @ np.triu(factors)[..., :count, :] - permuted, size(permuted), a.dtype, a.shape[-1])


def check_cholesky(a):
    lower = wide(linalg.cholesky(np.where(np.tri(a.shape[-1], dtype=bool), a, np.nan)))
    upper = wide(linalg.cholesky(np.triu(a), upper=True))
    assert (np.triu(lower, 1) == 0).all()
    assert (np.tril(upper, -1) == 0).all()
    for product in (lower @ adjoint(lower), adjoint(upper) @ upper):
        assert_small(product - a, size(wide(a)), a.dtype, a.shape[-1])


def check_qr(a, mode="reduced"):
    q, r = map(wide, linalg.qr(a, mode=mode))
    assert (q.shape, r.shape) == tuple(part.shape for part in np.linalg.qr(np.zeros(a.shape), mode))
    assert (np.tril(r, -1) == 0).all()
    assert_orthonormal(q, a.dtype)
    assert_small(q @ r - a, size(wide(a)), a.dtype, a.shape[-2])


def check_eigh(a):
    values, vectors = map(wide, linalg.eigh(np.where(np.tri(a.shape[-1], dtype=bool), a, np.nan)))
    assert (np.diff(values) >= 0).all()
    assert_orthonormal(vectors, a.dtype)
    assert_small(vectors * values[..., None, :] @ adjoint(vectors) - a, size(wide(a)), a.dtype, a.shape[-1])
    np.testing.assert_array_equal(wide(linalg.eigvalsh(a)), values)


def check_svd(a, full=False):
    u, values, vh = map(wide, linalg.svd(a, full_matrices=full))
    count = values.shape[-1]
    assert (u.shape[-1], vh.shape[-2]) == (a.shape[-2:] if full else (count, count))
    assert (np.diff(values) <= 0).all()
    assert (values >= 0).all()
    assert_orthonormal(u, a.dtype)
    assert_orthonormal(adjoint(vh), a.dtype)
    assert_small(
        u[..., :count] * values[..., None, :] @ vh[..., :count, :] - a, size(wide(a)), a.dtype, max(a.shape[-2:])
    )
    np.testing.assert_array_equal(wide(linalg.svdvals(a)), values)


REGULAR = ("random", "clustered", "huge", "tiny", "identity")


@pytest.mark.parametrize("dtype", SWEEP)
@pytest.mark.parametrize("n", SIZES)
def test_square_matrices_meet_the_ratios(n, dtype):
    general, hermitian = (matrices(KINDS, n, n, dtype, is_hermitian) for is_hermitian in (False, True))
    check_systems(matrices(REGULAR, n, n, dtype))
    check_lu(general)
    check_cholesky(matrices(REGULAR, n, n, dtype, hermitian=True))
    check_qr(general)
    check_eigh(hermitian)
    check_eigh(-hermitian[:1] + np.eye(n, dtype=dtype))
    check_svd(general)
    check_svd(general[:1])


@pytest.mark.parametrize("dtype", SWEEP)
@pytest.mark.parametrize("shape", OBLONG)
def test_oblong_matrices_meet_the_ratios(shape, dtype):
    a = matrices(KINDS, *shape, dtype)
    check_lu(a)
    for full in (False, True):
        check_qr(a, "complete" if full else "reduced")
        check_svd(a, full)


@pytest.mark.parametrize("dtype", SWEEP)
@pytest.mark.parametrize("shape", [(9000, 3), (5, 9001)] + [(1024, 17), (2048, 9), (2049, 9), (20000, 40)] * IS_FULL)
def test_a_very_long_matrix(shape, dtype):
    for kind in ("random", "deficient", "tiny"):
        a = matrix(kind, *shape, dtype)
        check_svd(a)
        check_qr(a)
        check_lu(a[None])
    # Slabs leave R with LAPACK's signs.
    a = matrix("random", *shape, dtype)
    np.testing.assert_allclose(wide(linalg.qr(a, "r")), np.linalg.qr(wide(a), "r"), atol=1e4 * np.finfo(dtype).eps)


@pytest.mark.parametrize("dtype", SWEEP)
def test_values_that_differ_by_rounding_converge(dtype):
    left, right = (np.linalg.qr(noise((500, 12, 12), dtype, seed))[0] for seed in (1, 2))
    steps = np.arange(12)
    check_svd((left * (1 + steps % 3 + 4 * np.finfo(dtype).eps * steps) @ right).astype(dtype))


@pytest.mark.skipif(pk.empty(0).device != "cpu", reason="a GPU runs these kernels in the other tests")
def test_the_cpu_runs_a_gpus_tiles(monkeypatch):
    monkeypatch.setenv("POLYKERN_ARRAY_TRAITS", "gpu")
    with pk.Queue():
        a = matrices(REGULAR, 20, 20, "float32", hermitian=True)
        check_cholesky(a)
        check_lu(a[:, ::-1])
        if IS_FULL:
            check_systems(a)
            check_qr(a)
            check_eigh(a)
            check_svd(a)


@pytest.mark.skipif(not IS_FULL, reason="each shape has kernels of its own")
@pytest.mark.parametrize("dtype", SWEEP)
@pytest.mark.parametrize("n", [20, 50, 100])
def test_batches_that_fill_a_gpu(n, dtype):
    copies = 60000 // n**2
    check_systems(np.tile(matrices(REGULAR, n, n, dtype), (copies, 1, 1)))
    check_qr(np.tile(matrices(KINDS, n, n, dtype), (copies, 1, 1)))
    check_eigh(np.tile(matrices(KINDS, n, n, dtype, hermitian=True), (copies, 1, 1)))


@pytest.mark.parametrize("dtype", SWEEP)
@pytest.mark.parametrize("n", [5, 33])
def test_exact_pivots_stay_exact(n, dtype):
    # Of equal candidates the first wins, in the order that earlier exchanges have left.
    a = np.eye(n, dtype=dtype)
    a[:3, :3] = [[0, 1, 0], [0, 1, 1], [2, 0, 0]]
    assert np.asarray(linalg.lu_factor(a)[1]).tolist() == [2, *range(1, n)]
    a = noise((n, n), "float64").astype(dtype)
    a[n - 2] = a[1]
    with pytest.raises(linalg.LinAlgError, match="Singular"):
        linalg.inv(a.real)
    with pytest.raises(linalg.LinAlgError, match="2 x 2"):
        linalg.cholesky(np.full((n, n), 49, dtype))
    # The inverse of the first pivot is denormal.
    limits = np.finfo(dtype)
    a = np.diag(np.resize([limits.max / 2, 2 * limits.tiny, 49], n)).astype(dtype)
    np.testing.assert_allclose(wide(linalg.solve(a, a)), np.eye(n), rtol=4 * limits.eps)


@pytest.mark.skipif(not IS_FULL, reason="each shape has kernels of its own")
@pytest.mark.parametrize(("n", "dtype"), [(2, TYPES[0]), (3, DOUBLE), (4, "complex64")])
def test_large_batches_of_tiny_matrices(n, dtype):
    def many(kinds, hermitian=False):
        return np.tile(matrices(kinds, n, n, dtype, hermitian), (60, 1, 1))

    check_systems(many(REGULAR))
    check_lu(many(KINDS))
    check_cholesky(many(REGULAR, hermitian=True))
    check_qr(many(KINDS))
    check_eigh(many(KINDS, hermitian=True))
    check_svd(many(KINDS))
    a = many(REGULAR, hermitian=True)
    assert_solves(np.triu(a), linalg.solve_triangular(a, a), a, dtype)


@pytest.mark.parametrize("dtype", SWEEP)
@pytest.mark.parametrize("trans", "NTC")
def test_solving_with_factors(trans, dtype):
    def used(a):
        return {"N": a, "T": a.T, "C": adjoint(a)}[trans]

    for n, count in ((6, 1), (70, 40)):
        a, b = (
            (noise((n, n), dtype) / n + np.eye(n)[::-1] + 0.5 * np.eye(n)).astype(dtype),
            noise((n, count), dtype).astype(dtype),
        )
        assert_solves(used(a), linalg.lu_solve(linalg.lu_factor(a), b, trans), b, dtype)
        assert_solves(used(np.triu(a)), linalg.solve_triangular(a, b, trans), b, dtype)
        unit = linalg.solve_triangular(a, b, trans, lower=True, unit_diagonal=True)
        assert_solves(used(np.tril(a, -1) + np.eye(n)), unit, b, dtype)


def close(found, expected):
    expected = np.asarray(expected)
    assert found.shape == expected.shape
    np.testing.assert_allclose(wide(found), expected, rtol=1e4 * np.finfo(DOUBLE).eps, atol=1e4 * np.finfo(DOUBLE).eps)


def sample(*shape):
    return noise(shape, DOUBLE).astype(DOUBLE)


def test_batches_broadcast_and_views_work():
    a, b = sample(2, 1, 4, 4) + 4 * np.eye(4, dtype=DOUBLE), sample(3, 4, 2)
    close(linalg.solve(a, b), np.linalg.solve(a, b))
    close(linalg.solve(a, b[0, :, 0]), np.linalg.solve(a, b[0, :, 0]))
    close(linalg.inv(pk.asarray(a).mT[::-1, :, ::-1]), np.linalg.inv(a.mT[::-1, :, ::-1]))
    close(linalg.det(a), np.linalg.det(a))
    close(linalg.det([[1, 2], [3, 4]]), -2)
    close(linalg.eigvalsh(a, "U"), np.linalg.eigvalsh(a, "U"))
    for found, expected in zip(linalg.qr(b, "raw"), np.linalg.qr(b, "raw"), strict=True):
        close(found, expected)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (2, 0, 0), (3, 0), (0, 3)])
def test_empty_matrices(shape):
    a = np.zeros(shape, DOUBLE)
    names = ["qr", "svd", "pinv"] + ["inv", "cholesky", "slogdet", "eigh", "eig", "det"] * (shape[-1] == shape[-2])
    for name in names:
        found, expected = getattr(linalg, name)(a), getattr(np.linalg, name)(a)
        for pair in zip(found, expected, strict=True) if isinstance(expected, tuple) else [(found, expected)]:
            close(*pair)


def test_determinants_overflow_only_when_they_must():
    large = float(np.finfo(DOUBLE).max) / 4
    close(linalg.det(np.diag([large, large, 16 / large, 16 / large]).astype(DOUBLE)), 256)
    assert [float(part) for part in linalg.slogdet(np.ones((3, 3), DOUBLE))] == [0, -np.inf]


def test_ranks_and_least_squares():
    a, b = matrices(("random", "deficient", "zero"), 9, 5, DOUBLE), sample(9, 2)
    assert np.asarray(linalg.matrix_rank(a)).tolist() == [5, 2, 0]
    close(linalg.pinv(a), np.linalg.pinv(a, rtol=None))
    tolerances = np.array([0.5, 0.1, 0.1])
    close(linalg.matrix_rank(a, rtol=tolerances), np.linalg.matrix_rank(a, rtol=tolerances))
    for left, right in ((a[0], b), (a[0], b[:, 0]), (a[1], b), (a[0].T, b[:5])):
        for found, expected in zip(linalg.lstsq(left, right), np.linalg.lstsq(left, right), strict=True):
            close(found, expected)


def test_powers_and_norms():
    a = sample(2, 3, 3)
    for n in (0, 1, 5, -2):
        close(linalg.matrix_power(a, n), np.linalg.matrix_power(a, n))
    for order in ("fro", "nuc", 1, -2, np.inf) + (-1, 2, -np.inf) * IS_FULL:
        close(linalg.norm(a, order, (2, 0), True), np.linalg.norm(a, order, (2, 0), True))
    for order in (None, 0, 3) + (1, -1.5, np.inf, -np.inf) * IS_FULL:
        close(linalg.norm(a, order, 1), np.linalg.norm(a, order, 1))
    close(linalg.norm([3, 4]), 5)
    close(linalg.cond(a), np.linalg.cond(a))
    close(linalg.cond(np.stack([a[0], 0 * a[0]]), 1), [np.linalg.cond(a[0], 1), np.inf])


@pytest.mark.parametrize("dtype", TYPES)
def test_general_eigenvalues(dtype):
    a = matrices(KINDS, 12, 12, dtype)
    values, vectors = linalg.eig(a)
    assert values.dtype == vectors.dtype == pk.DType(np.result_type(dtype, np.complex64).name)
    values, vectors = wide(values), wide(vectors)
    assert_small(a @ vectors - vectors * values[:, None, :], size(wide(a)), dtype, 12)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=-2), 1, rtol=1e-5)
    scales = 10.0 ** np.arange(12)
    balanced = np.linalg.eigvals(wide(a[0]))
    found = wide(linalg.eigvals((a[0] * scales / scales[:, None]).astype(dtype)))
    assert abs(found[:, None] - balanced).min(axis=0).max() < 1e3 * np.finfo(dtype).eps


@pytest.mark.parametrize("n", [3, 33, 140])
def test_a_bad_matrix_is_named(n):
    a = np.tile(np.eye(n, dtype=DOUBLE), (2, 3, 1, 1))
    a[1, 1:, n - 2, n - 2] = 0
    assert linalg.LinAlgError is np.linalg.LinAlgError
    for call in (
        linalg.inv,
        lambda x: linalg.solve_triangular(x, x),
        lambda x: linalg.lu_solve(linalg.lu_factor(x), x),
    ):
        with pytest.raises(linalg.LinAlgError, match=rf"^Singular matrix: the matrix at \[1, 1\] .* column {n - 2}"):
            call(a)
    with pytest.raises(linalg.LinAlgError, match=rf"not positive definite: the matrix at \[1, 1\] .* {n - 1} x"):
        linalg.cholesky(a)
    for bad in (np.nan, np.inf):
        a[1, 1:, n - 2, n - 2] = 1
        a[0, 2, -1, 0] = bad
        for call in (linalg.eigh, linalg.svd, linalg.eig, linalg.pinv, linalg.cholesky):
            with pytest.raises(linalg.LinAlgError, match=r"the matrix at \[0, 2\]"):
                call(a)
        assert not np.isfinite(wide(linalg.qr(a).R)[0, 2]).all()
    a[0, 2, -1, 0] = np.nan
    assert np.isnan(wide(linalg.inv(a))).any(axis=(-2, -1)).tolist() == [[False, False, True], [False] * 3]


def test_the_standards_names_and_thin_functions():
    assert set(array_api_strict.linalg.__all__) <= set(linalg.__all__)
    a = sample(2, 4, 3)
    close(linalg.diagonal(a, offset=-2), np.linalg.diagonal(a, offset=-2))
    close(linalg.trace(a, offset=1), np.linalg.trace(a, offset=1))
    close(linalg.outer(a[0, 0], a[1, :, 0]), np.outer(a[0, 0], a[1, :, 0]))
    close(linalg.cross(a, a[0, 1]), np.cross(a, a[0, 1]))


def test_bad_arguments():
    square = sample(3, 3)
    for call in (
        lambda: linalg.inv(square[:2]),
        lambda: linalg.svd(square[0]),
        lambda: linalg.lstsq(square, square[:2]),
    ):
        with pytest.raises(linalg.LinAlgError):
            call()
    with pytest.raises(ValueError, match=r"`b` has the shape \[2\]"):
        linalg.solve(square, square[0, :2])
    with pytest.raises(TypeError, match="float16; convert it"):
        linalg.inv(square.astype("float16"))
    with pytest.raises(IndexError, match="pivot 1 of the matrix names no row"):
        linalg.lu_solve((square, np.array([0, 2**32 + 1, 2])), square)
    with pytest.raises(ValueError, match="`ord` is 3"):
        linalg.norm(square, 3)
