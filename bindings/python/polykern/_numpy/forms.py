"""NumPy's rarer parameters of the extension module's functions.

Each form gets the function or method that was called, and the arguments that did not fit it.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from polykern import _core as xp
from polykern._core import Array, DType
from polykern._host import as_array
from polykern._numpy.arguments import (
    Axes,
    arrays,
    default_float,
    deliver,
    has_axes,
    inexact,
    operands,
    option,
    shape_of,
)
from polykern._standard import can_cast

Native = Callable[..., Any]

SORTS = (None, "quicksort", "mergesort", "heapsort", "stable")


def is_column_major(order: Any) -> bool:
    """Read an `order` argument."""
    return option("order", order or "C", {"C": False, "K": False, "A": False, "F": True})


def _by_columns(x: Array) -> Array:
    return x.T.copy().T


def _in_order(made: Array, order: Any) -> Array:
    return _by_columns(made) if is_column_major(order) else made


def _filled(native: Native, shape: Any, dtype: Any = None, order: Any = "C", *, device: Any = None) -> Any:
    if is_column_major(order):
        return native(shape_of(shape)[::-1], dtype, device=device).T
    return native(shape, dtype, device=device)


def _full(
    native: Native, shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C", *, device: Any = None
) -> Any:
    return _in_order(native(shape, fill_value, dtype, device=device), order)


def _like(
    native: Native,
    x: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Any:
    x = as_array(x)
    model = x if shape is None else xp.broadcast_to(xp.empty((), x.dtype, device=x.device), shape)
    return _in_order(native(model, dtype=dtype, device=device), order)


def _full_like(
    native: Native,
    x: Any,
    fill_value: Any,
    dtype: Any = None,
    order: Any = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Any:
    return _like(functools.partial(native, fill_value=fill_value), x, dtype, order, subok, shape, device=device)


def _eye(
    native: Native,
    n_rows: int,
    n_cols: Any = None,
    k: int = 0,
    dtype: Any = None,
    order: Any = "C",
    *,
    device: Any = None,
) -> Any:
    return _in_order(native(n_rows, n_cols, k, dtype, device=device), order)


def _arange(native: Native, *, stop: Any, step: Any = 1, dtype: Any = None, device: Any = None) -> Any:
    return native(0, stop, step, dtype, device=device)


def _linspace(
    _: Native,
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Any = None,
) -> Any:
    steps = operator.index(num) - 1 if endpoint else num
    if has_axes(start) or has_axes(stop):
        samples, width = _lines_between(start, stop, num, steps)
        if dtype is not None or device is not None:
            # As in NumPy, integers are rounded down.
            rounded = xp.floor(samples) if dtype is not None and DType(dtype).kind in "iu" else samples
            samples = rounded.astype(dtype or samples.dtype, copy=False, device=device)
    else:
        samples, width = xp.linspace(start, stop, num, bool(endpoint), dtype=dtype, device=device), stop - start
    samples = xp.moveaxis(samples, 0, axis)
    return (samples, width / steps if steps > 0 else math.nan) if retstep else samples


def _lines_between(start: Any, stop: Any, count: int, steps: int) -> tuple[Array, Array]:
    """Give evenly spaced samples along a new first axis, and the distances between the ends."""
    if count < 0:
        raise ValueError(f"`num` is {count}; pass 0 or more")
    dtype = xp.result_type(*operands(start, stop))
    first, last = (x.astype(dtype if dtype.kind in "fc" else default_float(x), copy=False) for x in arrays(start, stop))
    width = last - first
    places = xp.arange(count, dtype=width.dtype._real, device=width.device)[(..., *(None,) * width.ndim)]
    step = width / max(steps, 1)
    # NumPy rounds in another order once any step is 0, which shows where the samples become integers.
    samples = xp.where(xp.any(step == 0), places / max(steps, 1) * width, places * step) + first
    if 0 < steps < count:
        samples[steps] = last
    return samples, width


def _meshgrid(_: Native, *vectors: Any, indexing: str = "xy", sparse: bool = False, copy: bool = True) -> Any:
    if not sparse:
        return xp.meshgrid(*vectors, indexing=indexing)
    places = list(range(len(vectors)))
    if option("indexing", indexing, {"xy": True, "ij": False}):
        places[:2] = places[1::-1]
    shapes = ([-1 if axis == place else 1 for axis in range(len(places))] for place in places)
    return tuple(x.reshape(shape, copy=copy or None) for x, shape in zip(arrays(*vectors), shapes, strict=True))


def _copy(_: Native, x: Array, order: str) -> Array:
    return _by_columns(x) if is_column_major(order) else x.copy()


def _flat(native: Native, x: Any, order: str) -> Any:
    return native(as_array(x).T if is_column_major(order) else x)


def _reshape(_: Native, x: Any, *lengths: Any, shape: Any = None, order: str = "C", copy: bool | None = None) -> Array:
    if len(lengths) == 2 and isinstance(lengths[1], str):
        return _reshape(_, x, lengths[0], shape=shape, order=lengths[1], copy=copy)
    if (shape is None) == (not lengths):
        raise TypeError("reshape takes one shape")
    wanted = shape if shape is not None else lengths[0] if len(lengths) == 1 else lengths
    if not is_column_major(order):
        return xp.reshape(x, wanted, copy=copy)
    return xp.reshape(as_array(x).T, wanted[::-1] if isinstance(wanted, (tuple, list)) else wanted, copy=copy).T


def check_cast(source: DType, target: DType, casting: str) -> None:
    """Refuse a conversion that one of NumPy's rules forbids."""
    if not can_cast(source, target, casting):
        raise TypeError(f"the rule {casting!r} does not let {source} become {target}; pass casting='unsafe'")


