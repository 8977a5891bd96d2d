"""polykern.testing: right rules pass, and planted faults are caught and named.

Most functions here compute with NumPy, in the type under test, so that they need no kernel compiled.
"""

import collections
import dataclasses
import math
import os
import re
import warnings

import numpy as np
import pytest
from support import ROOT

import polykern as pk
from polykern.testing import (
    InconclusiveWarning,
    assert_close,
    check_forward,
    check_reverse,
    compare,
    constant,
    flatten,
    written,
)

pytestmark = pytest.mark.filterwarnings("error::polykern.testing.InconclusiveWarning")

IS_FULL = os.environ.get("POLYKERN_TEST_FULL") == "ON"
SEEDS = range(10 if IS_FULL else 1)
WIDE = ["float32", "float64"] if pk.Device().has_float64 else ["float32"]


def array(values, dtype="float32"):
    return pk.asarray(np.asarray(values), dtype=dtype)


def normal(*shape, dtype="float32", seed=0):
    random = np.random.default_rng(seed)
    return array(random.normal(size=shape) + (1j * random.normal(size=shape) if "complex" in dtype else 0), dtype)


def on_host(function):
    def host(value):
        return tuple(map(host, value)) if isinstance(value, tuple) else np.asarray(value)

    def call(*args):
        with np.errstate(all="ignore"):
            return function(*map(host, args))

    return call


def check_both(f, derivative, x, **options):
    """For an elementwise function, or the sum of one."""
    is_sum = np.ndim(on_host(f)(x)) == 0
    jvp = on_host(lambda t, x: np.sum(t[0] * derivative(x)) if is_sum else t[0] * derivative(x))
    vjp = on_host(lambda c, x: (c * derivative(x),))
    return [lambda: check_forward(on_host(f), jvp, x, **options), lambda: check_reverse(on_host(f), vjp, x, **options)]


def passes(*arguments, **options):
    for check in check_both(*arguments, **options):
        check()


def fails(pattern, *arguments, **options):
    for check in check_both(*arguments, **options):
        with pytest.raises(AssertionError, match=pattern):
            check()


def with_fault(derivative, position, factor):
    def faulty(x):
        values = np.array(derivative(x))
        values[position] *= factor
        return values

    return faulty


def gelu(x):
    return 0.5 * x * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))


def gelu_slope(x):
    t = np.tanh(0.7978845608028654 * (x + 0.044715 * x**3))
    return 0.5 * (1 + t) + 0.5 * x * (1 - t * t) * 0.7978845608028654 * (1 + 0.134145 * x**2)


# Each with a way to spread standard normal numbers over its domain.
FUNCTIONS = {
    "sin": (np.sin, np.cos, lambda x: x),
    "sin far out": (np.sin, np.cos, lambda x: 300 * x),
    "fast sin": (lambda x: np.sin(200 * x), lambda x: 200 * np.cos(200 * x), lambda x: x),
    "shifted sin": (lambda x: np.sin(x + 100), lambda x: np.cos(x + 100), lambda x: x),
    "exp": (np.exp, np.exp, lambda x: 3 * x),
    "exp near zero": (np.exp, np.exp, lambda x: 1e-12 * x),
    "exp less one": (lambda x: np.exp(x) - 1, np.exp, lambda x: 1e-6 * x),
    "one less cos": (lambda x: 1 - np.cos(x), np.sin, lambda x: 0.3 * x),
    "log of any size": (np.log, lambda x: 1 / x, lambda x: 10 ** (5 * x)),
    "tiny cube": (lambda x: x**3, lambda x: 3 * x * x, lambda x: 1e-8 * x),
    "huge square": (lambda x: x * x, lambda x: 2 * x, lambda x: 1e17 * x),
    "reciprocal": (lambda x: 1 / x, lambda x: -1 / x / x, lambda x: x),
    "tan": (np.tan, lambda x: 1 + np.tan(x) ** 2, lambda x: x),
    "arcsin": (np.arcsin, lambda x: 1 / np.sqrt((1 - x) * (1 + x)), np.tanh),
    "tanh": (np.tanh, lambda x: 1 - np.tanh(x) ** 2, lambda x: 3 * x),
    "gelu": (gelu, gelu_slope, lambda x: 3 * x),
    "relu": (lambda x: np.maximum(x, 0), lambda x: (x > 0).astype(x.dtype), lambda x: x),
    "fraction": (lambda x: x - np.floor(x), np.ones_like, lambda x: 5 * x),
    "sum of squares": (lambda x: np.sum(x * x), lambda x: 2 * x, lambda x: x),
    "sum of sizes": (lambda x: np.sum(np.abs(x)), np.sign, lambda x: x),
    "huge norm": (lambda x: np.sqrt(np.sum(x * x)), lambda x: x / np.sqrt(np.sum(x * x)), lambda x: 1e12 * x),
}


