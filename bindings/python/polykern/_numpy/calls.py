"""The calls that don't fit a function of the extension module as they are.

Such a call may have lists for arrays, NumPy's names for the parameters, or parameters that only `forms` has.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable
from typing import Any

from polykern._core import Array
from polykern._host import as_array
from polykern._inspection import signature_of
from polykern._numpy import forms
from polykern._numpy.arguments import deliver, has_axes, is_number

# NumPy's names, and those of ours that they may stand for.
_RENAMED = {
    **dict.fromkeys(("a", "m", "A", "array", "prototype", "arr", "element"), ("x", "x1")),
    **dict.fromkeys(("b", "v", "test_elements"), ("x2",)),
    "a_min": ("min",),
    "a_max": ("max",),
    "N": ("n_rows",),
    "M": ("n_cols",),
    "newshape": ("shape",),
    "reps": ("repetitions",),
}

# The values of NumPy's parameters that change nothing here.
_IDLE: dict[str, tuple[Any, ...]] = {
    "order": (None, "C", "K", "A"),
    "kind": (*forms.SORTS, "sort", "table"),
    "casting": ("unsafe",),
    "subok": (False, True),
    "assume_unique": (False, True),
    "like": (None,),
    "where": (True,),
}

_CONVERSIONS: dict[str, Callable[[Any], Any]] = {"int": operator.index, "float": float, "bool": bool}


def _converted(name: str, parameter: inspect.Parameter, value: Any, near: Array | None) -> Any:
    kinds = str(parameter.annotation).split(" | ")
    if value is None and (parameter.default is None or "None" in kinds):
        return None
    try:
        if parameter.name in ("indices", "repeats") and isinstance(value, (list, tuple)) and not value:
            return as_array(value, near).astype("int64")
        if kinds[0] == "Array" and parameter.name != "out":
            return value if "complex" in kinds and is_number(value) else as_array(value, near)
        if kinds[0] in _CONVERSIONS and set(kinds[1:]) <= {"None"}:
            return _CONVERSIONS[kinds[0]](value)
        if value is not None and (kinds != ["str"] or isinstance(value, str)):
            return value
    except TypeError as error:
        if kinds[0] == "Array" and isinstance(value, (list, tuple)) or hasattr(value, "__array__"):
            raise TypeError(f"{name} can't take its `{parameter.name}`: {error}") from None
    wanted = {"Array": "an array", "int": "an integer", "str": "a str"}.get(kinds[0], f"a {kinds[0]}")
    got = "an array" if hasattr(value, "__array__") and has_axes(value) else f"{value!r:.60}"
    raise TypeError(f"{name} got {got} for `{parameter.name}`; pass {wanted}")


def _refusal(name: str, signature: inspect.Signature, error: TypeError) -> TypeError:
    taken = ", ".join(each for each in signature.parameters if each != "self") or "no arguments"
    return TypeError(f"{name}: {error}; it takes {taken}")


def _takes(form: Callable[..., Any] | None, key: str) -> bool:
    return form is not None and key in inspect.signature(form).parameters


def retry(owner: Any, name: str, args: tuple[Any, ...], given: dict[str, Any]) -> Any:
    """Make the call fit, or say in one sentence why it does not."""
    function = getattr(owner, name)
    signature = signature_of(function)
    known = signature.parameters
    form = forms.FORMS.get(name)
    keywords = {}
    for key, value in given.items():
        if key in known or (key == "casting" and _takes(form, key)):
            keywords[key] = value
        elif not isinstance(value, (str, bool, type(None))) or value not in _IDLE.get(key, ()):
            keywords[next((ours for ours in _RENAMED.get(key, ()) if ours in known and ours not in given), key)] = value
    try:
        bound = signature.bind(*args, **keywords)
    except TypeError as error:
        if "out" in keywords and "out" not in known and not _takes(form, "out"):
            out = keywords.pop("out")
            return deliver(function(*args, **keywords), out)
        if form is None:
            raise _refusal(name, signature, error) from None
        try:
            inspect.signature(form).bind(function, *args, **keywords)
        except TypeError:
            unknown = [key for key in keywords if key not in known and not _takes(form, key)]
            reason = TypeError(f"got an unexpected keyword argument {unknown[0]!r}") if unknown else error
            raise _refusal(name, signature, reason) from None
        return form(function, *args, **keywords)
    near = next((value for value in (*args, *keywords.values()) if isinstance(value, Array)), None)
    has_changed = keywords.keys() != given.keys()
    for key, value in list(bound.arguments.items()):
        if known[key].kind not in (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD):
            is_default = (
                value is None and known[key].annotation == "bool" and known[key].default is not known[key].empty
            )
            bound.arguments[key] = False if is_default else _converted(name, known[key], value, near)
            has_changed |= bound.arguments[key] is not value
    if any(has_axes(bound.arguments[key]) for key in forms.ARRAYS_FOR_NUMBERS.get(name, ())):
        return forms.FORMS[name](function, *args, **keywords)
    if not has_changed:
        raise _refusal(name, signature, TypeError("an argument has the wrong type, or is out of range"))
    return function(*bound.args, **bound.kwargs)
