"""The methods and rarer parameters of the elementwise functions, and such functions that are formulas over others."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from polykern import _core as xp
from polykern._core import Array, DType
from polykern._host import as_array, asarray
from polykern._numpy.arguments import Axes, arrays, axes_of, axis_of, deliver_where, is_number, operands
from polykern._numpy.forms import check_cast

_INFINITY = float("inf")

EUCLID = """
template <class T> auto size_of(T x) { using U = std::make_unsigned_t<T>; return x < 0 ? U(-U(x)) : U(x); }
template <class U> U divisor_of(U a, U b) { while (b != 0) { const U rest = a % b; a = b; b = rest; } return a; }"""

# The `op` of map_reduce and map_scan for each function that has one, and the identity of those that are C++.
_OPERATORS: dict[str, tuple[str, float | None]] = {
    "add": ("sum", None),
    "multiply": ("prod", None),
    "minimum": ("min", None),
    "maximum": ("max", None),
    "logical_and": ("all", None),
    "logical_or": ("any", None),
    "logical_xor": ("bitwise_xor", None),
    "bitwise_and": ("bitwise_and", None),
    "bitwise_or": ("bitwise_or", None),
    "bitwise_xor": ("bitwise_xor", None),
    "fmin": ("fmin(a, b)", float("nan")),
    "fmax": ("fmax(a, b)", float("nan")),
    "gcd": ("divisor_of(size_of(a), size_of(b))", 0),
    "lcm": ("a == 0 ? 0 : size_of(a) / divisor_of(size_of(a), size_of(b)) * size_of(b)", 1),
    "hypot": ("hypot(a, b)", 0),
    "logaddexp": (
        "a == b ? a + decltype(a)(M_LN2) : a > b ? a + log1p(exp(b - a)) : b + log1p(exp(a - b))",
        -_INFINITY,
    ),
    "logaddexp2": ("a == b ? a + 1 : (a > b ? a : b) + log1p(exp2(-fabs(a - b))) * decltype(a)(M_LOG2E)", -_INFINITY),
}
# Complex numbers are ordered by their real parts first.
_OF_COMPLEX = "a != a || (b == b && (b.re {0} a.re || (b.re == a.re && b.im {0} a.im))) ? b : a"
_IDENTITIES = {
    **dict.fromkeys(("add", "bitwise_or", "bitwise_xor", "gcd", "hypot"), 0),
    **dict.fromkeys(("logical_or", "logical_xor"), False),
    **dict.fromkeys(("logaddexp", "logaddexp2"), -_INFINITY),
    "multiply": 1,
    "logical_and": True,
    "bitwise_and": -1,
}
_NATIVE_REDUCTIONS = ("sum", "prod", "min", "max", "all", "any")


def signature_of(operand_count: int) -> Any:
    """Describe the parameters, for `inspect`."""
    import inspect

    def unary(x: Any, /, out: Any = None, *, where: Any = True, dtype: Any = None) -> None: ...

    def binary(x1: Any, x2: Any, /, out: Any = None, *, where: Any = True, dtype: Any = None) -> None: ...

    return inspect.signature((unary, binary)[operand_count - 1])


def identity_of(ufunc: Any) -> float | None:
    """Give the reduction of no elements, if the function has one."""
    return _IDENTITIES.get(ufunc.__name__)


def _converted(x: Array, dtype: DType, casting: str, *, is_plain: bool) -> Array:
    """Convert an operand for a result of that type."""
    if x.dtype.kind == "c" and dtype.kind == "f" and casting != "unsafe":
        # Such a result as `abs` needs both parts.
        dtype = xp.result_type(dtype, 1j)
    if not is_plain or x.dtype.kind in "fc":
        check_cast(x.dtype, dtype, "same_kind" if is_plain and casting != "unsafe" else casting)
    return x.astype(dtype, copy=False)


def call(ufunc: Any, args: tuple[Any, ...], given: dict[str, Any]) -> Array:
    """Apply a function with any of `out`, `where` and `dtype`."""
    keywords: dict[str, Any] = {"out": args[ufunc.nin] if len(args) > ufunc.nin else None, "where": True, "dtype": None}
    unknown = [key for key in given if key not in keywords and key not in ("casting", "order", "subok")]
    if unknown or not ufunc.nin <= len(args) <= ufunc.nin + ("out" not in given):
        got = f"`{unknown[0]}`" if unknown else f"{len(args)} argument{'s' * (len(args) != 1)}"
        raise TypeError(f"{ufunc.__name__} got {got}; it takes {('x', 'x1, x2')[ufunc.nin - 1]}, out, where, dtype")
    keywords |= given
    out, where, dtype = keywords["out"], keywords["where"], keywords["dtype"]
    if isinstance(out, tuple):
        (out,) = out
    values = operands(*args[: ufunc.nin], *([out] if isinstance(out, Array) else []))[: ufunc.nin]
    # A comparison's `dtype` is that of its result alone.
    if dtype is not None and DType(dtype).kind != "b":
        casting = given.get("casting", "same_kind")
        pairs = zip(values, arrays(*values), strict=True)
        values = [_converted(x, DType(dtype), casting, is_plain=is_number(value)) for value, x in pairs]
    result: Array = getattr(ufunc, "_formula", ufunc)(*values)
    if dtype is not None and result.dtype is not DType(dtype):
        raise TypeError(f"{ufunc.__name__} gives {result.dtype} here, and not {DType(dtype)}; convert it with astype")
    if out is not None and given.get("casting") == "unsafe":
        result = result.astype(out.dtype)
    if out is None and where is not True:
        return xp.where(where, result, False)
    return deliver_where(result, out, where)


def _operator_for(ufunc: Any, method: str, x: Array, dtype: Any) -> tuple[Array, dict[str, Any]]:
    """Give the operand, and the arguments that tell map_reduce or map_scan how to combine its elements."""
    name = ufunc.__name__
    if name not in _OPERATORS:
        raise TypeError(f"{name} has no parallel `{method}`; those that do are {', '.join(_OPERATORS)}")
    wanted = x.dtype if dtype is None else DType(dtype)
    if name in ("fmin", "fmax") and wanted.kind not in "fc":
        name = {"fmin": "minimum", "fmax": "maximum"}[name]
    op, identity = _OPERATORS[name]
    if name.startswith("logical"):
        return x.astype("bool", copy=False), {"op": op}
    if identity is None:
        return x, {"op": op}
    if name in ("gcd", "lcm"):
        if wanted.kind not in "iu":
            raise TypeError(f"{name} does not take {wanted}; convert to an integer type")
        return x.astype(wanted, copy=False), {"op": op, "identity": identity, "preamble": EUCLID}
    if wanted.kind == "c":
        if name not in ("fmin", "fmax"):
            raise TypeError(f"{name} does not take {wanted}; convert to a real type")
        op = _OF_COMPLEX.format({"fmin": "<", "fmax": ">"}[name])
    elif wanted.kind != "f":
        wanted = xp.result_type(wanted, "float16")
    return x.astype(wanted, copy=False), {"op": op, "identity": identity}


def reduce(
    ufunc: Any,
    array: Any,
    axis: Axes = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Array:
    """Combine the elements along some axes."""
    x, operator = _operator_for(ufunc, "reduce", as_array(array), dtype)
    op = operator["op"]
    axis = None if x.ndim == 0 and axis == 0 else axis
    if op in _NATIVE_REDUCTIONS:
        keywords = {"out": out, "keepdims": keepdims, "initial": initial} | ({} if where is True else {"where": where})
        if op in ("sum", "prod"):
            keywords["dtype"] = dtype
        elif dtype is not None:
            x = x.astype(dtype, copy=False)
        result: Array = getattr(xp, op)(x, axis, **keywords)
        return result
    if where is not True:
        x = xp.where(where, x, ~xp.zeros_like(x) if op == "bitwise_and" else operator.get("identity", False))
    is_empty = any(x.shape[each] == 0 for each in axes_of(axis, x.ndim))
    if is_empty and initial is None and ufunc.__name__ in ("fmin", "fmax"):
        raise ValueError(f"{ufunc.__name__} of no elements has no value; pass `initial`")
    return xp.map_reduce("x", x, axis=axis, keepdims=keepdims, initial=initial, dtype=dtype or x.dtype, out=out, **operator)


def accumulate(ufunc: Any, array: Any, axis: int = 0, dtype: Any = None, out: Any = None) -> Array:
    """Give the running result along an axis."""
    x, operator = _operator_for(ufunc, "accumulate", as_array(array), dtype)
    op = operator["op"]
    axis = axis_of(axis, x.ndim)
    if op in ("sum", "prod"):
        return (xp.cumsum if op == "sum" else xp.cumprod)(x, axis, dtype, out)
    return xp.map_scan("x", x, axis=axis, dtype=dtype or x.dtype, out=out, **operator)


def reduceat(ufunc: Any, *_: Any, **__: Any) -> Array:
    """Say how to do without."""
    name = ufunc.__name__
    raise TypeError(f"{name} has no `reduceat`; number each element's segment, and pass those numbers to {name}.at")


def outer(ufunc: Any, a: Any, b: Any, /, **keywords: Any) -> Array:
    """Apply the function to every pair."""
    a, b = arrays(a, b)
    result: Array = ufunc(a[(..., *(None,) * b.ndim)], b, **keywords)
    return result


def at(ufunc: Any, a: Array, indices: Any, b: Any = None, /) -> None:
    """Update a[indices] in place, once for each time that an element is named."""
    if not isinstance(a, Array):
        raise TypeError(f"`at` writes in place, which a {type(a).__name__} can't be; pass a polykern.Array")
    name = ufunc.__name__
    if a.dtype.kind == "b" and name.startswith("logical") and ufunc.nin == 2:
        ufunc, b = getattr(xp, name.replace("logical", "bitwise")), asarray(b, "bool", device=a.device)
    if ufunc.nin != 2 or not isinstance(ufunc, xp.ufunc):
        raise TypeError(f"{name} has no `at`; for indices that differ, assign {name}(a[indices], ...) to a[indices]")
    if b is None:
        raise ValueError(f"{name}.at needs the values to update with")
    xp._update(ufunc._function, a, indices, b if is_number(b) else as_array(b, a))


class Formula:
    """An elementwise function that is written in terms of others. It is called as they are."""

    nout = 1
    identity = property(identity_of)
    reduce, accumulate, outer, at, reduceat = reduce, accumulate, outer, at, reduceat

    def __init__(self, formula: Callable[..., Array]) -> None:
        self._formula = formula
        self.nin = formula.__code__.co_argcount
        self.nargs = self.nin + 1
        self.__name__, self.__doc__, self.__module__ = formula.__name__, formula.__doc__, formula.__module__

    def __call__(self, *args: Any, **keywords: Any) -> Array:
        if len(args) == self.nin and not keywords:
            return self._formula(*operands(*args))
        return call(self, args, keywords)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"
