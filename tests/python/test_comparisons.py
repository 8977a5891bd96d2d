"""No comparison of things that mean the same is False."""

import array
import collections
import decimal
import fractions

import numpy as np
import pytest

import polykern as pk

NAMES = [*np.__array_namespace_info__().dtypes(), "float16"]


@pytest.mark.parametrize("name", NAMES)
def test_a_type_compares_and_hashes_as_numpys_does(name):
    ours, theirs = pk.empty(1, dtype=name).dtype, np.dtype(name)
    others = [*NAMES, *map(np.dtype, NAMES), *(np.dtype(each).type for each in NAMES)]
    for other in [*others, bool, int, float, complex, "f4", "<i2", ">f4", np.dtype(">i4"), "double", "no type", 3, str]:
        is_equal = theirs == other
        assert [ours == other, other == ours, ours in (other,)] == [is_equal] * 3, other
        assert [ours != other, other != ours] == [not is_equal] * 2, other
    assert [ours == pk.DType(other) for other in NAMES] == [name == other for other in NAMES]
    assert {theirs: 1}[ours] == {ours: 1}[theirs] == 1


def test_bfloat16_equals_its_name_alone():
    assert pk.bfloat16 == "bfloat16" and pk.bfloat16 in {"bfloat16"}
    assert pk.bfloat16 not in (np.float32, np.dtype("float16"), "uint16", pk.float16, None)


def test_a_device_equals_its_selector_and_its_backend():
    device = pk.Device("cpu")
    assert device == "cpu" == device == "CPU:0" and device in {"cpu:0"} and device in {pk.Device("cpu:0")}
    assert device not in ("cuda", "cpu:1", "", 0, None)


@pytest.mark.parametrize(
    "other",
    [array.array("q", [1]), collections.deque([1]), b"\1", fractions.Fraction(1), decimal.Decimal(1)],
)
def test_an_array_refuses_the_numbers_and_sequences_that_it_can_not_compare(other):
    x = pk.asarray([1])
    for comparison in ("x == other", "other == x", "x != other"):
        with pytest.raises(TypeError, match="asarray"):
            eval(comparison, {"x": x, "other": other})
