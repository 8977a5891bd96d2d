"""Matrix products. Those named `main/` are the usual sizes, and `other/` has shapes that nothing was tuned for."""

import functools
from collections.abc import Sequence

import numpy as np
from row import DOUBLE_TOLERANCE, TOLERANCES, Array, Draw, Host, Library, Row

Shape = tuple[int, ...]

MAIN: list[tuple[Shape, Shape]] = [
    ((4096, 4096), (4096, 4096)),
    ((1024, 1024), (1024, 1024)),
    ((256, 256), (256, 256)),
    ((16, 4096), (4096, 4096)),
    ((96, 1024, 64), (96, 64, 1024)),
    ((100000, 4, 4), (100000, 4, 4)),
    ((64, 200000), (200000, 64)),
    ((8192, 8192), (8192,)),
]

OTHER: list[tuple[str, Shape, Shape]] = [
    ("float16", (4096, 4096), (4096, 4096)),
    ("float16", (1001, 1003), (1003, 999)),
    ("float16", (8192, 768), (768, 3072)),
    ("float16", (4096,), (4096, 11008)),
    ("float32", (1500, 700), (700, 2100)),
    ("float32", (200000, 50), (50, 10)),
    ("float32", (5000, 33, 33), (5000, 33, 33)),
    ("float64", (2000, 32), (32, 2000)),
    ("float64", (12, 500000), (500000, 12)),
    ("complex64", (1024, 1024), (1024, 1024)),
]


def multiply(xp: Library, left: Array, right: Array) -> Array:
    """Call the library's product."""
    return xp.matmul(left, right)


def factors(dtype: str, shapes: tuple[Shape, Shape], draw: Draw) -> list[Host]:
    """Draw noise."""
    return [draw.normal(draw.size(shape, tuple(min(length, 70) for length in shape)), dtype) for shape in shapes]


def check_rows(dtype: str, inputs: Sequence[Host], results: Sequence[Host]) -> None:
    """Compare a sample of the rows, since all of them would take the host longer than the benchmark."""
    left, right = inputs
    [result] = results
    if left.ndim == 2:
        left, result = left[::61], result[::61]
    elif left.ndim == 3:
        left, result = left[:, ::61], result[:, ::61]
    wide = np.result_type(left, np.float64)
    wanted = left.astype(wide) @ right.astype(wide)
    error = np.max(np.abs(result - wanted))
    assert error <= TOLERANCES.get(dtype, DOUBLE_TOLERANCE) * np.max(np.abs(wanted)), f"it is off by {error:.3g}"


def row(group: str, dtype: str, left: Shape, right: Shape) -> Row:
    """Describe one product. NumPy has no fast one of 16-bit floats, and CuPy has no bfloat16."""
    is_brain = dtype == "bfloat16"
    return Row(
        f"{group}/{dtype}/{'x'.join(map(str, left))}@{'x'.join(map(str, right))}",
        multiply,
        functools.partial(factors, "float32" if is_brain else dtype, (left, right)),
        dtype=dtype if is_brain else None,
        check=functools.partial(check_rows, dtype),
        without=("torch.compile", *("NumPy",) * dtype.endswith("float16"), *("CuPy",) * is_brain),
    )


ROWS = [row("main", dtype, *shapes) for shapes in MAIN for dtype in ("bfloat16", "float32", "float64")]
ROWS += [row("other", *case) for case in OTHER]
