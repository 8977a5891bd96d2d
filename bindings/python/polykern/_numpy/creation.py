"""Making arrays: copies, ranges, grids and special matrices."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array, asarray
from polykern._numpy.arguments import arrays, has_axes

__all__ = [
    "array", "ascontiguousarray", "asfortranarray", "copy", "diag", "diagflat", "frombuffer", "fromfunction",
    "fromiter", "geomspace", "identity", "indices", "ix_", "logspace", "mgrid", "ogrid", "tri", "vander",
]  # fmt: skip


def array(
    object: Any, dtype: Any = None, *, copy: bool | None = True, order: Any = "K", subok: bool = False, ndmin: int = 0, device: Any = None
) -> Array:
    """Make a new array of anything that asarray takes, with at least `ndmin` axes."""
    x = asarray(object, dtype, order, device=device, copy=copy)
    return x if x.ndim >= ndmin else x[(None,) * (ndmin - x.ndim)]


def copy(a: Any, order: Any = "K", subok: bool = False) -> Array:
    """Make a copy."""
    return array(a, order=order)


def ascontiguousarray(a: Any, dtype: Any = None) -> Array:
    """Give a row-major array with at least one axis, which is a copy only if it must be."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: Any, dtype: Any = None) -> Array:
    """Give a column-major one."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def frombuffer(buffer: Any, dtype: Any = float, count: int = -1, offset: int = 0) -> Array:
    """Copy the elements that some bytes hold."""
    import numpy as np

    element = xp.DType(dtype)
    return xp._upload(np.frombuffer(buffer, f"V{element.itemsize}", count, offset), element, xp.Device())


def fromiter(iter: Iterable[Any], dtype: Any, count: int = -1) -> Array:
    """Make a vector of an iterable's numbers, or of its first `count`."""
    return asarray(list(iter) if count < 0 else [item for _, item in zip(range(count), iter, strict=False)], dtype)


def fromfunction(function: Callable[..., Any], shape: Sequence[int], *, dtype: Any = None, **keywords: Any) -> Any:
    """Call a function with the grid of indices along each axis, which are floats by default."""
    return function(*indices(shape, dtype), **keywords)


def logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10.0, dtype: Any = None, axis: int = 0
) -> Array:
    """Give powers of `base` with evenly spaced exponents."""
    if has_axes(base):
        start, stop, base = xp.broadcast_arrays(start, stop, base)
    powers = xp.moveaxis(xp.pow(base, xp.linspace(start, stop, num, endpoint)), 0, axis)
    return powers if dtype is None else powers.astype(dtype)


def geomspace(start: float, stop: float, num: int = 50, endpoint: bool = True, dtype: Any = None) -> Array:
    """Give real numbers with an even ratio."""
    if not (start > 0 < stop or start < 0 > stop):
        raise ValueError(f"no even ratio leads from {start} to {stop}; pass two numbers of one sign, and not 0")
    samples = math.copysign(1, start) * logspace(math.log10(abs(start)), math.log10(abs(stop)), num, endpoint)
    if endpoint:
        samples[-1:] = stop
    samples[:1] = start
    return samples if dtype is None else samples.astype(dtype)


def identity(n: int, dtype: Any = None) -> Array:
    """Make the identity matrix."""
    return xp.eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: Any = None) -> Array:
    """Make a matrix with ones on and below a diagonal."""
    return xp.tril(xp.broadcast_to(xp.ones((), dtype), (N, N if M is None else M)), k)


def diag(v: Any, k: int = 0) -> Array:
    """Give a matrix's diagonal, or make the matrix that has a vector as its diagonal."""
    x = as_array(v)
    if x.ndim not in (1, 2):
        raise ValueError(f"diag got the shape {x.shape}; pass a vector or a matrix")
    if x.ndim == 2:
        return x.diagonal(k)
    side = x.size + abs(k)
    matrix = xp.zeros((side, side), x.dtype, device=x.device)
    matrix.reshape(-1)[k if k >= 0 else -k * side :: side + 1][: x.size] = x
    return matrix


def diagflat(v: Any, k: int = 0) -> Array:
    """Make the matrix that has all the elements as its diagonal."""
    return diag(as_array(v).reshape(-1), k)


def vander(x: Any, N: int | None = None, increasing: bool = False) -> Array:
    """Make the matrix whose columns are the powers of a vector."""
    vector = as_array(x)
    if vector.ndim != 1:
        raise ValueError(f"vander got the shape {vector.shape}; pass a vector")
    is_power = xp.arange(vector.size if N is None else N, device=vector.device) > 0
    powers = xp.where(is_power, vector[:, None], 1).cumprod(1, xp.result_type(vector, "int64"))
    return powers if increasing else powers[:, ::-1]


def _spread(vectors: Sequence[Array]) -> tuple[Array, ...]:
    """Lay vector i along axis i."""
    return tuple(
        x.reshape((1,) * axis + (x.size,) + (1,) * (len(vectors) - axis - 1)) for axis, x in enumerate(vectors)
    )


def indices(dimensions: Sequence[int], dtype: Any = "int64", sparse: bool = False) -> Any:
    """Give the grid of indices along each axis, stacked or as vectors that broadcast."""
    ranges = _spread([xp.arange(length).astype(xp.empty(0, dtype).dtype, copy=False) for length in dimensions])
    return ranges if sparse else xp.stack(xp.broadcast_arrays(*ranges)) if ranges else xp.empty(0, dtype)


def ix_(*args: Any) -> tuple[Array, ...]:
    """Give the indices that pick every combination of some vectors' elements."""
    vectors = arrays(*args)
    if any(x.ndim != 1 for x in vectors):
        raise ValueError("ix_ takes vectors")
    return _spread([x.nonzero()[0] if x.dtype.kind == "b" else x if x.size else x.astype("int64") for x in vectors])


def range_of(key: slice) -> Array:
    """Give a slice's numbers. An imaginary step is their count, and then the stop is one of them."""
    start = 0 if key.start is None else key.start
    if isinstance(key.step, complex):
        return xp.linspace(start, key.stop, int(abs(key.step)))
    return xp.arange(start, key.stop, 1 if key.step is None else key.step)


class Grid:
    """Makes grids from slices, as in mgrid[0:4, 0:1:5j]."""

    def __init__(self, *, is_sparse: bool) -> None:
        self._is_sparse = is_sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return range_of(key)
        vectors = [range_of(each) for each in key]
        ranges = _spread([x.astype(xp.result_type(*vectors), copy=False) for x in vectors])
        return ranges if self._is_sparse else xp.stack(xp.broadcast_arrays(*ranges))


mgrid, ogrid = Grid(is_sparse=False), Grid(is_sparse=True)