@pytest.mark.parametrize("dtype", WIDE)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_right_rule_passes_and_a_small_fault_in_one_element_is_named(name, dtype):
    f, derivative, spread = FUNCTIONS[name]
    for seed in SEEDS:
        for size in (5, 300):
            points = np.random.default_rng(seed).normal(size=size)
            points[3] = 0.4
            x = array(spread(points), dtype)
            if name == "fraction":
                x = array(spread(points) + 0.5, dtype)
            passes(f, derivative, x, seed=seed)
            factor = 1.05 if dtype == "float32" else 1.0001
            fails(r"argument 0 at \[3\]", f, with_fault(derivative, 3, factor), x, seed=seed)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_types_of_16_bits(dtype):
    def rounded(function):
        return lambda *args: pk.asarray(np.asarray(function(*args), "float32"), dtype=dtype)

    for seed in SEEDS:
        for size in (5, 300):
            points = np.random.default_rng(seed).normal(size=size)
            points[3] = 0.4
            x = array(points, dtype)
            for f, derivative in (np.sin, np.cos), (np.exp, np.exp), (gelu, gelu_slope):
                passes(rounded(f), derivative, x, seed=seed)
                fails(r"at \[3\]", rounded(f), with_fault(derivative, 3, -1), x, seed=seed)


def test_a_large_argument_takes_few_calls():
    size = 1_000_000 if IS_FULL else 30_000
    calls = []

    def f(x):
        calls.append(1)
        return x * x

    x = array(np.random.default_rng(0).uniform(0.5, 2, size))
    passes(f, lambda x: 2 * x, x)
    assert len(calls) < 1500
    fails(r"at \[23456\]", f, with_fault(lambda x: 2 * x, 23456, 1.05), x)


def test_a_fault_too_faint_for_any_one_element_is_caught_in_all():
    x = array(np.random.default_rng(0).uniform(1, 2, 3000), "float16")
    for check in check_both(np.sum, np.ones_like, x):
        with pytest.warns(InconclusiveWarning, match="50%"):
            check()
    fails("argument 0", np.sum, lambda x: -np.ones_like(x), x)


def test_a_subgradient_at_a_kink_passes_and_a_wrong_flat_part_does_not():
    x = array([-1, 0, 2])
    for at_zero in 0, 0.5, 1:
        passes(lambda x: np.maximum(x, 0), lambda x: np.where(x == 0, at_zero, x > 0).astype("f"), x)  # noqa: B023
    fails(r"at \[0\]", lambda x: np.maximum(x, 0), np.ones_like, x)
    passes(np.floor, np.zeros_like, array([0.5, 1000.25]))


def test_steps_that_stride_over_a_pole_a_jump_or_a_stair_raise_no_alarm():
    passes(*FUNCTIONS["tan"][:2], array([-1.555, -1.54, 1.664, 0.3], "float16"))
    passes(*FUNCTIONS["fraction"][:2], array([5.027, 5.766], "float16"))
    passes(*FUNCTIONS["shifted sin"][:2], array([0.3303, 0.1891], "float16"))
    passes(gelu, gelu_slope, array([1, *np.linspace(-5.6, -4.4, 13)]))


def test_a_rule_of_zero_is_caught_however_small_the_point():
    fails("mark it as constant", np.exp, np.zeros_like, array([1e-20, 2e-20]))
    fails(r"at \[0\]", np.sin, np.zeros_like, array([0, 0]))


