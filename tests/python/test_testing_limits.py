"""polykern.testing: what rounding or large elements could hide does not pass."""

import warnings

import numpy as np
import pytest
from test_testing import array, check_both, on_host, with_fault

import polykern as pk
from polykern.testing import InconclusiveWarning, assert_close, check_forward, check_reverse, compare


def verdict(check):
    with warnings.catch_warnings():
        warnings.simplefilter("error", InconclusiveWarning)
        try:
            check()
        except AssertionError:
            return "fails"
        except InconclusiveWarning:
            return "inconclusive"
    return "passes"


def verdicts(*arguments, **options):
    return {verdict(check) for check in check_both(*arguments, **options)}


@pytest.mark.parametrize(("dtype", "factor"), [("float16", 2), ("float32", 1.1), ("float64", 1.0003)])
@pytest.mark.parametrize(("f", "derivative"), [(np.square, lambda x: 2 * x), (np.exp, np.exp), (np.sin, np.cos)])
def test_no_offset_lets_a_fault_pass(f, derivative, dtype, factor):
    if dtype == "float64" and not pk.Device().has_float64:
        pytest.skip("the device has no doubles")
    x = array([1, 2, 3], dtype)
    seen = set()
    for offset in np.geomspace(1, 10 / np.finfo(dtype).eps, 8, dtype=dtype):
        for offsets in np.full(3, offset), np.array([0, 0, offset], dtype):
            faulty = verdicts(lambda x, offsets=offsets: f(x) + offsets, with_fault(derivative, 2, factor), x)
            assert "passes" not in faulty, offsets
            assert "fails" not in verdicts(lambda x, offsets=offsets: f(x) + offsets, derivative, x), offsets
            seen |= faulty
    assert seen == {"fails", "inconclusive"}


def test_an_inconclusive_check_states_the_error_that_could_hide():
    with pytest.warns(InconclusiveWarning, match=r"error of 5% would not show.* at \[\d\]"):
        check_reverse(lambda x: x * x + 1e7, lambda c, x: (2.2 * c * x,), array([1, 2, 3]))


def test_a_rule_of_zero_passes_only_where_an_output_is_truly_fixed():
    x, mask = array([1, 2, 3]), np.float32([1, 1, 0])
    assert verdicts(lambda x: x + np.float32(1e12), np.zeros_like, x) == {"inconclusive"}
    for offset in np.geomspace(1e4, 1e12, 9, dtype="f"):
        assert "passes" not in verdicts(lambda x, offset=offset: x + offset * (1 - mask), lambda _: mask, x)
        assert verdicts(lambda x, offset=offset: np.where(mask, x, offset), lambda _: mask, x) == {"passes"}


@pytest.mark.parametrize(("dtype", "size"), [("float16", 20), ("float16", 300), ("float16", 3000), ("float32", 30_000)])
def test_a_fault_in_one_element_of_a_long_sum_does_not_pass(dtype, size):
    x = array(np.random.default_rng(0).uniform(1, 2, size), dtype)
    for factor in 0, -1:
        assert "passes" not in verdicts(np.sum, with_fault(np.ones_like, size // 3, factor), x)


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def softmax_rule(v, x):
    return softmax(x) * (v - (softmax(x) * v).sum())


def layer_norm(x):
    return (x - x.mean()) / x.std()


def layer_norm_rule(v, x):
    return (v - v.mean() - layer_norm(x) * (v * layer_norm(x)).mean()) / x.std()


@pytest.mark.parametrize("size", [8, 100])
@pytest.mark.parametrize(("f", "rule"), [(softmax, softmax_rule), (layer_norm, layer_norm_rule)])
def test_a_wrong_sign_in_float16_does_not_pass_where_elements_mix(f, rule, size):
    x = array(np.random.default_rng(size).normal(size=size), "float16")
    for position in 0, size // 2, size - 1:
        sign = np.where(np.arange(size) == position, -1, 1).astype("float16")
        jvp = on_host(lambda t, x, sign=sign: rule(sign * t[0], x))
        vjp = on_host(lambda c, x, sign=sign: sign * rule(c, x))
        assert verdict(lambda jvp=jvp: check_forward(on_host(f), jvp, x)) != "passes"
        assert verdict(lambda vjp=vjp: check_reverse(on_host(f), vjp, x)) != "passes"
    assert verdict(lambda: check_forward(on_host(f), on_host(lambda t, x: rule(t[0], x)), x)) != "fails"
    assert verdict(lambda: check_reverse(on_host(f), on_host(rule), x)) != "fails"


@pytest.mark.parametrize(("dtype", "large"), [("float16", 4e3), ("float32", 1e6), ("float32", 1e12), ("complex64", 1e6)])
@pytest.mark.parametrize("count", [3, 10_000])
def test_large_elements_do_not_hide_a_wrong_small_one(dtype, large, count):
    others = np.linspace(large, 2 * large, count).astype(dtype)
    for theirs in others, (others * (1 + np.finfo(dtype).eps)).astype(dtype):
        assert_close(array([*theirs, 4], dtype), array([*others, 4], dtype))
        for wrong, right in (-5, 4), (0, 4), (4, 0):
            with pytest.raises(AssertionError, match=rf"differs in 1 of .*\n.*at \[{count}\]"):
                assert_close(array([*theirs, wrong], dtype), array([*others, right], dtype))


def test_elements_of_every_size_are_held_to_their_own():
    expected = np.geomspace(1e-12, 1e12, 1000).astype("f")
    actual = np.nextafter(expected, np.float32(0))
    assert_close(actual, expected)
    with pytest.raises(AssertionError, match="in 200 of 1000"):
        assert_close(np.where(np.arange(1000) < 200, 0, actual), expected)


@pytest.mark.parametrize("size", [10, 40, 400])
def test_sums_that_cancel_by_chance_may_round_differently(size):
    for seed in range(5):
        a, b = np.random.default_rng(seed).normal(size=(2, size, 64)).astype("f")
        in_order = sum(np.outer(a[:, k], b[:, k]) for k in range(64))
        assert_close(in_order, (a.astype("d") @ b.T.astype("d")).astype("f"))


def test_compare_asks_the_function_whether_a_small_element_comes_from_large_terms():
    def differing(f, error):
        calls = []

        def call(x):
            calls.append(x)
            return f(np.asarray(x)) + np.float32(error if len(calls) == 2 else 0)

        return verdict(lambda: compare(call, array([2e6, 2e6, 2e6, 1e6 + 4]), devices=pk.Device()))

    assert differing(lambda x: x - np.float32(1e6), 0.0625) == "passes"
    assert differing(lambda x: x - np.float32(1e6), -9) == "fails"
    assert differing(lambda x: x * np.float32([1, 1, 1, 4e-6]), 0.0625) == "fails"
