"""polykern.fft against NumPy."""

import inspect

import array_api_strict as standard
import numpy as np
import pytest
from support import IS_FULL, assert_same, sample

import polykern as pk

# Elsewhere each length and layout costs a compile, and the conformance suite has a sample of those.
on_the_cpu = pytest.mark.skipif(pk.Device().backend != "cpu" and not IS_FULL, reason="for the long run")


def compare(name, host, **options):
    expected = getattr(np.fft, name)(host, **options)
    tolerance = 1e-5 if expected.real.dtype == np.float32 else 1e-13
    assert_same(getattr(pk.fft, name)(pk.asarray(host), **options), expected, tolerance)


def test_each_function_takes_what_the_standard_says():
    for name in standard.fft.__all__:
        ours = inspect.signature(getattr(pk.fft, name)).parameters
        for place, wanted in enumerate(inspect.signature(getattr(standard.fft, name)).parameters.values()):
            # The standard leaves the name of such a parameter open, and we take NumPy's.
            by_place = wanted.kind is wanted.POSITIONAL_ONLY
            key = list(inspect.signature(getattr(np.fft, name)).parameters)[place] if by_place else wanted.name
            assert ours[key].default == wanted.default, name
            assert not by_place or list(ours).index(key) == place, name
    assert pk.zeros(1).__array_namespace__().fft is pk.fft


def test_a_signal_comes_back_from_its_spectrum():
    host = sample("float32", (3, 10))
    spectrum = pk.fft.rfft(pk.asarray(host))
    assert_same(spectrum, np.fft.rfft(host), 1e-5)
    assert_same(pk.fft.irfft(spectrum), host, 1e-5)


@on_the_cpu
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
def test_one_axis(name):
    host = sample("float64" if name in ("rfft", "ihfft") else "complex128", (5, 6))
    compare(name, host)
    for n, axis, norm in [(3, 0, "ortho"), (14, 1, "forward"), (1, -1, None), (9, -2, "backward")]:
        compare(name, host, n=n, axis=axis, norm=norm)


@on_the_cpu
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft"])
def test_several_axes(name):
    host = sample("float64" if name == "rfft" else "complex128", (4, 5, 6))
    compare(name + "2", host)
    compare(name + "n", host, norm="ortho")
    compare(name + "n", host, s=(8, 3), axes=(2, 0), norm="forward")
    compare(name + "n", host, s=(-1, 9, -1), axes=(0, 1, 2))
    assert_same(getattr(pk.fft, name + "n")(host, s=(2, 4)), getattr(np.fft, name + "2")(host, s=(2, 4)), 1e-13)


@on_the_cpu
def test_types_and_empty_arrays():
    for dtype in ("bool", "int16", "float32"):
        compare("fft", sample(dtype, (6,)))
    compare("irfft", sample("float64", (6,)))
    compare("fft", np.zeros((0, 4), "complex64"))
    compare("fft", np.zeros((2, 0), "complex64"), n=3)
    assert pk.fft.rfft(pk.ones(4, dtype=pk.float16)).dtype is pk.complex64


@on_the_cpu
def test_an_output_may_overlap_the_input_or_have_another_precision():
    host = sample("complex128", (9, 8))
    x = pk.asarray(host)
    assert pk.fft.fft2(x[1:], out=x[:-1]).shape == (8, 8)
    assert_same(x[:-1], np.fft.fft2(host[1:]), 1e-13)
    narrow = pk.empty(8, dtype=pk.complex64)
    assert pk.fft.ifft(x[-1], out=narrow) is narrow
    assert_same(narrow, np.fft.ifft(host[-1]).astype("complex64"), 1e-6)


@on_the_cpu
def test_a_batch_with_many_strided_axes():
    host = sample("complex64", (3,) * 8 + (4,))
    window = (slice(2),) * 8
    assert_same(pk.fft.fft(pk.asarray(host)[window]), np.fft.fft(host[window]), 1e-5)


@on_the_cpu
def test_a_line_never_affects_its_neighbours():
    host = sample("float32", (5, 14))
    host[2, 3], host[3] = np.nan, 1e30
    assert_same(pk.fft.rfft(pk.asarray(host))[[0, 1, 4]], np.fft.rfft(host[[0, 1, 4]]), 1e-5)


@on_the_cpu
def test_more_lengths_than_a_queue_keeps_tables_for():
    if pk.Device().backend != "cpu":
        pytest.skip("each length would need a kernel")
    for length in [*range(1, 330), 5, 67]:
        compare("rfft", sample("float64", (length,)) / length)


@on_the_cpu
@pytest.mark.parametrize("length", [100003, 3**11, 2**21 + 2**19, *([2**24, 2 * 1000003] if IS_FULL else [])])
def test_long_transforms_stay_accurate(length):
    host = sample("float32", (length,)) - np.float32(0.5)
    expected = np.fft.rfft(host.astype("float64"))
    spectrum = pk.fft.rfft(pk.asarray(host))
    for ours, theirs in [(spectrum, expected), (pk.fft.irfft(spectrum, n=length), host)]:
        assert np.linalg.norm(np.asarray(ours) - theirs) < 5 * np.finfo("float32").eps * np.linalg.norm(theirs)


@on_the_cpu
def test_frequencies_and_shifts():
    for n in (1, 6, 7):
        assert_same(pk.fft.fftfreq(n, d=0.3), np.fft.fftfreq(n, d=0.3))
        assert_same(pk.fft.rfftfreq(n, dtype=pk.float32), np.fft.rfftfreq(n).astype("float32"))
    for axes in (None, 0, (-1,), (1, 0)):
        compare("fftshift", sample("int32", (4, 5)), axes=axes)
        compare("ifftshift", sample("int32", (4, 5)), axes=axes)


def test_bad_arguments_are_named():
    x = pk.zeros((2, 1), dtype=pk.complex64)
    for call, error, words in [
        (lambda: pk.fft.fft(x, n=-1), ValueError, "`n` is -1"),
        (lambda: pk.fft.fft(x, norm="unit"), ValueError, "`norm` is 'unit'"),
        (lambda: pk.fft.fft(x, axis=2), IndexError, "axis 2"),
        (lambda: pk.fft.fftn(x, s=(2,), axes=(0, 1)), ValueError, "1 lengths, for 2 axes"),
        (lambda: pk.fft.irfft(x), ValueError, "length 0"),
        (lambda: pk.fft.rfft(x), TypeError, "takes real numbers"),
        (lambda: pk.fft.fftfreq(0), ValueError, "length 0"),
    ]:
        with pytest.raises(error, match=words):
            call()