@pytest.mark.parametrize(("value", "word"), [(math.nan, "NaN"), (math.inf, "an infinity")])
def test_a_rule_that_is_not_finite_fails(value, word):
    fails(rf"gives {word} for .* at \[1\]", np.sin, with_fault(np.cos, 1, value), array([1, 2, 3]))


def test_a_function_without_a_value_fails_and_a_masked_element_is_left_out():
    fails(r"function gives NaN for the output at \[1\]", np.log, lambda x: 1 / x, array([1, -1]))
    passes(lambda x: 2 * x, lambda x: np.float32(2), array([1, -math.inf]))
    passes(np.exp, np.exp, array([1, -math.inf]))


def test_a_check_that_can_tell_nothing_warns():
    for check in check_both(lambda x: x + np.float32(1e12), lambda x: -np.ones_like(x), array([1, 2])):
        with pytest.warns(InconclusiveWarning, match="argument 0") as caught:
            check()
        assert caught[0].filename == __file__


def test_the_tolerance_can_be_widened():
    x = array([0.1, 0.2])
    fails("wrong", np.sin, lambda x: 1.01 * np.cos(x), x)
    passes(np.sin, lambda x: 1.01 * np.cos(x), x, rtol=0.02)
    passes(np.sin, lambda x: np.cos(x) + np.float32(0.01), x, atol=0.02)
    with pytest.raises(ValueError, match="relative tolerance is -1"):
        passes(np.sin, np.cos, x, rtol=-1)


@pytest.mark.parametrize("dtype", WIDE)
def test_rules_that_mix_elements(dtype):
    def softmax(x):
        return np.exp(x - x.max()) / np.exp(x - x.max()).sum()

    def softmax_rule(v, x):
        return softmax(x) * (v - (softmax(x) * v).sum())

    product = on_host(np.matmul)
    for seed in SEEDS:
        a, b, x = normal(9, 9, dtype=dtype, seed=seed), normal(9, 4, dtype=dtype), normal(70, dtype=dtype, seed=seed)
        check_forward(product, on_host(lambda t, a, b: t[0] @ b + a @ t[1]), a, b, seed=seed)
        check_reverse(product, on_host(lambda c, a, b: (c @ b.T, a.T @ c)), a, b, seed=seed)
        with pytest.raises(AssertionError, match=r"argument 1 at \[0, 0\]"):
            check_reverse(product, on_host(lambda c, a, b: (c @ b.T, a @ c)), a, b, seed=seed)
        check_forward(on_host(softmax), on_host(lambda t, x: softmax_rule(t[0], x)), x, seed=seed)
        check_reverse(on_host(softmax), on_host(softmax_rule), x, seed=seed)


def test_rules_that_are_not_linear_are_caught():
    x, y = array([1, 2]), array([3, 4])
    with pytest.raises(AssertionError, match="all the arguments at once"):
        check_forward(on_host(np.add), on_host(lambda t, x, y: t[0] if t[0].any() else t[1]), x, y)
    for seed in range(4):
        with pytest.raises(AssertionError, match="argument 0"):
            check_reverse(on_host(np.sum), on_host(lambda c, x: abs(c) * np.ones_like(x)), x, seed=seed)


def test_complex_gradients_are_conjugated():
    z, w, x = normal(3, dtype="complex64"), normal(3, dtype="complex64", seed=1), normal(3)
    f = on_host(np.multiply)
    check_forward(f, on_host(lambda t, z, w: t[0] * w + z * t[1]), z, w)
    check_reverse(f, on_host(lambda c, z, w: (c * w.conj(), c * z.conj())), z, w)
    check_reverse(on_host(np.abs), on_host(lambda c, z: c * z / abs(z)), z)
    check_reverse(f, on_host(lambda c, x, w: ((c * w.conj()).real, c * x)), x, w)
    with pytest.raises(AssertionError, match=r"argument 1 at \[0\] \(real part\).*conj"):
        check_reverse(f, on_host(lambda c, z, w: (c * w.conj(), c * z)), z, w)
    with pytest.raises(AssertionError, match="imaginary part"):
        check_forward(on_host(np.conj), lambda t, z: t[0], z)
    with pytest.raises(AssertionError, match="take the real part"):
        check_reverse(f, on_host(lambda c, x, w: (c * w.conj(), c * x)), x, w)


