"""Counting elements by bins."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array
from polykern._numpy.arguments import arrays, default_float, has_axes, option
from polykern._numpy.statistics import percentile

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Array:
    """Count each number from 0 on, or add up its weights."""
    numbers, *weighted = arrays(x, *([] if weights is None else [weights]))
    return xp._bincount(numbers, weighted[0] if weighted else None, operator.index(minlength))


def _is_count(bins: Any) -> bool:
    if isinstance(bins, str):
        raise TypeError(f"`bins` is {bins!r}, which needs one axis; pass a count of bins, or their edges")
    return not has_axes(bins)


def _by_quartiles(x: Array, _: float) -> float:
    low, high = percentile(x, (25, 75)).tolist()
    return float(2 * (high - low) * x.size ** (-1 / 3))


def _by_several(x: Array, spread: float) -> float:
    return min(max(_by_quartiles(x, spread), _WIDTHS["sqrt"](x, spread) / 2), _WIDTHS["sturges"](x, spread))


# The rules for a bin's width, from the elements and the distance between their extremes.
_WIDTHS: dict[str, Callable[[Array, float], float]] = {
    "auto": _by_several,
    "fd": _by_quartiles,
    "rice": lambda x, spread: spread / (2 * x.size ** (1 / 3)),
    "scott": lambda x, _: (24 * math.sqrt(math.pi) / x.size) ** (1 / 3) * x.std().item(),
    "sqrt": lambda x, spread: spread / math.sqrt(x.size),
    "sturges": lambda x, spread: spread / (math.log2(x.size) + 1),
}


def _estimated(x: Array, rule: str, range_: Any, weights: Any) -> int:
    """Choose the count of bins."""
    width_of = option("bins", rule, _WIDTHS)
    if weights is not None:
        raise TypeError(f"the rule {rule!r} takes no weights; pass a count of bins, or their edges")
    first, last = histogram_bin_edges(x, 1, range_).tolist()
    inside = x if range_ is None else x[(x >= first) & (x <= last)]
    width = width_of(inside, inside.max().item() - inside.min().item()) if inside.size else 0
    return math.ceil((last - first) / (width if x.dtype.kind == "f" else max(width, 1))) if width else 1


def _bounds(range_: Any) -> Any:
    if range_ is not None and len(range_) != 2:
        raise ValueError(f"`range` is {range_!r}; pass the first and the last edge")
    return None if range_ is None else [float(each) for each in range_]


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, Array]:
    """Give how many elements, or how much weight, each bin holds, and the edges of the bins."""
    x = as_array(a, weights if isinstance(weights, Array) else None)
    weights = None if weights is None else as_array(weights, x)
    bins = _estimated(x, bins, range, weights) if isinstance(bins, str) else bins
    if _is_count(bins):
        totals, edges = xp._histogram(x, weights, operator.index(bins), _bounds(range), True)
    else:
        edges = as_array(bins, x)
        totals = xp._histogram_between(x, weights, edges)
    return totals / xp.diff(edges).astype(default_float(x)) / totals.sum() if density else totals, edges


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Array:
    """Give the edges that `histogram` would use."""
    x = as_array(a)
    bins = _estimated(x, bins, range, weights) if isinstance(bins, str) else bins
    if _is_count(bins):
        return xp._histogram(x, None, operator.index(bins), _bounds(range), False)[0]
    edges = as_array(bins, x)
    if edges.ndim != 1 or (edges[1:] < edges[:-1]).any():
        raise ValueError("the edges of the bins do not ascend; pass a sorted vector")
    return edges


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, list[Array]]:
    """Count points, which are the rows of a matrix or are given as one vector for each axis."""
    if isinstance(sample, Sequence) and len(sample) and not _is_count(sample[0]):
        columns = arrays(*sample)
        columns = [x.astype(xp.result_type(*columns), copy=False) for x in columns]
    else:
        points = as_array(sample)
        columns = [points] if points.ndim == 1 else list(points.T)
    bins = [bins] * len(columns) if _is_count(bins) else bins
    ranges = [None] * len(columns) if range is None else range
    if not len(bins) == len(ranges) == len(columns):
        raise ValueError(f"`bins` and `range` need one item for each of {len(columns)} axes")
    # Unlike in `histogram`, the edges of a given range don't have the points' precision.
    edges = [
        histogram_bin_edges(x if ends is None else x[:0].astype(default_float(x)), own, ends)
        for x, own, ends in zip(columns, bins, ranges, strict=True)
    ]
    # Each axis has one more bin at either end, for the points outside.
    shape = [len(each) + 1 for each in edges]
    places: Any = 0
    for x, own, length in zip(columns, edges, shape, strict=True):
        places = places * length + xp.searchsorted(own, x, "right") - (x == own[-1])
    totals = bincount(places, weights, math.prod(shape)).reshape(shape)[(slice(1, -1),) * len(shape)]
    totals = totals.astype(default_float(totals))
    if density:
        totals /= totals.sum()
        for axis, own in enumerate(edges):
            xp.moveaxis(totals, axis, -1)[...] /= xp.diff(own)
    return totals, edges


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, Array, Array]:
    """Count points in a plane."""
    is_shared = not _is_count(bins) and len(bins) != 2
    totals, (x_edges, y_edges) = histogramdd(arrays(x, y), [bins, bins] if is_shared else bins, range, density, weights)
    return totals, x_edges, y_edges


def digitize(x: Any, bins: Any, right: bool = False) -> Array:
    """Give the bin of each element, among edges that ascend or descend. It waits for the check of their order."""
    values, edges = arrays(x, bins)
    side = "left" if right else "right"
    is_ascending = (edges[1:] >= edges[:-1]).all()
    places = xp.searchsorted(edges, values, side)
    if is_ascending:
        return places
    if not (edges[1:] <= edges[:-1]).all():
        raise ValueError("the edges of the bins neither ascend nor descend; sort them")
    return len(edges) - xp.searchsorted(edges[::-1], values, side)
