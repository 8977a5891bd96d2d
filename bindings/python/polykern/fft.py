"""Discrete Fourier transforms: the array API standard's `fft` extension, with NumPy's additions.

`n`, or `s` for several axes, is the signal's length, to which the input is cut or padded with zeros. `norm` says what is
divided by the length: the inverse transforms for "backward", the forward ones for "forward", and both by its square root
for "ortho". Results have the input's precision. `out` may be the input.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from polykern import _core
from polykern._core import Array, Device, DType
from polykern._host import as_array
from polykern._numpy.aliases import missing

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_Norm = Literal["backward", "ortho", "forward"] | None
_Integers = Sequence[int] | None

# The values of pk_fft_transform and pk_fft_norm.
_FORWARD, _INVERSE, _FORWARD_FROM_REAL, _INVERSE_TO_REAL, _FORWARD_TO_REAL, _INVERSE_FROM_REAL = range(6)
_NORMS = {None: 0, "backward": 0, "ortho": 1, "forward": 2}


def _transform(
    kind: int, x: Array, lengths: int | _Integers, axes: int | _Integers, norm: _Norm, out: Array | None
) -> Array:
    if norm not in _NORMS:
        raise ValueError(f'`norm` is {norm!r}; pass "backward", "ortho" or "forward"')
    return _core._fft(kind, x if type(x) is Array else as_array(x, out), lengths, axes, _NORMS[norm], out)


def _along_one(kind: int, x: Array, n: int | None, axis: int, norm: _Norm, out: Array | None) -> Array:
    if n is not None and operator.index(n) < 1:
        raise ValueError(f"`n` is {n}; a transform needs a length of at least 1")
    return _transform(kind, x, n, operator.index(axis), norm, out)


def _along_several(kind: int, x: Array, s: _Integers, axes: _Integers, norm: _Norm, out: Array | None) -> Array:
    return _transform(kind, x, s, range(-len(s), 0) if axes is None and s is not None else axes, norm, out)


def fft(a: Array, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Array | None = None) -> Array:
    """Transform along one axis."""
    return _along_one(_FORWARD, a, n, axis, norm, out)


def ifft(
    a: Array, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `fft`."""
    return _along_one(_INVERSE, a, n, axis, norm, out)


def rfft(
    a: Array, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Transform real numbers, and give the `n // 2 + 1` frequencies that are not negative."""
    return _along_one(_FORWARD_FROM_REAL, a, n, axis, norm, out)


def irfft(
    a: Array, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `rfft`. The result's length `n` is even unless you pass it."""
    return _along_one(_INVERSE_TO_REAL, a, n, axis, norm, out)


def hfft(
    a: Array, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Transform a Hermitian signal of length `n`, given its first half. The result is real."""
    return _along_one(_FORWARD_TO_REAL, a, n, axis, norm, out)


def ihfft(
    a: Array, n: int | None = None, axis: int = -1, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `hfft`."""
    return _along_one(_INVERSE_FROM_REAL, a, n, axis, norm, out)


def fftn(
    a: Array, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Transform along several axes, by default all."""
    return _along_several(_FORWARD, a, s, axes, norm, out)


def ifftn(
    a: Array, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `fftn`."""
    return _along_several(_INVERSE, a, s, axes, norm, out)


def rfftn(
    a: Array, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Do `rfft` along the last of the axes, and `fft` along the others."""
    return _along_several(_FORWARD_FROM_REAL, a, s, axes, norm, out)


def irfftn(
    a: Array, s: _Integers = None, axes: _Integers = None, norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `rfftn`."""
    return _along_several(_INVERSE_TO_REAL, a, s, axes, norm, out)


def fft2(
    a: Array, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Transform along several axes, by default the last two."""
    return _along_several(_FORWARD, a, s, axes, norm, out)


def ifft2(
    a: Array, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `fft2`."""
    return _along_several(_INVERSE, a, s, axes, norm, out)


def rfft2(
    a: Array, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Do `rfft` along the last of the axes, and `fft` along the others."""
    return _along_several(_FORWARD_FROM_REAL, a, s, axes, norm, out)


def irfft2(
    a: Array, s: _Integers = None, axes: _Integers = (-2, -1), norm: _Norm = "backward", out: Array | None = None
) -> Array:
    """Invert `rfft2`."""
    return _along_several(_INVERSE_TO_REAL, a, s, axes, norm, out)


def fftfreq(
    n: int, d: float = 1.0, *, dtype: DType | str | type | None = None, device: Device | str | None = None
) -> Array:
    """Give the frequencies of `fft`'s results, for `n` samples that lie `d` apart."""
    return _core._fft_frequencies(operator.index(n), float(d), from_real=False, dtype=dtype, device=device)


def rfftfreq(
    n: int, d: float = 1.0, *, dtype: DType | str | type | None = None, device: Device | str | None = None
) -> Array:
    """Give the frequencies of `rfft`'s results, for `n` samples that lie `d` apart."""
    return _core._fft_frequencies(operator.index(n), float(d), from_real=True, dtype=dtype, device=device)


def fftshift(x: Array, axes: int | _Integers = None) -> Array:
    """Move frequency 0 to the middle of the axes, by default all."""
    return _core._fft_shift(as_array(x), axes, inverse=False)


def ifftshift(x: Array, axes: int | _Integers = None) -> Array:
    """Undo `fftshift`."""
    return _core._fft_shift(as_array(x), axes, inverse=True)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        return missing(__name__, name)
