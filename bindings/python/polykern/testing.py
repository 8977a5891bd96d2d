"""A kit for testing device code: comparisons across devices, flattening, and checks of derivatives.

Wherever these functions take a value, it may be an array, a number, or nested tuples, lists, dicts and dataclasses of
them. None of them changes the arrays that it is given.
"""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polykern import _core, _trees
from polykern._core import Device
from polykern._errors import InconclusiveWarning
from polykern._numpy.assertions import *

__all__ = [
    "InconclusiveWarning",
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_array_less",
    "assert_close",
    "assert_equal",
    "check_forward",
    "check_reverse",
    "compare",
    "constant",
    "flatten",
    "written",
]

_Results = list[tuple[str, Any]]


def constant(value: Any, /) -> Any:
    """Mark an argument, or a part of one, that a check holds fixed. It is no output, even if it is written to."""
    return _trees.Marked(value, _core._TEST_CONSTANT)


def written(value: Any, /) -> Any:
    """Mark an argument as an output. A check sees that by itself, unless the function leaves its values unchanged."""
    return _trees.Marked(value, _core._TEST_WRITTEN)


def assert_close(actual: Any, expected: Any, /, *, rtol: float | None = None, atol: float | None = None) -> None:
    """Raise AssertionError, with the first and the worst difference, unless the two agree.

    Floats agree within `atol + rtol * abs(expected)`, and the default `rtol` suits the type. Without `atol`, an element
    is held to its own size, unless those next to it in size show rounding errors as large. Integers must be equal.
    """
    if _trees.is_array(actual) and isinstance(expected, (list, tuple)):
        expected = np.asarray(expected)
    for name, wanted, found in _trees.pairs(expected, actual, "the value"):
        if _trees.is_value(wanted):
            _core._compare_values(name, _trees.on_device(wanted, "cpu"), _trees.on_device(found, "cpu"), rtol, atol)
        elif _trees.is_value(found) or found != wanted:
            raise AssertionError(f"{name} is {found!r:.200}, not {wanted!r:.200}")


