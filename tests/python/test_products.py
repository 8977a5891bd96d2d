"""matmul's options, and its methods for thin and small shapes, against NumPy."""

import numpy as np
import pytest
from support import IS_FULL, assert_same, sample

import polykern as pk

SHAPES = [
    ((70, 300), (300,)),
    ((300,), (300, 2100)),
    ((300, 4, 4), (300, 4, 4)),
    ((1100, 3), (3, 3)),
    ((3, 1, 20, 30), (4, 30, 17)),
]
MORE_SHAPES = [((70, 2100), (2100, 3)), ((2, 70000), (70000, 20)), ((5, 9, 40), (40, 33)), ((600, 3, 3), (600, 3, 1))]


@pytest.mark.parametrize(("left", "right"), SHAPES + MORE_SHAPES * IS_FULL)
@pytest.mark.parametrize("dtype", ["float32", *("bool", "complex64", "int16") * IS_FULL])
def test_a_scaled_product_of_any_shape(left, right, dtype):
    a, b = sample(dtype, left, 1), sample(dtype, right, 2)
    wide = np.result_type(dtype, np.float64) if a.dtype.kind in "fc" else dtype
    product = a.astype(wide) @ b.astype(wide)
    c = sample(dtype, product.shape, 3)
    alpha, beta = (True, True) if dtype == "bool" else (2, 3)
    result = pk.matmul(pk.asarray(a), pk.asarray(b), alpha=alpha, beta=beta, addend=pk.asarray(c))
    assert_same(result, (alpha * product + beta * c.astype(wide)).astype(dtype), 1e-5)


def test_a_product_accumulates_in_place_with_numbers_from_the_device():
    a, c = sample("float32", (20, 20), 1), sample("float32", (20, 20), 2)
    x, total = pk.asarray(a), pk.asarray(c)
    assert pk.matmul(x, x, alpha=x[0, 0], addend=total, out=total) is total
    assert_same(total, a[0, 0] * (a @ a) + c, 1e-5)


def test_a_dtype_widens_the_sums():
    a = sample("int8", (20, 50)) * np.int8(17)
    x = pk.asarray(a)
    assert_same(pk.matmul(x, x.T, dtype="int32"), np.matmul(a, a.T, dtype=np.int32))


def test_a_long_product_has_the_same_bits_each_time():
    x = pk.asarray(sample("float32", (20, 30000)) - np.float32(0.5))
    first = np.asarray(x @ x.T)
    for _ in range(3):
        assert_same(x @ x.T, first)


def test_options_that_make_no_sense_are_refused():
    x = pk.ones((2, 2), dtype="float32")
    with pytest.raises(ValueError, match="addend"):
        pk.matmul(x, x, beta=2)
    with pytest.raises(ValueError, match="alpha"):
        pk.matmul(x, x, alpha=x)
    with pytest.raises(TypeError, match="int32"):
        pk.matmul(x, x, dtype="int32")


def whole_numbers(shape, seed):
    """Give numbers whose products add up exactly in float32, in any order."""
    return np.random.default_rng(seed).integers(-3, 4, shape).astype("float32")


def laid_out(host, dtype, layout):
    """Upload matrices. Their lines are aligned, and are followed by NaNs, which would spoil any sum."""
    if layout == "columns":
        return laid_out(host.swapaxes(-1, -2), dtype, "rows").mT
    if layout == "reversed":
        return laid_out(host[..., ::-1, :], dtype, "rows")[..., ::-1, :]
    rows, columns = host.shape[-2:]
    padded = np.full((*host.shape[:-2], rows + 1, columns // 8 * 8 + 16), np.nan, "float32")
    start = 1 if layout == "unaligned" else 8
    padded[..., :rows, start : start + columns] = host
    return pk.asarray(padded).astype(dtype)[..., :rows, start : start + columns]


# On an H100, these take each of the large tiles, several in a block, spans and chains, and the tile of one warp.
LARGE = [
    ((4001, 333), (333, 2043), "rows", "rows"),
    ((4000, 333), (333, 2044), "columns", "columns"),
    ((1403, 1100), (1100, 1404), "rows", "columns"),
    ((1020, 1000), (1000, 1001), "columns", "rows"),
    ((16001, 700), (700, 60), "unaligned", "rows"),
    ((60, 700), (700, 16000), "rows", "rows"),
    ((120, 70001), (70001, 124), "columns", "rows"),
    ((1500, 17000), (17000, 1404), "rows", "rows"),
    ((5, 1, 500, 70), (7, 70, 508), "rows", "rows"),
    ((2040, 200), (200, 2040), "reversed", "reversed"),
    ((700, 13, 37), (700, 37, 15), "rows", "rows"),
    ((700, 16, 16), (700, 16, 16), "columns", "columns"),
]


@pytest.mark.skipif(pk.Device().kind != "discrete_gpu", reason="only a GPU takes these tiles")
@pytest.mark.parametrize("case", range(len(LARGE)))
@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_large_products_are_exact(case, dtype):
    left, right, left_layout, right_layout = LARGE[case]
    a, b = whole_numbers(left, 1), whole_numbers(right, 2)
    x, y = laid_out(a, dtype, left_layout), laid_out(b, dtype, right_layout)
    wide = "float64" if dtype == "float64" else "float32"
    product = (a @ b).astype(wide)
    assert_same((x @ y).astype(wide), np.asarray(pk.asarray(product).astype(dtype).astype(wide)))
    c = whole_numbers(product.shape, 3)
    total = laid_out(c, wide, ("rows", "columns", "unaligned")[case % 3])
    pk.matmul(x, y, alpha=2, beta=-1, addend=total, out=total, dtype=wide)
    assert_same(total, 2 * product - c)