def _astype(_: Native, x: Array, dtype: Any, order: str = "K", casting: str = "unsafe", *, copy: bool = True) -> Array:
    check_cast(x.dtype, DType(dtype), casting)
    return x.T.astype(dtype).T if is_column_major(order) else x.astype(dtype, copy=copy)


def joined(
    native: Native, arrays: Any, axis: int | None = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Array:
    """Concatenate or stack, into `out` or as another type."""
    whole: Array = native(arrays, axis)
    target = out.dtype if isinstance(out, Array) else DType(dtype or whole.dtype)
    check_cast(whole.dtype, target, casting)
    return deliver(whole.astype(target, copy=False), out)


def _sorted(native: Native, x: Any, axis: int | None, kind: str | None) -> Any:
    option("kind", kind, dict.fromkeys(SORTS))
    return native(x, axis)


def _isin(native: Native, x1: Any, x2: Any, assume_unique: bool, invert: bool = False) -> Any:
    return native(x1, x2, invert=invert)


def _clip(native: Native, x: Any, min: Any = None, max: Any = None, out: Any = None, *, dtype: Any) -> Array:
    clipped: Array = native(x, min, max)
    check_cast(clipped.dtype, DType(dtype or clipped.dtype), "same_kind")
    return deliver(clipped.astype(dtype or clipped.dtype, copy=False), out)


def _take(_: Native, x: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise") -> Array:
    x, indices = arrays(x, indices)
    return deliver(xp.take(x, bounded(indices, x.size if axis is None else x.shape[axis], mode), axis), out)


def bounded(indices: Array, length: int, mode: str) -> Array:
    """Wrap or clip indices, or leave them to be checked."""
    # A narrower type may not hold the length.
    wide = indices.astype("int64", copy=False) if indices.dtype.kind in "biu" or indices.size == 0 else indices
    if option("mode", mode, {"raise": False, "wrap": True, "clip": True}):
        return wide % length if mode == "wrap" else wide.clip(0, length - 1)
    return wide


def _item(_: Native, x: Array, first: Any, /, *others: Any) -> Any:
    key = first if isinstance(first, tuple) and not others else (first, *others)
    return (x.reshape(-1) if len(key) == 1 else x)[key].item()


def _where(_: Native, condition: Any, /) -> Any:
    return xp.nonzero(condition)


def _masked(idle: Any, native: Native, x: Any, *rest: Any, where: Any, **keywords: Any) -> Any:
    """Reduce with the elements that `where` leaves out replaced by one that changes nothing."""
    x, where = arrays(x, where)
    if idle is None and keywords.get("initial") is None:
        raise ValueError(f"{native.__name__} with `where` may have no elements; pass `initial` too")
    filler = xp.full((), keywords["initial"], x.dtype, device=x.device) if idle is None else idle
    return native(xp.where(xp.broadcast_to(where, x.shape), x, filler), *rest, **keywords)


def _mean(
    _: Native, x: Any, axis: Axes = None, dtype: Any = None, out: Any = None, keepdims: bool = False, *, where: Any
) -> Array:
    x, where = arrays(x, where)
    return deliver(masked_mean(x, where, axis, dtype, keepdims), out)


def _summable(x: Array, dtype: Any) -> tuple[Array, DType]:
    """Give the elements in a type that their sum won't overflow, and the type of their mean."""
    x = inexact(x) if dtype is None else x.astype(dtype, copy=False)
    return x.astype("float32") if x.itemsize < 4 else x, x.dtype


def masked_mean(x: Array, where: Array, axis: Axes, dtype: Any, keepdims: bool) -> Array:
    """Average the elements at which `where` holds."""
    where = xp.broadcast_to(where, x.shape)
    x, dtype = _summable(x, dtype)
    total = xp.where(where, x, 0).sum(axis, keepdims=keepdims)
    return (total / xp.count_nonzero(where, axis, keepdims=keepdims).astype(x.dtype._real)).astype(dtype, copy=False)


def masked_variance(
    x: Array, where: Array, axis: Axes, dtype: Any, ddof: float, keepdims: bool, *, without_freedom: float = 0
) -> Array:
    """Give the variance of the elements at which `where` holds. `without_freedom` is the divisor if they are too few."""
    where = xp.broadcast_to(where, x.shape)
    x, dtype = _summable(x, dtype)
    squares = xp.where(where, abs(x - masked_mean(x, where, axis, None, True)) ** 2, 0).sum(axis, keepdims=keepdims)
    freedom = xp.count_nonzero(where, axis, keepdims=keepdims).astype(squares.dtype) - ddof
    return (squares / xp.where(freedom > 0, freedom, without_freedom)).astype(dtype._real, copy=False)


def _spread(
    native: Native,
    x: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any,
    correction: float = 0,
) -> Array:
    x, where = arrays(x, where)
    variance = masked_variance(x, where, axis, dtype, ddof + correction, keepdims)
    return deliver(xp.sqrt(variance) if native.__name__ == "std" else variance, out)


# The parameters for which a function takes a number, and only its form an array.
ARRAYS_FOR_NUMBERS = {"linspace": ("start", "stop")}

FORMS: dict[str, Native] = {
    **dict.fromkeys(("empty", "zeros", "ones"), _filled),
    **dict.fromkeys(("empty_like", "zeros_like", "ones_like"), _like),
    **dict.fromkeys(("sort", "argsort"), _sorted),
    **dict.fromkeys(("ravel", "flatten"), _flat),
    **dict.fromkeys(("concat", "stack"), joined),
    **dict.fromkeys(("var", "std"), _spread),
    **{
        name: functools.partial(_masked, idle)
        for name, idle in (("sum", False), ("any", False), ("prod", True), ("all", True), ("min", None), ("max", None))
    },
    "arange": _arange,
    "astype": _astype,
    "clip": _clip,
    "copy": _copy,
    "eye": _eye,
    "full": _full,
    "full_like": _full_like,
    "isin": _isin,
    "item": _item,
    "linspace": _linspace,
    "mean": _mean,
    "meshgrid": _meshgrid,
    "reshape": _reshape,
    "take": _take,
    "where": _where,
}
