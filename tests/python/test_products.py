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
