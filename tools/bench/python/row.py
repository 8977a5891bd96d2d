"""What a file in `rows/` needs to describe its rows. Each such file lists them in `ROWS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

Array = Any  # of any of the libraries
Library = Any  # a module with NumPy's names
Host = np.ndarray[Any, Any]
Shape = int | tuple[int, ...]
Size = TypeVar("Size")

TOLERANCES = {"bfloat16": 3e-2, "float16": 4e-3, "float32": 1e-4, "complex64": 1e-4}
DOUBLE_TOLERANCE = 1e-10


class Draw:
    """Makes a row's inputs, which are the same in every process."""

    def __init__(self, *, is_small: bool) -> None:
        self.is_small = is_small
        self.random = np.random.default_rng(1)

    def size(self, full: Size, small: Size) -> Size:
        """Choose by the switch `--small`."""
        return small if self.is_small else full

    def uniform(self, shape: Shape, dtype: str, low: float = 0, high: float = 1) -> Host:
        """Draw real numbers."""
        return self.random.uniform(low, high, shape).astype(dtype)

    def normal(self, shape: Shape, dtype: str) -> Host:
        """Draw real or complex numbers."""
        real = self.random.standard_normal(shape)
        return (real + 1j * self.random.standard_normal(shape) if "complex" in dtype else real).astype(dtype)


@dataclass(frozen=True)
class Row:
    """One source that all sides run.

    `program(xp, *inputs)` returns an array or a tuple of arrays, and leaves its inputs as they are. Its results must
    match NumPy's in double precision, within `tolerance` times each result's largest magnitude.
    """

    name: str
    program: Callable[..., Any]
    inputs: Callable[[Draw], Sequence[Host]]
    dtype: str | None = None  # to convert the inputs to on the device, for a type that NumPy lacks
    tolerance: float | None = None  # the default follows from the first input's type
    check: Callable[[Sequence[Host], Sequence[Host]], None] | None = None  # of inputs and results, in place of NumPy's
    without: tuple[str, ...] = ()  # sides that can't run it, or take too long

    def checker(self, inputs: Sequence[Host]) -> Callable[[Sequence[Host]], None]:
        """Give a function that raises AssertionError for wrong results."""
        if (check := self.check) is not None:
            return lambda results: check(inputs, results)
        wide = [x.astype(np.result_type(x, np.float64)) if x.dtype.kind in "fc" else x for x in inputs]
        expected = as_tuple(self.program(np, *wide))
        tolerance = self.tolerance or TOLERANCES.get(self.dtype or inputs[0].dtype.name, DOUBLE_TOLERANCE)

        def compare(results: Sequence[Host]) -> None:
            assert [np.shape(x) for x in results] == [np.shape(x) for x in expected], "the shapes differ"
            for index, (result, wanted) in enumerate(zip(results, expected, strict=True)):
                error = np.max(np.abs(result * 1.0 - wanted), initial=0)
                assert error <= tolerance * np.max(np.abs(wanted), initial=0), f"result {index} is off by {error:.3g}"

        return compare


def as_tuple(results: Any) -> tuple[Array, ...]:
    """Give a program's results as a tuple."""
    return tuple(results) if isinstance(results, tuple | list) else (results,)
