"""Making indices, and reading and writing through them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array
from polykern._numpy import aliases
from polykern._numpy.arguments import arrays, deliver, is_number, lined_up, operands, option, shape_of
from polykern._numpy.creation import ix_, tri
from polykern._numpy.forms import bounded, check_cast
from polykern._numpy.joining import resize

__all__ = [
    "argwhere", "choose", "compress", "copyto", "diag_indices", "diag_indices_from", "extract", "fill_diagonal",
    "flatnonzero", "put", "put_along_axis", "putmask", "ravel_multi_index", "select", "tril_indices",
    "tril_indices_from", "triu_indices", "triu_indices_from", "unravel_index",
]  # fmt: skip


def _target(name: str, a: Any) -> Array:
    if not isinstance(a, Array):
        raise TypeError(f"{name} writes in place, which a {type(a).__name__} can't be; pass a polykern.Array")
    return a


def flatnonzero(a: Any) -> Array:
    """Give the row-major positions of the elements that are not zero."""
    return as_array(a).reshape(-1).nonzero()[0]


def argwhere(a: Any) -> Array:
    """Give a row of indices for each element that is not zero."""
    x = as_array(a)
    return xp.stack(x.nonzero(), 1) if x.ndim else argwhere(x[None])[:, :0]


def _strides_of(shape: Sequence[int], order: str) -> list[int]:
    is_row_major = option("order", order, {"C": True, "F": False})
    return [math.prod(shape[axis + 1 :] if is_row_major else shape[:axis]) for axis in range(len(shape))]


def _checked(name: str, index: Array, length: int) -> Array:
    if index.dtype.kind not in "biu":
        raise TypeError(f"{name} got {index.dtype}; pass integers")
    if ((index < 0) | (index >= length)).any():
        raise ValueError(f"{name} got an index that is not from 0 to {length - 1}")
    return index.astype("int64", copy=False)


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[Array, ...]:
    """Turn flat positions into indices along each axis."""
    shape = shape_of(shape)
    positions = _checked("unravel_index", as_array(indices), math.prod(shape))
    return tuple(positions // stride % length for stride, length in zip(_strides_of(shape, order), shape, strict=True))


def ravel_multi_index(multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C") -> Array:
    """Turn indices along each axis into flat positions."""
    shape, parts = shape_of(dims), arrays(*multi_index)
    if len(parts) != len(shape) or not parts:
        raise ValueError(f"got {len(parts)} indices for {len(shape)} axes; pass one for each")
    modes = [mode] * len(shape) if isinstance(mode, str) else mode
    terms = [
        _checked("ravel_multi_index", bounded(index, length, own), length) * stride
        for index, length, stride, own in zip(parts, shape, _strides_of(shape, order), modes, strict=True)
    ]
    return sum(terms[1:], terms[0])


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """Give the indices of the main diagonal."""
    return (xp.arange(n),) * ndim


def diag_indices_from(arr: Any) -> tuple[Array, ...]:
    """Give those of an array whose axes have one length."""
    arr = as_array(arr)
    if arr.ndim < 2 or len(set(arr.shape)) != 1:
        raise ValueError(f"the shape {arr.shape} has no main diagonal; pass two or more axes of one length")
    return diag_indices(len(arr), arr.ndim)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """Give the indices on and below a diagonal."""
    return tri(n, m, k, "bool").nonzero()


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """Give the indices on and above a diagonal."""
    return (~tri(n, m, k - 1, "bool")).nonzero()


def _sides(matrix: Any) -> tuple[int, ...]:
    if len(shape := aliases.shape(matrix)) != 2:
        raise ValueError(f"the shape {shape} has no triangles; pass a matrix")
    return shape


def tril_indices_from(arr: Any, k: int = 0) -> tuple[Array, ...]:
    """Give a matrix's indices on and below a diagonal."""
    rows, columns = _sides(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: Any, k: int = 0) -> tuple[Array, ...]:
    """Give a matrix's indices on and above a diagonal."""
    rows, columns = _sides(arr)
    return triu_indices(rows, k, columns)


def _cycled(values: Any, shape: Any, near: Array) -> Any:
    return values if is_number(values) else resize(as_array(values, near), shape)


