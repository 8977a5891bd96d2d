"""Joining, splitting, padding and turning arrays."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array, asarray
from polykern._numpy import statistics
from polykern._numpy.aliases import missing
from polykern._numpy.arguments import (
    Axes,
    along,
    arrays,
    axes_of,
    axis_of,
    has_axes,
    lined_up,
    operands,
    option,
    shape_of,
)
from polykern._numpy.creation import range_of
from polykern._numpy.forms import joined

__all__ = [
    "append", "apply_along_axis", "array_split", "atleast_1d", "atleast_2d", "atleast_3d", "block", "c_",
    "column_stack", "delete", "dsplit", "dstack", "fliplr", "flipud", "hsplit", "hstack", "insert", "lib", "pad", "r_",
    "resize", "rot90", "split", "vsplit", "vstack",
]  # fmt: skip

# By the rank that is wanted, the key that gives it to an array of each lower rank.
_NEW_AXES: dict[int, tuple[Any, ...]] = {
    1: (None,),
    2: ((None, None), None),
    3: ((None, None, None), (None, ..., None), (..., None)),
}


def _at_least(rank: int, values: Iterable[Any]) -> list[Array]:
    return [x if x.ndim >= rank else x[_NEW_AXES[rank][x.ndim]] for x in arrays(*values)]


def _one_or_all(made: list[Array]) -> Any:
    return made[0] if len(made) == 1 else tuple(made)


def atleast_1d(*arys: Any) -> Any:
    """Give each array at least one axis."""
    return _one_or_all(_at_least(1, arys))


def atleast_2d(*arys: Any) -> Any:
    """Give each array at least two axes. A vector becomes a row."""
    return _one_or_all(_at_least(2, arys))


def atleast_3d(*arys: Any) -> Any:
    """Give each array at least three axes."""
    return _one_or_all(_at_least(3, arys))


def _joined(parts: list[Array], axis: int, dtype: Any = None, casting: str = "same_kind") -> Array:
    return xp.concat(parts, axis) if dtype is None else joined(xp.concat, parts, axis, dtype=dtype, casting=casting)


def hstack(tup: Iterable[Any], *, dtype: Any = None, casting: str = "same_kind") -> Array:
    """Join along the second axis, or vectors end to end."""
    parts = _at_least(1, tup)
    return _joined(parts, 0 if parts and parts[0].ndim == 1 else 1, dtype, casting)


def vstack(tup: Iterable[Any], *, dtype: Any = None, casting: str = "same_kind") -> Array:
    """Join along the first axis, with vectors as rows."""
    return _joined(_at_least(2, tup), 0, dtype, casting)


def dstack(tup: Iterable[Any]) -> Array:
    """Join along the third axis."""
    return _joined(_at_least(3, tup), 2)


def column_stack(tup: Iterable[Any]) -> Array:
    """Join along the second axis, with vectors as columns."""
    return _joined([x.reshape(x.size, 1) if x.ndim < 2 else x for x in arrays(*tup)], 1)


def block(arrays: Any) -> Array:
    """Join nested lists of arrays, the innermost along the last axis."""

    def join(item: Any) -> tuple[Array, int]:
        if not isinstance(item, list):
            return as_array(item), 0
        parts = [join(each) for each in item]
        if len({depth for _, depth in parts}) != 1:
            raise ValueError("block needs lists that are not empty, and nested equally deep")
        depth = parts[0][1] + 1
        rank = max(depth, *(x.ndim for x, _ in parts))
        return xp.concat([x[(*(None,) * (rank - x.ndim), ...)] for x, _ in parts], -depth), depth

    return join(arrays)[0]


class Joiner:
    """Joins what it is indexed with, where a slice stands for a range, as in r_[0:3, x, 7]."""

    def __init__(self, join: Callable[[list[Any]], Array]) -> None:
        self._join = join

    def __getitem__(self, key: Any) -> Array:
        items = key if isinstance(key, tuple) else (key,)
        if any(isinstance(item, str) for item in items):
            raise TypeError("r_ and c_ take no directions in a str; use concatenate")
        parts = operands(*(range_of(item) if isinstance(item, slice) else item for item in items))
        dtype = xp.result_type(*parts)
        return self._join([x.astype(dtype, copy=False) for x in arrays(*parts)])


r_, c_ = Joiner(lambda parts: xp.concat(_at_least(1, parts))), Joiner(column_stack)


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Split into views, at some indices or into so many nearly equal parts."""
    x = as_array(ary)
    axis = axis_of(axis, x.ndim)
    if not has_axes(indices_or_sections):
        count = operator.index(indices_or_sections)
        if count <= 0:
            raise ValueError(f"an array can't be split into {count} parts; pass 1 or more")
        share, extra = divmod(x.shape[axis], count)
        cuts = [part * share + min(part, extra) for part in range(1, count)]
    else:
        cuts = indices_or_sections.tolist() if isinstance(indices_or_sections, Array) else indices_or_sections
    return [x[along(axis, slice(*ends))] for ends in itertools.pairwise([0, *cuts, None])]


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Array]:
    """Split into views, at some indices or into so many equal parts."""
    parts = array_split(ary, indices_or_sections, axis)
    if not has_axes(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise ValueError(f"axis {axis} can't be split into {len(parts)} equal parts; use array_split")
    return parts


def hsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    """Split along the second axis, or a vector's only one."""
    x = as_array(ary)
    return split(x, indices_or_sections, min(x.ndim - 1, 1))


def vsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    """Split along the first axis."""
    return split(ary, indices_or_sections, 0)


def dsplit(ary: Any, indices_or_sections: Any) -> list[Array]:
    """Split along the third axis."""
    return split(ary, indices_or_sections, 2)


def append(arr: Any, values: Any, axis: int | None = None) -> Array:
    """Join two arrays, which without an axis are flattened."""
    return xp.concat((arr, values), axis)


def delete(arr: Any, obj: Any, axis: int | None = None) -> Array:
    """Leave out what an index picks along an axis."""
    x, axis = lined_up(as_array(arr), axis)
    stays = xp.ones(x.shape[axis], "bool", device=x.device)
    stays[list(obj) if isinstance(obj, tuple) else obj] = False
    return x[along(axis, stays)]


def insert(arr: Any, obj: Any, values: Any, axis: int | None = None) -> Array:
    """Put values before some indices of an axis."""
    x, axis = lined_up(as_array(arr), axis)
    length = x.shape[axis]
    places = xp.arange(*obj.indices(length), device=x.device) if isinstance(obj, slice) else as_array(obj, x)
    if places.dtype.kind == "b" and places.ndim == 1:
        (places,) = places.nonzero()
    if places.ndim > 1 or (places.size and not ((places >= -length) & (places <= length)).all()):
        raise IndexError(f"insert needs an index, or a vector of them, from {-length} to {length}")
    added = asarray(values, x.dtype, device=x.device)
    added = added[(*(None,) * (x.ndim - added.ndim), ...)]
    if places.ndim == 0:
        added = xp.moveaxis(added, 0, axis)
    if places.size == 1:
        places = xp.broadcast_to(places.reshape(1), added.shape[axis])
    places = xp.where(places < 0, places + length, places).astype("int64")
    places += places.argsort().argsort()
    result = xp.empty((*x.shape[:axis], length + places.size, *x.shape[axis + 1 :]), x.dtype, device=x.device)
    is_old = xp.ones(result.shape[axis], "bool", device=x.device)
    is_old[places] = False
    result.set_distinct(along(axis, places), added)
    result[along(axis, is_old)] = x
    return result


def resize(a: Any, new_shape: Any) -> Array:
    """Fill a shape with the elements, over and over."""
    x, shape = as_array(a).reshape(-1), shape_of(new_shape)
    if x.size == 0 or min(shape, default=1) <= 0:
        return xp.zeros(shape, x.dtype, device=x.device)
    return xp.tile(x, -(-math.prod(shape) // x.size))[: math.prod(shape)].reshape(shape)


def fliplr(m: Any) -> Array:
    """Reverse the second axis."""
    return xp.flip(m, 1)


def flipud(m: Any) -> Array:
    """Reverse the first axis."""
    return xp.flip(m, 0)


def rot90(m: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """Turn by quarters, from the first of two axes towards the second."""
    x = as_array(m)
    first, second = axes_of(axes, x.ndim)
    if first == second:
        raise ValueError("rot90 needs two different axes")
    for _ in range(k % 4):
        x = xp.flip(x, second).swapaxes(first, second)
    return x


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any) -> Array:
    """Call a function with each line along an axis, one after another."""
    lines = xp.moveaxis(as_array(arr), axis, -1)
    axis, others = axis_of(axis, lines.ndim), lines.shape[:-1]
    results = xp.stack([func1d(lines[index], *args, **kwargs) for index in itertools.product(*map(range, others))])
    added = range(results.ndim - 1)
    results = results.reshape(others + results.shape[1:])
    return xp.moveaxis(results, [len(others) + each for each in added], [axis + each for each in added])


def sliding_window_view(x: Any, window_shape: Any, axis: Axes = None) -> Array:
    """Give a read-only view of every window, whose own axes come last."""
    windows: Array = as_array(x)
    lengths, axes = shape_of(window_shape), axes_of(axis, windows.ndim)
    if len(lengths) != len(axes):
        raise ValueError(f"got {len(lengths)} lengths of the window for {len(axes)} axes; pass one for each")
    for each, length in zip(axes, lengths, strict=True):
        windows = xp._windows(windows, each, length)
    return windows


def _module(name: str, **members: Any) -> Any:
    """Make a module that has no file. A wheel keeps its libraries in the folder `lib`."""
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members, __path__=[], __getattr__=functools.partial(missing, name))
    return module


lib = _module(
    "polykern.lib", stride_tricks=_module("polykern.lib.stride_tricks", sliding_window_view=sliding_window_view)
)

# By pk_padding.
_PADDINGS = {"constant": 0, "empty": 0, "edge": 1, "reflect": 2, "symmetric": 3, "wrap": 4}
_STATISTICS: dict[str, Callable[..., Array]] = {
    "maximum": xp.max,
    "minimum": xp.min,
    "mean": xp.mean,
    "median": statistics.median,
}


def _for_each_side(name: str, given: Any, rank: int) -> list[Any]:
    """Broadcast a number, a pair, or a pair for each axis."""

    def spread(value: Any, count: int) -> list[Any]:
        items = list(value) if has_axes(value) else [value]
        if len(items) not in (1, count):
            raise ValueError(f"`{name}` is {given!r}; pass a number, a pair, or a pair for each of {rank} axes")
        return items * count if len(items) == 1 else items

    if isinstance(given, (int, float)):
        return [given] * 2 * rank
    is_nested = has_axes(given) and len(given) > 0 and has_axes(given[0])
    return [side for pair in spread(given if is_nested else [given], rank) for side in spread(pair, 2)]


def _statistic(mode: str, x: Array, axis: int, length: int | None, width: int) -> Array:
    """Give the border before an axis, from its first `length` elements."""
    if length is not None and length < 1:
        raise ValueError(f"`stat_length` is {length}; pass 1 or more")
    border = _STATISTICS[mode](x[along(axis, slice(length))], axis, keepdims=True)
    return (border.round() if x.dtype.kind in "iu" else border).astype(x.dtype, copy=False).repeat(width, axis)


def _ramp(x: Array, axis: int, end: Any, width: int) -> Array:
    """Give the border before an axis, which leads from `end` to its first element."""
    ramp = xp.linspace(end, x[along(axis, slice(1))], width, False, dtype=x.dtype)
    return ramp.swapaxes(0, axis + 1)[0]


def pad(
    array: Any,
    pad_width: Any,
    mode: str = "constant",
    *,
    constant_values: Any = 0,
    end_values: Any = 0,
    stat_length: Any = None,
    reflect_type: str = "even",
) -> Array:
    """Add elements before and after each axis."""
    x = as_array(array)
    option("reflect_type", reflect_type, {"even": None})
    if isinstance(pad_width, dict):
        by_axis = {axis_of(axis, x.ndim): _for_each_side("pad_width", pair, 1) for axis, pair in pad_width.items()}
        pad_width = [by_axis.get(axis, (0, 0)) for axis in range(x.ndim)]
    widths = list(map(operator.index, _for_each_side("pad_width", pad_width, x.ndim)))
    if mode in _PADDINGS:
        constants = _for_each_side("constant_values", constant_values, x.ndim)
        return xp._pad(x, _PADDINGS[mode], widths, constants)
    option("mode", mode, dict.fromkeys((*_PADDINGS, *_STATISTICS, "linear_ramp")))
    border: Callable[..., Array] = functools.partial(_statistic, mode) if mode in _STATISTICS else _ramp
    name, given = ("stat_length", stat_length) if mode in _STATISTICS else ("end_values", end_values)
    sides = zip(_for_each_side(name, given, x.ndim), widths, strict=True)
    for axis in range(x.ndim):
        before, after = border(x, axis, *next(sides)), border(xp.flip(x, axis), axis, *next(sides))
        x = xp.concat([before, x, xp.flip(after, axis)], axis)
    return x
