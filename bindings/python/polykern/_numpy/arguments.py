"""Reading the arguments that many functions have in common."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from polykern import _core as xp
from polykern._core import Array, DType
from polykern._errors import OutOfRangeError
from polykern._host import as_array
from polykern._standard import can_cast

Axes = int | Sequence[int] | None
T = TypeVar("T")


def is_number(value: Any) -> bool:
    """Say whether it is one of Python's own numbers, which take the type of the arrays beside them."""
    return type(value) in (bool, int, float, complex)


def has_axes(value: Any) -> bool:
    """Say whether it is a sequence or an array of numbers, and no single one."""
    return isinstance(value, Sequence) or (hasattr(value, "ndim") and value.ndim > 0)


def arrays(*values: Any) -> list[Array]:
    """Make arrays on the device of the first value that is one."""
    near = next((value for value in values if isinstance(value, Array)), None)
    return [as_array(value, near) for value in values]


def operands(*values: Any) -> list[Any]:
    """Do the same, but leave Python's numbers as they are if there is anything else."""
    if all(map(is_number, values)):
        return arrays(*values)
    made = iter(arrays(*(value for value in values if not is_number(value))))
    return [value if is_number(value) else next(made) for value in values]


def default_float(x: Array) -> DType:
    """Give the widest real type of the array's device."""
    return DType("float64" if x.device.has_float64 else "float32")


def inexact(x: Array) -> Array:
    """Turn integers and bools into the default float."""
    return x if x.dtype.kind in "fc" else x.astype(default_float(x))


def axis_of(axis: int, rank: int) -> int:
    """Count an axis from the start."""
    if not -rank <= operator.index(axis) < rank:
        raise OutOfRangeError(f"axis {axis} is outside an array of {rank} axes")
    return operator.index(axis) % rank


def axes_of(axes: Axes, rank: int) -> tuple[int, ...]:
    """Count axes from the start. None means all."""
    if axes is None:
        return tuple(range(rank))
    return tuple(axis_of(axis, rank) for axis in (axes if isinstance(axes, Sequence) else (axes,)))


def shape_of(size: Any) -> tuple[int, ...]:
    """Read one length or several."""
    return tuple(map(operator.index, size if has_axes(size) else (size,)))


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """Make the key that applies an index to one axis, counted from the start."""
    return (*(slice(None),) * axis, index)


def lined_up(x: Array, axis: int | None) -> tuple[Array, int]:
    """Flatten the array if there is no axis, and give the axis to work along."""
    return (x.reshape(-1), 0) if axis is None else (x, axis_of(axis, x.ndim))


def option(name: str, given: Any, known: Mapping[Any, T]) -> T:
    """Look up what a keyword's value stands for."""
    try:
        return known[given]
    except (KeyError, TypeError):
        raise ValueError(f"`{name}` is {given!r}; pass one of {', '.join(map(repr, known))}") from None


def deliver(result: Array, out: Any) -> Array:
    """Store a result in `out`, if there is one, which must have its shape."""
    if isinstance(out, Array) and out.shape != result.shape:
        raise ValueError(f"`out` has the shape {out.shape}, but the result has {result.shape}")
    return deliver_where(result, out, True)


def deliver_where(result: Array, out: Any, where: Any) -> Array:
    """Do so for an elementwise result, which is broadcast to `out`."""
    if out is None:
        return result
    if not isinstance(out, Array):
        raise TypeError(f"`out` is an object of type {type(out).__name__}; pass a polykern.Array")
    if not can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"the result is {result.dtype}, which `out`, of {out.dtype}, can't hold; convert it yourself")
    return xp.where(where, result.astype(out.dtype, copy=False), out, out=out)


def broadcast_shape(*values: Any) -> tuple[int, ...]:
    """Give the shape of an elementwise result."""
    shaped = [value for value in values if isinstance(value, Array)]
    return xp.broadcast_arrays(*shaped)[0].shape if shaped else ()
