"""Results that a narrow type, a second rounding or the order of writes would spoil."""

import operator

import numpy as np
import pytest
from support import IS_FULL, assert_same

import polykern as pk


def test_a_fused_expression_has_its_own_type():
    x, y, n = pk.asarray(np.uint8([0, 200])), pk.asarray(np.uint8([100, 0])), pk.asarray([1, 3])
    assert pk.map_reduce("(x-y)*(x-y)", x, y).item() == 50000
    assert pk.map_reduce("x*0.5", n, op="mean").item() == 1.0
    assert pk.map("0.5*x", n).tolist() == [0.5, 1.5]
    assert pk.map_scan("0.5*x", n).tolist() == [0.5, 2.0]
    assert pk.map_reduce("x > 0", pk.ones(5001, dtype=pk.float16)).item() == 5001
    assert pk.map_reduce("x - y", x, y, op="argmin").item() == 0
    assert_same(pk.map("x > y", x, y), np.array([False, True]))
    assert_same(pk.map("0.5*x", pk.astype(n, pk.float32)), np.float32([0.5, 1.5]))


def test_only_a_stated_type_truncates_a_fused_expression():
    n = pk.asarray([1, 3])
    with pytest.raises(TypeError):
        pk.map("0.5*x", n, out=n)
    assert (n.tolist(), pk.map("0.5*x", n, dtype=n.dtype).tolist()) == ([1, 3], [0, 1])


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_integers_compare_with_those_of_more_than_64_bits(dtype):
    limits = np.iinfo(dtype)
    numbers = [limits.min, 1, limits.max]
    x = pk.asarray(numbers, dtype=dtype)
    for big in (10**30, -(10**30), 2**64, -(2**63) - 1, 10**400, -(10**400)):
        for compare in (operator.lt, operator.ge, operator.eq):
            assert compare(x, big).tolist() == [compare(number, big) for number in numbers]
            assert compare(big, x).tolist() == [compare(big, number) for number in numbers]
    assert pk.clip(x, -(10**30), 10**30).tolist() == numbers
    with pytest.raises(OverflowError):
        x + 10**30


# Each integer lies just off a tie of the type, and a double would put it on the tie.
@pytest.mark.parametrize(
    ("dtype", "number", "nearest"),
    [
        ("bfloat16", 2**60 + 2**52 + 1, 2**60 + 2**53),
        ("bfloat16", -(2**60 + 3 * 2**52 - 1), -(2**60 + 2**53)),
        ("bfloat16", 2**100 + 2**92 + 1, 2**100 + 2**93),
        ("bfloat16", 1 + 2**-8 + 2**-40, 1 + 2**-7),
        ("float32", 2**63 + 2**39 + 1, 2**63 + 2**40),
        ("float32", 2**100 + 3 * 2**76 - 1, 2**100 + 2**77),
        ("complex64", 2**60 + 2**36 + 1, 2**60 + 2**37),
        ("float64", 2**100 + 1, 2**100),
    ],
)
def test_a_number_is_rounded_once(dtype, number, nearest):
    assigned = pk.zeros(2, dtype=dtype)
    assigned[0], assigned[1:] = number, [number]
    arrays = [assigned, pk.full(1, number, dtype=dtype), pk.zeros(1, dtype=dtype) + number]
    arrays += [pk.asarray(source, dtype=dtype)[None] for source in (number, [number], np.asarray([number]))]
    arrays.append(pk.asarray([[0.5, number]], dtype=dtype)[:, 1])
    assert [set(np.asarray(x).flat) for x in arrays] == [{nearest}] * len(arrays)


def test_doubles_past_the_ends_of_bfloat16():
    x = pk.asarray([1e300, -np.inf, np.nan, 1e-300], dtype=pk.bfloat16)
    assert_same(pk.astype(x, pk.float32), np.float32([np.inf, -np.inf, np.nan, 0]))


def test_the_last_write_to_an_element_stays():
    a = pk.zeros(3, dtype=pk.int64)
    a[[0, 0, 0]] = [7, 8, 9]
    assert a.tolist() == [9, 0, 0]
    places, values = np.random.default_rng(0).integers(0, 1000, 1_000_000), np.arange(1_000_000)
    ours, theirs = pk.zeros(1000, dtype=pk.int64), np.zeros(1000, "int64")
    ours[places] = theirs[places] = values
    assert_same(ours, theirs)


def test_distinct_indices_may_be_stated():
    m = pk.zeros((2, 3), dtype=pk.int64)
    m.set_distinct(np.s_[:, [2, 0]], [7, 8])
    assert m.tolist() == [[8, 0, 7]] * 2
    with pytest.raises(IndexError):
        m.set_distinct([2], 1)


def test_a_long_inner_product_keeps_its_precision():
    # Adding in order loses more with each row, and is far off at the smaller size too.
    host = np.random.default_rng(0).random((2**22 if IS_FULL else 2**19, 32), "float32")
    x = pk.asarray(host)
    exact = sum(part.T @ part for part in map(np.float64, np.split(host, 64)))
    np.testing.assert_allclose(x.T @ x, exact, rtol=1e-5)


def test_numpy_may_reuse_its_memory_once_an_operator_has_returned():
    host = np.ones(1 << 22)
    shared = pk.from_dlpack(host)
    for round in range(1, 4):
        host[:] = round
        doubled = shared * 2
        host[:] = 0
        assert pk.min(doubled).item() == 2 * round


@pytest.mark.parametrize("ending", ["assert(x != 0);", "if (x == 0) __builtin_trap();"])
@pytest.mark.parametrize("operation", [pk.map_reduce, pk.map_scan, pk.filter])
def test_an_expression_that_could_leave_other_blocks_waiting_is_refused(operation, ending):
    preamble = f"#include <cassert>\nint checked(int x) {{ {ending} return x; }}"
    with pytest.raises(pk.CompileError, match="only the expression of a map"):
        operation("checked(x)", pk.arange(1, 9, dtype=pk.int32), preamble=preamble)