def compare(
    f: Callable[..., Any],
    /,
    *args: Any,
    devices: Iterable[Device | str] | Device | str | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> tuple[Device, ...]:
    """Run `f(*args)` on the CPU and on each other device, and raise AssertionError where they differ.

    Each call gets copies of the arguments on its device, which is then the current one. The results and the arguments
    afterwards are compared as by `assert_close`. Returns the devices that were compared with the CPU, and warns if
    there is none. To tell whether a small element's difference is the rounding of large terms, `f` may run again on the
    CPU with arguments that are changed in their last place.
    """
    chosen = [devices] if isinstance(devices, (Device, str)) else devices
    selectors = [str(device) for device in chosen or ()]
    if devices is not None and not selectors:
        raise ValueError("`devices` is empty; name one, or pass None for all")
    function = _Function(f, args, Device("cpu"))

    def call(device: Device, *lists: list[Any]) -> _Results:
        try:
            with device:
                results = function(device, *lists)
                _core.wait(device)
        except Exception as error:
            error.add_note(f"This happened on {device}.")
            raise
        return results

    with _warning_if_inconclusive():
        return tuple(map(Device, _core._compare_devices(call, function.args.leaves, selectors, rtol, atol)))
    return ()


def flatten(value: Any, /) -> tuple[NDArray[np.float64], Callable[[ArrayLike], Any]]:
    """Give all the floats in `value` as one real vector, and a function that makes a like value from such a vector.

    Integers are carried over as they are. What arrays share counts once, and is shared again when rebuilt.
    """
    snapshot = _trees.Snapshot({"the value": value})
    layout = _core._Layout(snapshot.device, [leaf.value for leaf in snapshot.leaves])
    flat = np.empty(layout.length)
    layout.flatten(flat)

    def rebuild(vector: ArrayLike) -> Any:
        numbers = np.asarray(vector)
        if numbers.ndim != 1 or numbers.dtype.kind not in "iuf":
            raise ValueError(f"got {numbers.dtype} of shape {numbers.shape}; pass a real vector of {layout.length}")
        return snapshot.fill(layout.rebuild(np.ascontiguousarray(numbers, np.float64)))[0]

    return flat, rebuild


def check_forward(
    f: Callable[..., Any],
    jvp: Callable[..., Any],
    /,
    *args: Any,
    rtol: float | None = None,
    atol: float | None = None,
    seed: int = 0,
) -> None:
    """Raise AssertionError unless `jvp(tangents, *args)` is the derivative of `f(*args)`.

    `tangents` is a tuple like `args`, with zeros for constants and integers. `jvp` returns the output's tangent. The
    arguments that `f` writes to are outputs too: `jvp` updates their tangents in place, or returns them in the form
    that `check_reverse` gives its cotangent.

    It warns unless an error in one element's derivative of 0.01% in float64, 5% in float32 or 50% in a 16-bit type would
    have shown. The share is of that derivative, or of a quarter of the argument's median one if that is larger.
    """
    function = _Function(f, args)

    def rule(device: Device, values: list[Any], tangents: list[Any], _: Any, __: Any, outputs: list[int]) -> _Results:
        result = jvp(function.args.fill(tangents), *function.args.fill(values))
        if outputs and result is not None:
            with contextlib.suppress(AssertionError):
                model = function.with_written(function.result, [values[index] for index in outputs])
                return _counterparts(model, result, "the forward rule's result", device)
        if function.result is None and result is not None:
            raise AssertionError("the forward rule's result does not match the arguments that the function writes to")
        return _counterparts(function.result, result, "the forward rule's result", device)

    with _warning_if_inconclusive(), _current(function.args.device):
        _core._check_rule(True, function.args.device, function, rule, function.args.leaves, False, seed, rtol, atol)


def check_reverse(
    f: Callable[..., Any],
    vjp: Callable[..., Any],
    /,
    *args: Any,
    accumulate: bool = False,
    rtol: float | None = None,
    atol: float | None = None,
    seed: int = 0,
) -> None:
    """Raise AssertionError unless `vjp(cotangent, *args)` returns the gradient of `f(*args)` for each argument.

    `cotangent` is like the result of `f`. Where `f` writes to arguments, it is `(of the result, *of those)`, without
    the first if the result is None, and without the tuple if one remains. A gradient of None is zero. For `w * z`, the
    gradient of a complex `z` is `conj(w) * cotangent`.

    With `accumulate`, the call is `vjp(cotangent, *args, gradients=gradients)`, and must add to those in place.
    A pass means what it does for `check_forward`.
    """
    function = _Function(f, args)

    def rule(
        device: Device, values: list[Any], _: Any, cotangents: list[Any], gradients: list[Any], outputs: list[int]
    ) -> _Results:
        returned = len(cotangents) - len(outputs)
        cotangent = function.with_written(_trees.fill(function.result, cotangents), cotangents[returned:])
        extra = {"gradients": function.args.fill(gradients)} if accumulate else {}
        result = vjp(cotangent, *function.args.fill(values), **extra)
        if len(args) == 1:
            with contextlib.suppress(AssertionError):
                return _counterparts(function.args.model, (result,), "", device)
        return _counterparts(function.args.model, result, "the reverse rule's result", device)

    with _warning_if_inconclusive(), _current(function.args.device):
        _core._check_rule(False, function.args.device, function, rule, function.args.leaves, accumulate, seed, rtol, atol)


class _Function:
    """The function under test, as the extension module calls it."""

    def __init__(self, f: Callable[..., Any], args: tuple[Any, ...], device: Device | None = None) -> None:
        self.f = f
        self.args = _trees.Snapshot({f"argument {index}": arg for index, arg in enumerate(args)}, device)
        self.result: Any = None
        self._has_run = False

    def __call__(self, device: Device, values: list[Any], *_: Any) -> _Results:
        result = self.f(*self.args.fill(values))
        if not self._has_run:
            self.result, self._has_run = _trees.replace(result, lambda _: 0), True
        return [(leaf.name, _trees.on_device(leaf.value, device)) for leaf in _trees.leaves(result, "the output")]

    def with_written(self, result: Any, arguments: list[Any]) -> Any:
        """Join what stands for the result and for the written arguments."""
        parts = arguments if self.result is None else [result, *arguments]
        return parts[0] if len(parts) == 1 else tuple(parts)


def _counterparts(model: Any, result: Any, name: str, device: Device) -> _Results:
    found = _trees.pairs(model, result, name)
    return [(path, _trees.on_device(value, device)) for path, wanted, value in found if _trees.is_value(wanted)]


def _current(device: Device) -> contextlib.AbstractContextManager[Any]:
    """Have new arrays made beside the arguments, but keep a queue that the caller has chosen there."""
    return contextlib.nullcontext() if Device() is device else device


@contextlib.contextmanager
def _warning_if_inconclusive() -> Iterator[None]:
    try:
        yield
    except InconclusiveWarning as warning:
        warnings.warn(warning, stacklevel=4)