def _is_empty(values: Any) -> bool:
    """Say whether there is nothing to repeat, so that nothing is written."""
    return 0 in aliases.shape(values)


def fill_diagonal(a: Array, val: Any, wrap: bool = False) -> None:
    """Write to the main diagonal, repeating the values as needed. With `wrap`, it starts again in a tall matrix."""
    if _target("fill_diagonal", a).ndim != 2:
        diag_indices_from(a)
    side = min(a.shape)
    if wrap and len(a) > side:
        put(a, xp.arange(0, a.size, side + 1, device=a.device), val)
    elif not _is_empty(val):
        xp._einsum("i" * a.ndim + "->i", [a[(slice(side),) * a.ndim]])[...] = _cycled(val, side, a)


def put(a: Array, ind: Any, v: Any, mode: str = "raise") -> None:
    """Write to flat positions, repeating the values as needed."""
    positions = bounded(as_array(ind, _target("put", a)).reshape(-1), a.size, mode)
    if positions.size == 0 or _is_empty(v):
        return
    values = _cycled(v, positions.size, a)
    if a.contiguous and not a._is_value:
        a.reshape(-1)[positions] = values
    else:
        a[unravel_index(xp.where(positions < 0, positions + a.size, positions), a.shape)] = values


def put_along_axis(arr: Array, indices: Any, values: Any, axis: int | None) -> None:
    """Write to the places that take_along_axis reads."""
    chosen = as_array(indices, _target("put_along_axis", arr))
    if axis is None:
        return put(arr, chosen, values)
    if chosen.ndim != arr.ndim:
        raise ValueError(
            f"the indices have the shape {chosen.shape} and the array {arr.shape}; their ranks must be equal"
        )
    key = list(ix_(*(xp.arange(length, device=arr.device) for length in arr.shape)))
    key[axis] = chosen
    arr[tuple(key)] = values


def putmask(a: Array, /, mask: Any, values: Any) -> None:
    """Write where a mask holds, from values that are repeated to the array's size."""
    where = as_array(mask, _target("putmask", a)).reshape(a.shape)
    if not _is_empty(values):
        copyto(a, _cycled(values, a.shape, a), "unsafe", where)


def copyto(dst: Array, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """Assign to an array, or to the elements at which `where` holds."""
    _, source = operands(_target("copyto", dst), src)
    check_cast(xp.result_type(dst, source) if is_number(source) else source.dtype, dst.dtype, casting)
    dst[...] = source if where is True else xp.where(where, as_array(source, dst).astype(dst.dtype, copy=False), dst)


def compress(condition: Any, a: Any, axis: int | None = None, out: Array | None = None) -> Array:
    """Keep the slices along an axis at which a vector holds."""
    wanted, x = arrays(condition, a)
    if wanted.ndim != 1:
        raise ValueError(f"the condition has the shape {wanted.shape}; pass a vector")
    x, axis = lined_up(x, axis)
    return deliver(x.take(flatnonzero(wanted), axis), out)


def extract(condition: Any, arr: Any) -> Array:
    """Give the elements at which a condition holds."""
    wanted, x = arrays(condition, arr)
    return compress(wanted.reshape(-1), x)


def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Array:
    """Give for each element the choice of the first condition that holds."""
    if len(condlist) != len(choicelist) or not len(condlist):
        raise ValueError(
            f"got {len(condlist)} conditions and {len(choicelist)} choices; pass one or more of each, in pairs"
        )
    given = operands(*condlist, *choicelist, default)
    *choices, result = given[len(condlist) :]
    near = next(each for each in given if isinstance(each, Array))
    chosen = as_array(result, near).astype(xp.result_type(result, *choices))
    for condition, choice in zip(given[len(condlist) - 1 :: -1], choices[::-1], strict=True):
        chosen = xp.where(condition, choice, chosen)
    return chosen


def choose(a: Any, choices: Any, out: Array | None = None, mode: str = "raise") -> Array:
    """Give for each element that of the choice which it numbers."""
    index, *options = operands(a, *choices)
    dtype = xp.result_type(*options)
    index, *options = xp.broadcast_arrays(*arrays(index, *options))
    index = _checked("choose", bounded(index, len(options), mode), len(options))
    return deliver(xp.take_along_axis(xp.stack([x.astype(dtype, copy=False) for x in options]), index[None], 0)[0], out)