def test_constants_are_held_fixed_and_get_zero_tangents():
    x, y = normal(3), normal(3, seed=1)
    f = on_host(np.multiply)
    check_forward(f, on_host(lambda t, x, y: t[0] * y + x * t[1]), x, constant(y))
    check_reverse(f, on_host(lambda c, x, y: (c * y, None)), x, constant(y))
    check_reverse(f, on_host(lambda c, x, y: (c * y, None)), x, constant(x))
    with pytest.raises(AssertionError, match="argument 1.*mark it as constant"):
        check_reverse(f, on_host(lambda c, x, y: (c * y, None)), x, y)
    with pytest.raises(ValueError, match="nothing to vary"):
        check_reverse(f, None, constant(x), 2)


def test_numbers_and_integer_arrays():
    def f(x, index, scale, power, name):
        assert (type(scale), power, name, index.dtype) == (float, 2, "text", pk.int32)
        return scale * np.asarray(x)[np.asarray(index)] ** power, index

    def vjp(adds, factor):
        def rule(c, x, index, scale, *_):
            c, picked, gradient = np.asarray(c[0]), np.asarray(x)[np.asarray(index)], np.zeros(x.shape, "f")
            if adds:
                np.add.at(gradient, np.asarray(index), 2 * scale * picked * c)
            else:
                gradient[np.asarray(index)] = 2 * scale * picked * c
            return gradient, None, factor and factor * float(c @ picked**2), None, None

        return rule

    args = array([1, 2, 3]), array([2, 0, 2], "int32"), 1.5, 2, "text"
    check_reverse(f, vjp(True, 1), *args)
    check_reverse(f, vjp(True, None), *args)
    with pytest.raises(AssertionError, match=r"argument 0 at \[2\]"):
        check_reverse(f, vjp(False, 1), *args)
    with pytest.raises(AssertionError, match="argument 2: .*sign"):
        check_reverse(f, vjp(True, -1), *args)
    check_forward(math.log, lambda t, x: t[0] / x, 1e-5)


def test_nested_arguments_and_results():
    def f(p):
        return {"sum": np.asarray(p["w"]) + np.asarray(p["b"][0]), "twice": [2 * np.asarray(p["w"])]}

    def vjp(factor):
        return lambda c, p: ({"b": (c["sum"],), "w": np.asarray(c["sum"]) + factor * np.asarray(c["twice"][0])},)

    parameters = {"w": normal(2, 2), "b": [normal(2, 2, seed=1)]}
    check_reverse(f, vjp(2), parameters)
    check_forward(f, lambda t, p: dict(reversed(f(t[0]).items())), parameters)
    with pytest.raises(AssertionError, match=r"argument 0\['w'\] at \[0, 0\]"):
        check_reverse(f, vjp(3), parameters)


def test_a_malformed_result_is_named():
    x = normal(3)
    with pytest.raises(AssertionError, match="a tuple of 1, where a tuple of 2 is due"):
        check_reverse(on_host(np.add), lambda c, x, y: (c,), x, x)
    with pytest.raises(AssertionError, match=r"shape \[3\] for argument 1, which has the shape \[1\]"):
        check_reverse(on_host(np.add), lambda c, x, y: (c, c), x, normal(1))


def test_exceptions_pass_through():
    def interrupted(x):
        calls.append(x)
        if len(calls) > 5:
            raise KeyboardInterrupt
        return x

    calls = []
    with pytest.raises(ZeroDivisionError):
        check_forward(lambda x: 1 / 0, None, 1.0)
    with pytest.raises(KeyError, match="absent"):
        check_reverse(lambda x: x, lambda c, x: {}["absent"], 1.0)
    with pytest.raises(KeyboardInterrupt):
        check_forward(interrupted, lambda t, x: t[0], 1.0)
    assert len(calls) == 6


