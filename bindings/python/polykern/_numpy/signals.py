"""Interpolation, convolution, differences and windows."""

from __future__ import annotations

import math
from typing import Any

from polykern import _core
from polykern._core import Array
from polykern._host import as_array
from polykern._numpy.arguments import Axes, along, arrays, axes_of, axis_of, inexact, is_number, operands, option

__all__ = [
    "bartlett", "blackman", "convolve", "correlate", "ediff1d", "gradient", "hamming", "hanning", "interp", "polyval",
    "trapezoid", "unwrap",
]  # fmt: skip

# By pk_overlap.
_OVERLAPS = {"full": 0, "same": 1, "valid": 2}


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: float | None = None) -> Array:
    """Give the heights at `x` of the polyline through the points `xp`, which ascend, and their heights `fp`."""
    points, known, heights = arrays(x, xp, fp)
    if period is not None:
        points, known, heights, left, right = *_periodic(points, known, heights, abs(period)), None, None
    return _core._interpolate(points, known, heights, left, right)


def _periodic(points: Array, known: Array, heights: Array, period: float) -> tuple[Array, Array, Array]:
    if period == 0:
        raise ValueError("`period` is 0; pass another number, or None")
    known = inexact(known) % period
    order = known.argsort()
    known, heights = known[order], heights[order]
    wrapped = _core.concat((known[-1:] - period, known, known[:1] + period))
    return inexact(points) % period, wrapped, _core.concat((heights[-1:], heights, heights[:1]))


def convolve(a: Any, v: Any, mode: str = "full") -> Array:
    """Convolve two vectors."""
    x, y = (each if each.ndim else each[None] for each in arrays(a, v))
    return _core._convolve(x, y, option("mode", mode, _OVERLAPS), False)


def correlate(a: Any, v: Any, mode: str = "valid") -> Array:
    """Correlate two vectors."""
    x, y = arrays(a, v)
    return _core._convolve(x, y, option("mode", mode, _OVERLAPS), True)


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Array:
    """Give the differences of all neighbours in row-major order, with anything that is to go before and after them."""
    steps = _core.diff(as_array(ary).reshape(-1))
    parts = [each for each in (to_begin, steps, to_end) if each is not None]
    return _core.concat(parts, None).astype(steps.dtype, copy=False)


def _slopes(f: Array, spacing: Any, edge_order: int, slopes: Array) -> None:
    """Differentiate along the last axis, by the parabola through each point and its neighbours."""
    length = f.shape[-1]
    if length <= edge_order:
        raise ValueError(f"a gradient of edge order {edge_order} needs {edge_order + 1} elements, not {length}")
    is_even = is_number(spacing) or spacing.ndim == 0
    if not is_even and spacing.shape != (length,):
        raise ValueError(f"the coordinates have the shape {spacing.shape}; pass a number, or a vector of {length}")
    gaps = spacing if is_even else _core.diff(inexact(spacing))

    def gap(start: int, stop: int | None) -> Any:
        return gaps if is_even else gaps[start:stop]

    def secant(start: int, stop: int | None) -> Any:
        return (f[..., 1:][..., start:stop] - f[..., :-1][..., start:stop]) / gap(start, stop)

    central = (f[..., 2:] - f[..., :-2]) / (2 * gap(1, None))
    if not is_even:
        weighted = (secant(0, -1) * gaps[1:] + secant(1, None) * gaps[:-1]) / (gaps[1:] + gaps[:-1])
        # With even coordinates a point has no part in its own slope, which shows if it is not finite.
        central = _core.where((gaps == gaps[:1]).all(), central, weighted)
    slopes[..., 1:-1] = central
    for end, inner in (((0, 1), (1, 2)), ((-1, None), (-2, -1))):
        slope = secant(*end)
        if edge_order == 2:
            slope = slope + (slope - secant(*inner)) * (gap(*end) / (gap(*end) + gap(*inner)))
        slopes[..., slice(*end)] = slope


def gradient(f: Any, *varargs: Any, axis: Axes = None, edge_order: int = 1) -> Any:
    """Give the derivative along each axis. A spacing is a number, or the coordinates along its axis."""
    x, *spacings = operands(as_array(f), *varargs)
    x = inexact(x)
    axes = axes_of(axis, x.ndim)
    if len(spacings) <= 1 and not getattr(spacings and spacings[0], "ndim", 0):
        spacings = (spacings or [1.0]) * len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient got {len(spacings)} spacings for {len(axes)} axes; pass none, one, or one for each")
    if edge_order not in (1, 2):
        raise ValueError(f"`edge_order` is {edge_order}; pass 1 or 2")
    results = tuple(_core.empty_like(x) for _ in axes)
    for each, spacing, result in zip(axes, spacings, results, strict=True):
        _slopes(x.swapaxes(each, -1), spacing, edge_order, result.swapaxes(each, -1))
    return results[0] if len(results) == 1 else results


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Array:
    """Integrate along an axis by the trapezoidal rule."""
    heights = as_array(y, x if isinstance(x, Array) else None)
    place = axis_of(axis, heights.ndim)
    if x is not None:
        points = as_array(x, heights)
        dx = _core.diff(points, axis=0 if points.ndim == 1 else axis)
        dx = dx[(..., *(None,) * (heights.ndim - 1 - place))] if points.ndim == 1 else dx
    pairs = heights[along(place, slice(1, None))] + heights[along(place, slice(-1))]
    return _core.sum(pairs * dx / 2.0, axis)


def unwrap(p: Any, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi) -> Array:
    """Remove the jumps of whole periods along an axis."""
    x = as_array(p)
    result = x.astype(_core.result_type(x, period))
    steps = _core.diff(result.swapaxes(axis, -1))
    half = period / 2 if result.dtype.kind == "f" else period // 2
    wrapped = (steps + half) % period - half
    if 2 * half == period:
        wrapped = _core.where((wrapped == -half) & (steps > 0), half, wrapped)
    jumps = _core.where(abs(steps) < (period / 2 if discont is None else discont), 0, wrapped - steps)
    result.swapaxes(axis, -1)[..., 1:] += jumps.cumsum(-1, result.dtype)
    return result


def polyval(p: Any, x: Any) -> Array:
    """Evaluate the polynomial with these coefficients, the highest first."""
    coefficients, points = arrays(p, x)
    result = _core.zeros_like(points)
    for index in range(len(coefficients)):
        result = result * points + coefficients[index, ...]
    return result


def _cosines(length: int, *weights: float) -> Array:
    if length <= 1:
        return _core.ones(max(length, 0))
    turn = _core.arange(1 - length, length, 2) * (math.pi / (length - 1))
    terms = [weight * _core.cos(order * turn) for order, weight in enumerate(weights)]
    return sum(terms[1:], terms[0])


def hanning(M: int) -> Array:
    """Make a Hann window."""
    return _cosines(M, 0.5, 0.5)


def hamming(M: int) -> Array:
    """Make a Hamming window."""
    return _cosines(M, 0.54, 0.46)


def blackman(M: int) -> Array:
    """Make a Blackman window."""
    return _cosines(M, 0.42, 0.5, 0.08)


def bartlett(M: int) -> Array:
    """Make a triangular window."""
    return _cosines(M) if M <= 1 else 1 - abs(_core.arange(1 - M, M, 2)) / (M - 1)
