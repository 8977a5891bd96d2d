"""The elementwise functions that the standard lacks, and comparisons of whole arrays."""

from __future__ import annotations

import cmath
import math
from typing import Any

from polykern import _core as xp
from polykern._core import Array
from polykern._host import as_array
from polykern._numpy.arguments import arrays, default_float, deliver, inexact, is_number, operands
from polykern._numpy.ufuncs import EUCLID, Formula
from polykern._standard import finfo

__all__ = [
    "allclose", "angle", "array_equal", "cbrt", "deg2rad", "degrees", "divmod", "exp2", "fabs", "float_power", "fmax",
    "fmin", "fmod", "gcd", "heaviside", "isclose", "iscomplex", "isneginf", "isposinf", "isreal", "lcm", "ldexp",
    "logaddexp2", "modf", "nan_to_num", "rad2deg", "radians", "rint", "sinc",
]  # fmt: skip


def _floats(*values: Any) -> list[Any]:
    """Convert the arrays to the smallest float type that holds them all."""
    dtype = xp.result_type(*values)
    if dtype.kind not in "fc":
        # Beside bools, a plain integer has the default type.
        dtype = xp.result_type(*values, "float16", dtype if any(map(is_number, values)) else "bool")
    return [x if is_number(x) else x.astype(dtype, copy=False) for x in values]


def _is_nan(x: Any) -> Any:
    return cmath.isnan(x) if is_number(x) else xp.isnan(x)


def _mapped(name: str, kinds: str, code: str, *values: Any, preamble: str | None = None) -> Array:
    dtype = xp.result_type(*values)
    if dtype.kind not in kinds:
        raise TypeError(f"{name} does not take {dtype}; convert to {'a real' if 'f' in kinds else 'an integer'} type")
    common = (x if is_number(x) else x.astype(dtype, copy=False) for x in values)
    return xp.map(code, *common, dtype=dtype, preamble=preamble)


@Formula
def cbrt(x: Array) -> Array:
    """Give the cube root."""
    return _mapped("cbrt", "f", "cbrt(x)", *_floats(x))


@Formula
def exp2(x: Array) -> Array:
    """Give 2 to that power."""
    return 2**x if x.dtype.kind == "c" else _mapped("exp2", "f", "exp2(x)", *_floats(x))


@Formula
def fabs(x: Array) -> Array:
    """Give the magnitude as a float."""
    return xp.copysign(*_floats(x), 1)


@Formula
def rint(x: Array) -> Array:
    """Round to the nearest whole float."""
    return xp.round(*_floats(x))


@Formula
def deg2rad(x: Array) -> Array:
    """Turn degrees into radians."""
    return xp.multiply(*_floats(x), math.pi / 180)


@Formula
def rad2deg(x: Array) -> Array:
    """Turn radians into degrees."""
    return xp.multiply(*_floats(x), 180 / math.pi)


radians, degrees = deg2rad, rad2deg


@Formula
def fmax(x1: Array, x2: Array) -> Array:
    """Give the greater, or the one that is no NaN."""
    return xp.where((x1 >= x2) | _is_nan(x2), x1, x2)


@Formula
def fmin(x1: Array, x2: Array) -> Array:
    """Give the lesser, or the one that is no NaN."""
    return xp.where((x1 <= x2) | _is_nan(x2), x1, x2)


@Formula
def fmod(x1: Array, x2: Array) -> Array:
    """Give the remainder that has the sign of `x1`."""
    is_float = xp.result_type(x1, x2).kind == "f"
    return _mapped("fmod", "iuf", "fmod(x, y)" if is_float else "y == 0 || (y < 0 && y == -1) ? 0 : x % y", x1, x2)


@Formula
def float_power(x1: Array, x2: Array) -> Array:
    """Raise to a power in the widest type."""
    x1, x2 = arrays(x1, x2)
    return x1.astype(xp.result_type(x1, x2, default_float(x1)), copy=False) ** x2


@Formula
def heaviside(x1: Array, x2: Array) -> Array:
    """Give 0 below zero, `x2` at zero, and 1 above it."""
    return _mapped("heaviside", "f", "x == 0 ? y : x < 0 ? 0 : x > 0 ? 1 : x", *_floats(x1, x2))


@Formula
def ldexp(x1: Array, x2: Array) -> Array:
    """Multiply by 2 to an integer power."""
    (x,), exponent = _floats(arrays(x1, x2)[0]), arrays(x1, x2)[1]
    if x.dtype.kind != "f" or exponent.dtype.kind not in "biu":
        raise TypeError(f"ldexp got {x.dtype} and {exponent.dtype}; pass real numbers and integers")
    return xp.map("ldexp(x, y > 9999 ? 9999 : y < 0 && y < -9999 ? -9999 : int(y))", x, exponent, dtype=x.dtype)


