"""Distinct elements, operations on sets of them, and sorting by several keys."""

from __future__ import annotations

import cmath
import math
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array
from polykern._numpy.arguments import arrays, axis_of

__all__ = ["intersect1d", "lexsort", "setdiff1d", "setxor1d", "union1d", "unique"]


def lexsort(keys: Any, axis: int = -1) -> Array:
    """Give the order of a stable sort by several keys, of which the last counts most."""
    columns = arrays(*keys)
    if len({x.shape for x in columns}) != 1:
        raise ValueError("lexsort needs one or more keys of one shape")
    order = columns[0].argsort(axis)
    for key in columns[1:]:
        order = xp.take_along_axis(order, xp.take_along_axis(key, order, axis).argsort(axis), axis)
    return order


def _unique_slices(x: Array, axis: int) -> list[Array]:
    rows = xp.moveaxis(x, axis, 0)
    rows = rows.reshape(len(rows), math.prod(rows.shape[1:]))
    order = lexsort(rows.T[::-1]) if rows.shape[1] else xp.arange(len(rows), device=x.device)
    ordered = rows[order]
    starts = xp.ones(len(rows), "bool", device=x.device)
    starts[1:] = (ordered[1:] != ordered[:-1]).any(1)
    inverse = xp.empty_like(order)
    inverse.set_distinct(order, starts.cumsum() - 1)
    (places,) = starts.nonzero()
    return [x.take(order[places], axis), order[places], inverse, xp.diff(places, append=len(rows))]


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """Give the distinct elements or slices in order, and if asked their first positions, places and counts."""
    x = as_array(ar)
    asked = (True, bool(return_index), bool(return_inverse), bool(return_counts))
    axis = None if axis is None else axis_of(axis, x.ndim)
    if axis is not None and x.ndim != 1:
        parts = [part for part, is_asked in zip(_unique_slices(x, axis), asked, strict=True) if is_asked]
        return parts[0] if len(parts) == 1 else tuple(parts)
    parts = list(xp._unique(x, *asked[1:]))
    values = parts[0]
    if equal_nan and x.dtype.kind in "fc" and values.size > 1 and cmath.isnan(values[-2].item()):
        first = values.size - int(xp.count_nonzero(xp.isnan(values)))
        if return_counts:
            parts[-1][first] = parts[-1][first:].sum()
        roles = [role for role in range(4) if asked[role]]
        parts = [
            xp.minimum(part, first) if role == 2 else part[: first + 1] for role, part in zip(roles, parts, strict=True)
        ]
    return parts[0] if len(parts) == 1 else tuple(parts)


def union1d(ar1: Any, ar2: Any) -> Any:
    """Give the distinct elements that are in either array."""
    return unique(xp.concat((ar1, ar2), None))


def intersect1d(ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False) -> Any:
    """Give the distinct elements that are in both arrays, and if asked their first positions in each."""
    x, y = arrays(ar1, ar2)
    x, y = (each.astype(xp.result_type(x, y), copy=False) for each in (x, y))
    if not return_indices:
        values = unique(x)
        return values[xp.isin(values, y)]
    (values, places), (others, other_places) = unique(x, True), unique(y, True)
    is_shared = xp.isin(values, others)
    return values[is_shared], places[is_shared], other_places[xp.isin(others, values)]


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Any:
    """Give the distinct elements that are in the first array alone."""
    x, y = arrays(ar1, ar2)
    values = x.reshape(-1) if assume_unique else unique(x)
    return values[xp.isin(values, y, invert=True)]


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Array:
    """Give the distinct elements that are in just one of the arrays."""
    x, y = arrays(ar1, ar2)
    return xp.sort(xp.concat((setdiff1d(x, y), setdiff1d(y, x))))