def test_aliased_arguments_vary_together():
    def f(x, y):
        assert x is y
        return np.asarray(x) * np.asarray(y)

    x = normal(4)
    check_forward(f, on_host(lambda t, x, y: t[0] * y + x * t[1]), x, x)
    check_reverse(f, on_host(lambda c, x, y: (c * y, c * x)), x, x)
    with pytest.raises(AssertionError, match=r"argument 0 at \[0\], which is also argument 1 at \[0\]"):
        check_reverse(f, on_host(lambda c, x, y: (c * y, None)), x, x)
    product = on_host(np.multiply)
    check_reverse(product, on_host(lambda c, x, y: (c * y, c * x)), x[1:], x[:-1])
    with pytest.raises(AssertionError, match=r"argument 0 at \[0\], which is also argument 1 at \[1\]"):
        check_reverse(product, on_host(lambda c, x, y: (-c * y, c * x)), x[1:], x[:-1])


def test_a_written_argument_is_an_output():
    def f(y, x):
        y *= x

    def jvp_in_place(t, y, x):
        t[0][...] = t[0] * x + y * t[1]

    y, x = array([1, 2, 3]), array([4, 5, 6])
    check_forward(f, jvp_in_place, y, x)
    check_forward(f, lambda t, y, x: t[0] * x + y * t[1], y, x)
    check_reverse(f, lambda c, y, x: (c * x, c * y), y, x)
    check_reverse(f, lambda c, y, x: (c * x, c * y), y, array([1, 1, 1]))
    check_reverse(f, lambda c, y, x: (c * x, c * y), y, y)
    check_reverse(f, lambda c, y, x: (c * x, c * y), y[1:], y[:-1])
    check_reverse(lambda y, x: f(y, x) or y, lambda c, y, x: (c * x, c * y), y, x)
    check_reverse(lambda y, x: f(y, x) or x * x, lambda c, y, x: (c[1] * x, c[1] * y + c[0] * (x + x)), y, x)
    check_forward(lambda y, x: f(y, x) or x * x, lambda t, y, x: jvp_in_place(t, y, x) or t[1] * (x + x), y, x)
    with pytest.raises(AssertionError, match=r"the written argument 0 at \[0\]"):
        check_forward(f, lambda t, y, x: None, y, x)
    assert (y.tolist(), x.tolist()) == ([1, 2, 3], [4, 5, 6])


def test_an_output_may_start_as_anything_or_stay_as_it_was():
    def square(out, x):
        out[...] = x * x

    x = array([1, 2, 3])
    check_reverse(square, lambda c, out, x: (None, c * (x + x)), array([math.nan, 1e30, 0]), x)
    with pytest.raises(AssertionError, match="argument 0"):
        check_reverse(square, lambda c, out, x: (c, c * (x + x)), array([0, 0, 0]), x)
    check_reverse(lambda x: None, lambda c, x: c, written(x))
    with pytest.raises(ValueError, match="no output"):
        check_reverse(lambda x: None, lambda c, x: c, x)


def test_a_rule_that_must_add():
    def adds(c, x, y, gradients):
        gradients[0][...] += c * y
        gradients[1][...] += c * x

    def overwrites(c, x, y, gradients):
        gradients[0][...] += c * y
        gradients[1][...] = c * x

    x, y = array([1, 2, 3]), array([4, 5, 6])
    for args in (x, y), (x, x), (x[1:], x[:-1]):
        check_reverse(pk.multiply, adds, *args, accumulate=True)
        check_reverse(pk.multiply, lambda c, x, y, gradients: (gradients[0] + c * y, gradients[1] + c * x), *args, accumulate=True)
        with pytest.raises(AssertionError, match=r"does not add to .*argument 1 at \[\d\].*overwrites"):
            check_reverse(pk.multiply, overwrites, *args, accumulate=True)


Pair = collections.namedtuple("Pair", ["left", "right"])


@dataclasses.dataclass(frozen=True)
class Box:
    content: object


