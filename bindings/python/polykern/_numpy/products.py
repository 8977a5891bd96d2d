"""Products of arrays."""

from __future__ import annotations

import string
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array, asarray
from polykern._numpy.arguments import arrays, deliver
from polykern._numpy.forms import check_cast

__all__ = ["cross", "einsum", "inner", "kron", "matvec", "trace", "vdot", "vecmat"]


def einsum(
    subscripts: Any,
    *operands: Any,
    out: Array | None = None,
    dtype: Any = None,
    order: str = "K",
    casting: str = "safe",
    optimize: Any = True,
) -> Array:
    """Sum the products that the subscripts name. The order of the products is always optimised."""
    if not isinstance(subscripts, str):
        # Each operand is followed by the numbers of its axes, and the result's may come last.
        given = (subscripts, *operands)
        letters = string.ascii_uppercase + string.ascii_lowercase
        spelled = [
            "".join("..." if axis is ... else letters[axis] for axis in axes)
            for axes in (*given[1::2], *given[len(given) // 2 * 2 :])
        ]
        operands = given[: len(given) // 2 * 2 : 2]
        subscripts = "->".join([",".join(spelled[: len(operands)]), *spelled[len(operands) :]])
    if dtype is not None:
        given_factors = arrays(*operands)
        for x in given_factors:
            check_cast(x.dtype, xp.DType(dtype), casting)
        operands = tuple(x.astype(dtype, copy=False) for x in given_factors)
    result = xp._einsum(subscripts, operands)
    return deliver(result if order == "K" or result.ndim == 0 else asarray(result, order=order), out)


def inner(a: Any, b: Any, /) -> Array:
    """Sum the products along the last axis of each."""
    x, y = arrays(a, b)
    return x * y if x.ndim == 0 or y.ndim == 0 else x.dot(y if y.ndim == 1 else y.mT)


def vdot(a: Any, b: Any, /) -> Array:
    """Sum the products of all elements, with the conjugate of `a`."""
    x, y = arrays(a, b)
    return xp.vecdot(x.reshape(-1), y.reshape(-1))


def matvec(x1: Any, x2: Any, /, out: Array | None = None) -> Array:
    """Multiply stacks of matrices and vectors."""
    matrices, vectors = arrays(x1, x2)
    return deliver((matrices @ vectors[..., None])[..., 0], out)


def vecmat(x1: Any, x2: Any, /, out: Array | None = None) -> Array:
    """Multiply stacks of conjugated vectors and matrices."""
    vectors, matrices = arrays(x1, x2)
    return matvec(matrices.mT, vectors.conj(), out)


def kron(a: Any, b: Any) -> Array:
    """Give the Kronecker product."""
    x, y = arrays(a, b)
    rank = max(x.ndim, y.ndim)
    outer, inner_ = ((1,) * (rank - each.ndim) + each.shape for each in (x, y))
    product = x.reshape([n for length in outer for n in (length, 1)]) * y.reshape(
        [n for length in inner_ for n in (1, length)]
    )
    return product.reshape([first * second for first, second in zip(outer, inner_, strict=True)])


def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Array | None = None
) -> Array:
    """Sum a diagonal."""
    return as_array(a).diagonal(offset, axis1, axis2).sum(-1, dtype, out)


def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Array:
    """Give the cross products of vectors of three elements."""
    if axis is not None:
        axisa = axisb = axisc = axis
    x, y = (xp.moveaxis(each, own, 0) for each, own in zip(arrays(a, b), (axisa, axisb), strict=True))
    if len(x) != 3 or len(y) != 3:
        raise ValueError(f"the vectors have {len(x)} and {len(y)} elements; a cross product needs 3 in each")
    return xp.stack([x[i, ...] * y[j, ...] - x[j, ...] * y[i, ...] for i, j in ((1, 2), (2, 0), (0, 1))], axisc)