@Formula
def logaddexp2(x1: Array, x2: Array) -> Array:
    """Give log2(2**x1 + 2**x2) without overflow."""
    code = "x == y ? x + 1 : (x > y ? x : y) + log1p(exp2(-fabs(x - y))) * decltype(x)(M_LOG2E)"
    return _mapped("logaddexp2", "f", code, *_floats(x1, x2))


@Formula
def gcd(x1: Array, x2: Array) -> Array:
    """Give the greatest common divisor."""
    return _mapped("gcd", "iu", "divisor_of(size_of(x), size_of(y))", x1, x2, preamble=EUCLID)


@Formula
def lcm(x1: Array, x2: Array) -> Array:
    """Give the least common multiple."""
    return abs(x1) // gcd(x1, x2) * abs(x2)


def divmod(x1: Any, x2: Any, /) -> tuple[Array, Array]:
    """Give the floored quotient and the remainder."""
    x1, x2 = operands(x1, x2)
    return x1 // x2, x1 % x2


def modf(x: Any, /) -> tuple[Array, Array]:
    """Give the fractional and the whole part."""
    (x,) = _floats(as_array(x))
    whole = xp.trunc(x)
    return xp.copysign(xp.where(xp.isinf(x), 0, x - whole), x), whole


def round_to(x: Any, decimals: int, out: Array | None) -> Array:
    """Round to other places than the ones."""
    given = as_array(x)
    is_exact = given.dtype.kind not in "fc"
    if is_exact and decimals > 0:
        return deliver(given.copy(), out)
    scale = 10.0 ** abs(decimals)
    rounded = xp.round(given * scale) / scale if decimals > 0 else xp.round(given / scale) * scale
    return deliver(rounded.astype(given.dtype) if is_exact else rounded, out)


def sinc(x: Any) -> Array:
    """Give sin(pi x) / (pi x)."""
    turned = math.pi * as_array(x)
    return xp.where(turned == 0, 1, xp.sin(turned) / turned)


def angle(z: Any, deg: bool = False) -> Array:
    """Give the direction of a complex number."""
    z = as_array(z)
    direction = xp.atan2(xp.imag(z), xp.real(z))
    return direction * (180 / math.pi) if deg else direction


def isposinf(x: Any, out: Array | None = None) -> Array:
    """Say which elements are plus infinity."""
    return xp.equal(x, math.inf, out=out)


def isneginf(x: Any, out: Array | None = None) -> Array:
    """Say which elements are minus infinity."""
    return xp.equal(x, -math.inf, out=out)


def iscomplex(x: Any) -> Array:
    """Say which elements have an imaginary part."""
    return xp.imag(x) != 0


def isreal(x: Any) -> Array:
    """Say which elements have none."""
    return xp.imag(x) == 0


def nan_to_num(x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Array:
    """Replace NaN by 0, and the infinities by the type's ends, or by the numbers that are given."""
    given = as_array(x)
    if given.dtype.kind not in "fc":
        return given.copy() if copy else given
    if given.dtype.kind == "c":
        result = given[...].copy() if copy or given._is_value else given
        for part in (result.real, result.imag):
            nan_to_num(part, False, nan, posinf, neginf)
        return result if result.ndim else result[()]
    largest = finfo(given).max
    finite = xp.where(given == math.inf, largest if posinf is None else posinf, given)
    finite = xp.where(given == -math.inf, -largest if neginf is None else neginf, finite)
    result = xp.where(xp.isnan(given), nan, finite).astype(given.dtype, copy=False)
    return result if copy or given._is_value else deliver(result, given)


def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Array:
    """Say where `a` is within atol + rtol * abs(b) of `b`."""
    a, b = operands(a, b)
    b = b + 0.0 if is_number(b) else inexact(b)
    close: Array = ((abs(a - b) <= atol + rtol * abs(b)) & (abs(b) < math.inf)) | (a == b)
    return close | (_is_nan(a) & _is_nan(b)) if equal_nan else close


def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    """Wait, and say whether all elements are close."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Wait, and say whether the shapes and the elements are equal."""
    a, b = arrays(a1, a2)
    return a.shape == b.shape and bool(((a == b) | (xp.isnan(a) & xp.isnan(b)) if equal_nan else a == b).all())