def test_flatten_takes_any_mix_and_rebuilds_it():
    matrix, counts = array([[1, 2], [3, 4]]), array([2**40 + 1, -1], "int64")
    value = {
        "a": Pair(matrix.T, array([5 + 6j], "complex64")),
        "b": [counts, array([7], "float16"), Box(array([8], "bfloat16"))],
        "c": (9.0, 10 + 11j, 12, True, "text", None, array([])),
    }
    vector, rebuild = flatten(value)
    assert vector.tolist() == [1, 3, 2, 4, 5, 6, 7, 8, 9, 10, 11]
    assert_close(rebuild(vector), value, rtol=0)
    twice = rebuild(2 * vector)
    assert twice["a"].left.tolist() == [[2, 6], [4, 8]]
    assert twice["a"].right.tolist() == [10 + 12j]
    assert twice["b"][0].tolist() == [2**40 + 1, -1]
    assert (twice["b"][1].dtype, twice["b"][2].content.dtype) == (pk.float16, pk.bfloat16)
    assert twice["c"][:6] == (18.0, 20 + 22j, 12, True, "text", None)
    assert matrix.tolist() == [[1, 2], [3, 4]]
    for wrong in vector[1:], vector[None], 1j * vector:
        with pytest.raises(ValueError, match="11"):
            rebuild(wrong)


def test_flatten_counts_shared_elements_once_and_shares_them_again():
    x = array([1, 2, 3, 4])
    vector, rebuild = flatten([x[2:], x, x, x[::-2]])
    assert vector.tolist() == [3, 4, 1, 2]
    tail, whole, again, reverse = rebuild([30, 40, 10, 20])
    assert whole is again
    assert whole.tolist() == [10, 20, 30, 40]
    tail[1] = 7
    assert (whole.tolist(), reverse.tolist(), x.tolist()) == ([10, 20, 30, 7], [7, 20], [1, 2, 3, 4])


def test_assert_close_names_the_first_and_the_worst_difference():
    expected = array([[1, 2], [math.nan, math.inf]])
    assert_close({"x": array([[1.000001, 2], [math.nan, math.inf]])}, {"x": expected})
    assert_close(array([0.1, 2]), [0.1, 2])
    with pytest.raises(AssertionError, match=r"(?s)\['x'\] differs in 2 of 4.*first at \[0, 1\].*worst at \[1, 1\]"):
        assert_close({"x": array([[1, 2.1], [math.nan, -math.inf]])}, {"x": expected})
    for actual, wanted in (2**60 + 1, 2**60), (None, 1.0), (1.0, None), ("a", "b"), ([1], [1, 2]), (1e-20, 2e-20):
        with pytest.raises(AssertionError):
            assert_close(actual, wanted)
    assert_close(1.05, 1.0, rtol=0.1)
    assert_close(0.05, 0.0, atol=0.1)


def test_compare_between_devices():
    def f(x, y):
        y += x
        return {"twice": x + x}

    def differs(x):
        calls.append(x.device)
        x[1] = len(calls)

    def fails_later(x):
        calls.append(x.device)
        return {}["absent"] if len(calls) > 1 else x

    calls = []
    x = array([1, 2, 3])
    others = tuple(device for device in pk.devices() if device.backend != "cpu")
    if others:
        assert compare(f, x, x) == others
    else:
        with pytest.warns(InconclusiveWarning, match="no other backend"):
            assert compare(f, x, x) == ()
    assert compare(f, x, np.ones(3, "f"), devices=pk.Device()) == (pk.Device(),)
    with pytest.raises(AssertionError, match=r"(?s)differs from cpu:0.*argument 0.*at \[1\]: expected 1, got 2"):
        compare(differs, x, devices=[pk.Device()])
    assert calls == [pk.Device("cpu"), pk.Device()]
    assert x.tolist() == [1, 2, 3]
    calls.clear()
    with pytest.raises(KeyError, match=f"This happened on {pk.Device()}"):
        compare(fails_later, x, devices=pk.Device())
    with pytest.raises(ValueError, match="empty"):
        compare(f, x, x, devices=[])


def test_the_examples_of_the_manual_run():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/testing.md").read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*no other backend")
        exec("\n".join(blocks), {})  # noqa: S102
