"""Linear algebra: the array API standard's extension, NumPy's further functions, and SciPy's LU and triangular solves.

The last two axes of an array are a matrix, and those before them are a batch. A function that may raise LinAlgError,
which is NumPy's, waits for the device. NumPy's hint `hermitian` changes nothing.
"""

from __future__ import annotations

import itertools
import math
import operator
from typing import TYPE_CHECKING, Any, NamedTuple

from polykern import _core
from polykern._core import Array, DType, matmul, matrix_transpose, tensordot, vecdot
from polykern._errors import linalg_error
from polykern._host import as_array
from polykern._inspection import describe_functions
from polykern._numpy import arguments, products
from polykern._numpy.aliases import missing
from polykern._numpy.arguments import option

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.linalg import LinAlgError

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]

describe_functions(globals())

# The flags and the kinds of matrix norm of linalg.h.
_UPPER, _UNIT_DIAGONAL, _TRANSPOSE, _CONJUGATE, _RIGHT, _UNCHECKED, _FULL, _KEEP_AXES = (1 << bit for bit in range(8))
_MATRIX_NORMS: dict[float | str, int] = {
    "fro": 0,
    "f": 0,
    1: 1,
    -1: 2,
    math.inf: 3,
    -math.inf: 4,
    2: 5,
    -2: 6,
    "nuc": 7,
}
_TRANSPOSITIONS: dict[int | str, int] = {
    **dict.fromkeys((0, "N"), 0),
    **dict.fromkeys((1, "T"), _TRANSPOSE),
    **dict.fromkeys((2, "C"), _TRANSPOSE | _CONJUGATE),
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # NumPy takes longer to import than this package.
        return linalg_error() if name == "LinAlgError" else missing(__name__, name)


class EigResult(NamedTuple):
    """What eig and eigh give. Column i of the vectors belongs to value i."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """What qr gives."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """What slogdet gives."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """What svd gives."""

    U: Array
    S: Array
    Vh: Array


def _matrices(x: Any) -> Array:
    a = as_array(x)
    if a.ndim < 2:
        raise linalg_error()(f"{a.ndim}-dimensional array given. Array must be at least two-dimensional")
    return a


def _squares(x: Any) -> Array:
    a = _matrices(x)
    if a.shape[-1] != a.shape[-2]:
        raise linalg_error()(f"Last 2 dimensions of the array must be square, but its shape is {a.shape}")
    return a


def _triangle(name: str) -> int:
    return option("UPLO", str(name).upper(), {"L": 0, "U": _UPPER})


def _tolerance(a: Array, tolerance: Any) -> Array | float | None:
    return tolerance if tolerance is None or isinstance(tolerance, (int, float)) else as_array(tolerance, a)


def solve(a: Array, b: Array) -> Array:
    """Give x with `a @ x == b`. `b` is a vector only if it has one axis."""
    a = _squares(a)
    return _core._solve(a, as_array(b, a))


def inv(a: Array) -> Array:
    """Give the inverse."""
    return _core._inverse(_squares(a))


def cholesky(x: Array, /, *, upper: bool = False) -> Array:
    """Give the lower factor of a positive definite matrix from its lower triangle, or the upper from its upper."""
    return _core._cholesky(_squares(x), _UPPER * bool(upper))


def solve_triangular(
    a: Array, b: Array, trans: int | str = 0, lower: bool = False, unit_diagonal: bool = False, *, check: bool = True
) -> Array:
    """Solve with one triangle of `a`, or with its transpose ('T') or adjoint ('C').

    Without `check` it does not wait, and a zero on the diagonal gives infinities or NaN.
    """
    a = _squares(a)
    flags = option("trans", trans, _TRANSPOSITIONS) | _UNIT_DIAGONAL * bool(unit_diagonal)
    return _core._solve_triangular(a, as_array(b, a), flags | _UPPER * (not lower) | _UNCHECKED * (not check))


def lu_factor(a: Array) -> tuple[Array, Array]:
    """Give L and U in one array, and the row that each row changed places with. A singular matrix has them too."""
    factors, pivots, _ = _core._lu(_matrices(a))
    return factors, pivots


def lu_solve(lu_and_piv: tuple[Array, Array], b: Array, trans: int | str = 0, *, check: bool = True) -> Array:
    """Solve with the result of lu_factor. `trans` and `check` are those of solve_triangular."""
    factors = _squares(lu_and_piv[0])
    flags = option("trans", trans, _TRANSPOSITIONS) | _UNCHECKED * (not check)
    return _core._lu_solve(factors, as_array(lu_and_piv[1], factors), as_array(b, factors), flags)


def det(a: Array) -> Array:
    """Give the determinant."""
    return _core._determinant(_squares(a), False)[0]


def slogdet(a: Array) -> SlogdetResult:
    """Give the determinant's sign, and the natural logarithm of its magnitude."""
    return SlogdetResult(*_core._determinant(_squares(a), True))


def qr(a: Array, mode: str = "reduced") -> Any:
    """Give Q and R; with the mode 'complete' a square Q, with 'r' just R, and with 'raw' NumPy's reflectors."""
    a = _matrices(a)
    flags = option("mode", mode, {"reduced": 0, "complete": _FULL, "r": 0, "raw": 0})
    if mode == "raw":
        packed, taus = _core._householder(a)
        return packed.mT, taus
    return _core._qr(a, flags, False)[0] if mode == "r" else QRResult(*_core._qr(a, flags, True))


def eigh(a: Array, UPLO: str = "L") -> EigResult:
    """Give the ascending eigenvalues and the eigenvectors of a Hermitian matrix, from one of its triangles."""
    return EigResult(*_core._eigh(_squares(a), _triangle(UPLO), True))


def eigvalsh(a: Array, UPLO: str = "L") -> Array:
    """Give the eigenvalues of eigh."""
    return _core._eigh(_squares(a), _triangle(UPLO), False)[0]


def eig(a: Array) -> EigResult:
    """Give the eigenvalues and eigenvectors of any square matrix, both complex. It computes on the host."""
    return EigResult(*_core._eig(_squares(a), True))


def eigvals(a: Array) -> Array:
    """Give the eigenvalues of eig."""
    return _core._eig(_squares(a), False)[0]


def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """Give U, the descending singular values, and Vh; or without `compute_uv` just the values."""
    return SVDResult(*_core._svd(_matrices(a), _FULL * bool(full_matrices), True)) if compute_uv else svdvals(a)


def svdvals(x: Array, /) -> Array:
    """Give the descending singular values."""
    return _core._svd(_matrices(x), 0, False)[0]


def matrix_rank(x: Array, /, tol: Array | float | None = None, hermitian: bool = False, *, rtol: Array | float | None = None) -> Array:
    """Count the singular values above `rtol` times the largest, or above `tol`.

    By default `rtol` is the type's epsilon times the matrix's longer side.
    """
    a = as_array(x)
    if a.ndim < 2:
        return _core.astype(_core.any(a != 0), DType("int64"))
    if tol is None:
        return _core._rank(a, _tolerance(a, rtol))
    if rtol is not None:
        raise ValueError("`tol` and `rtol` can't both be set")
    return _core.count_nonzero(svdvals(a) > as_array(tol, a)[..., None], axis=-1)


def pinv(a: Array, rcond: Array | float | None = None, hermitian: bool = False, *, rtol: Array | float | None = None) -> Array:
    """Give the pseudoinverse. `rtol`, or `rcond`, is that of matrix_rank."""
    if rcond is not None and rtol is not None:
        raise ValueError("`rcond` and `rtol` can't both be set")
    a = _matrices(a)
    return _core._pseudoinverse(a, _tolerance(a, rtol if rcond is None else rcond))


def lstsq(a: Array, b: Array, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """Give the shortest least-squares solution, the squared residuals, the rank and the singular values.

    As in NumPy, the residuals are empty unless `a` is tall and of full rank; a batch always has them. `rcond` is
    matrix_rank's `rtol`, and a negative one means the type's epsilon.
    """
    a = _matrices(a)
    b = as_array(b, a)
    if b.ndim == 0 or b.shape[-min(b.ndim, 2)] != a.shape[-2]:
        raise linalg_error()(f"Incompatible dimensions: the shapes are {a.shape} and {b.shape}")
    if rcond is not None and rcond < 0:
        rcond = _core.result_type(a, b, 1.0)._real._epsilon
    x, rank, values, residuals = _core._least_squares(a, b, rcond)
    if rank.ndim == 0:
        is_determined = a.shape[0] > a.shape[1] == int(rank)
        residuals = _core.reshape(residuals, (-1,))[: None if is_determined else 0]
    return x, residuals, rank, values


def matrix_power(a: Array, n: int) -> Array:
    """Raise a square matrix to an integer power."""
    return _core._matrix_power(_squares(a), operator.index(n))


def multi_dot(arrays: Sequence[Array], *, out: Array | None = None) -> Array:
    """Multiply a chain of matrices in the order that `einsum` chooses. The first and the last may be vectors."""
    factors = arguments.arrays(*arrays)
    if len(factors) < 2:
        raise ValueError("multi_dot needs two arrays or more")
    axes = [[place, place + 1] for place in range(len(factors))]
    axes[0], axes[-1] = axes[0][-factors[0].ndim :], axes[-1][: factors[-1].ndim]
    # An Einstein sum would broadcast an inner length of 1.
    if any(x.ndim != len(own) for x, own in zip(factors, axes, strict=True)) or any(
        left.shape[-1] != len(right) for left, right in itertools.pairwise(factors)
    ):
        raise ValueError(f"the shapes {[x.shape for x in factors]} are no chain of matrices")
    return products.einsum(*itertools.chain(*zip(factors, axes, strict=True)), out=out)


def vector_norm(
    x: Array, /, *, axis: int | Sequence[int] | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """Give `sum(abs(x) ** ord) ** (1 / ord)` over the axes. The order 0 counts, and an infinite one gives an extreme."""
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order {ord!r} for vectors")  # noqa: TRY004
    return _core._vector_norm(as_array(x), float(ord), axis, _KEEP_AXES * bool(keepdims))


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """Give the norm of each matrix: 'fro', 'nuc', or one of 1, 2 and inf with either sign."""
    return _core._matrix_norm(as_array(x), option("ord", ord, _MATRIX_NORMS), _KEEP_AXES * bool(keepdims))


def norm(
    x: Array, ord: float | str | None = None, axis: int | tuple[int, ...] | None = None, keepdims: bool = False
) -> Array:
    """Give a vector norm over one axis or a matrix norm over two; by default, the 2-norm of all elements."""
    a = as_array(x)
    if axis is None and ord is None:
        return vector_norm(a, keepdims=keepdims)
    axes = tuple(range(a.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) == 1:
        return vector_norm(a, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)  # type: ignore[arg-type]
    if len(axes) != 2:
        raise ValueError(f"a norm takes one axis or two, not {len(axes)}")
    norms = matrix_norm(_core.moveaxis(a, axes, (-2, -1)), keepdims=keepdims, ord="fro" if ord is None else ord)
    return _core.moveaxis(norms, (-2, -1), axes) if keepdims else norms


def cond(x: Array, p: float | str | None = None) -> Array:
    """Give the condition number in one of matrix_norm's norms, by default 2. It is infinite for a singular matrix."""
    a = _matrices(x)
    if p is None or p in (2, -2):
        values = svdvals(a)
        if values.shape[-1] == 0:
            raise linalg_error()("cond is not defined on empty arrays")
        ratios = values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
    else:
        factors = lu_factor(_squares(a))
        inverse = lu_solve(factors, _core.eye(a.shape[-1], dtype=factors[0].dtype, device=a.device), check=False)
        is_finite = _core.all(_core.isfinite(inverse), axis=(-2, -1))
        sizes = matrix_norm(a, ord=p) * matrix_norm(_core.where(is_finite[..., None, None], inverse, 0), ord=p)
        ratios = _core.where(is_finite, sizes, math.nan)
    return _core.where(_core.isnan(ratios) & ~_core.any(_core.isnan(a), axis=(-2, -1)), math.inf, ratios)


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """Give a read-only view of each matrix's diagonal, or of the one `offset` above it."""
    return as_array(x).diagonal(offset, -2, -1)


def trace(x: Array, /, *, offset: int = 0, dtype: DType | None = None) -> Array:
    """Sum that diagonal."""
    return products.trace(x, offset, -2, -1, dtype)


def outer(x1: Array, x2: Array, /) -> Array:
    """Multiply each element of one vector by each of another."""
    first = as_array(x1)
    second = as_array(x2, first)
    if first.ndim != 1 or second.ndim != 1:
        raise ValueError(f"the shapes are {first.shape} and {second.shape}; an outer product takes two vectors")
    return first[:, None] * second


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """Give the cross products of vectors of three elements."""
    return products.cross(x1, x2, axis=axis)
