"""NumPy's functions beyond the array API standard, on 1 million and on 100 million elements."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from row import Array, Draw, Host, Library, Row

SIZES = {"1M": 10**6, "100M": 10**8}
COMPILED = ("torch.compile", "jax.jit")

Inputs = Callable[[int, Draw], list[Host]]
Check = Callable[[Sequence[Host], Sequence[Host]], None]


def vector(count: int, draw: Draw) -> list[Host]:
    """Draw noise."""
    return [draw.normal(count, "float32")]


def vectors(count: int, draw: Draw) -> list[Host]:
    """Draw two vectors of noise."""
    return vector(count, draw) + vector(count, draw)


def with_gaps(count: int, draw: Draw) -> list[Host]:
    """Draw numbers of which a tenth are NaN."""
    x = draw.uniform(count, "float32")
    return [np.where(x < 0.1, np.nan, x)]


def square(count: int, draw: Draw) -> list[Host]:
    """Draw a square matrix."""
    return [draw.normal((round(count**0.5),) * 2, "float32")]


def few_rows(count: int, draw: Draw) -> list[Host]:
    """Draw a matrix of 32 rows."""
    return [draw.normal((32, count // 32), "float64")]


def sides(count: int, draw: Draw) -> list[Host]:
    """Draw two vectors whose outer product has so many elements."""
    return vectors(round(count**0.5), draw)


def factors(count: int, draw: Draw) -> list[Host]:
    """Draw two matrices whose Kronecker product has so many elements."""
    return square(count // 100, draw) + square(100, draw)


def whole_numbers(count: int, draw: Draw) -> list[Host]:
    """Draw weights, and numbers below 1000, which every library puts in the same bins."""
    return [draw.uniform(count, "float32"), draw.random.integers(0, 1000, count).astype("float32")]


def places(limit: int | None) -> Inputs:
    """Draw weights, their places below `limit` or below their count, and zeros for each place."""

    def inputs(count: int, draw: Draw) -> list[Host]:
        cells = limit or count
        return [draw.uniform(count, "float32"), draw.random.integers(0, cells, count), np.zeros(cells, "float32")]

    return inputs


def with_taps(taps: int) -> Inputs:
    """Draw a signal and a filter."""
    return lambda count, draw: vector(count, draw) + vector(taps, draw)


def with_table(count: int, draw: Draw) -> list[Host]:
    """Draw points, and an uneven table of 1000."""
    return [draw.uniform(count, "float64"), np.sort(draw.uniform(1000, "float64")), draw.normal(1000, "float64")]


def added_at(xp: Library, weights: Array, indices: Array, zeros: Array) -> Array:
    """Add up weights by their indices."""
    totals = zeros.copy()
    xp.add.at(totals, indices, weights)
    return totals


def check_partition(inputs: Sequence[Host], results: Sequence[Host]) -> None:
    """Any order on either side of the middle is right."""
    [x], [result] = inputs, results
    middle = len(x) // 2
    assert result[:middle].max() <= result[middle] == result[middle:].min() == np.partition(x, middle)[middle]


def check_permutation(inputs: Sequence[Host], results: Sequence[Host]) -> None:
    """Each number occurs once, and few stay in their places."""
    [order] = results
    assert (np.bincount(order, minlength=len(inputs[0])) == 1).all()
    assert np.count_nonzero(order == np.arange(len(order))) < 20


# Each case has its inputs, NumPy's spelling, and PyTorch's: None where that is the same, and False where it has none.
CASES: dict[str, tuple[Inputs, Callable[..., Any], Any]] = {
    "histogram": (
        whole_numbers,
        lambda xp, _, x: xp.histogram(x, 256)[0],
        lambda torch, _, x: torch.histc(x, 256),
    ),
    "histogram_weighted": (whole_numbers, lambda xp, w, x: xp.histogram(x, 256, (0, 1024), weights=w)[0], False),
    "bincount": (places(1000), lambda xp, _, i, __: xp.bincount(i), None),
    "bincount_weighted": (places(1000), lambda xp, w, i, _: xp.bincount(i, w), None),
    "add_at_few": (places(1000), added_at, lambda _, w, i, zeros: zeros.index_add(0, i, w)),
    "add_at_many": (places(None), added_at, lambda _, w, i, zeros: zeros.index_add(0, i, w)),
    "digitize": (
        with_table,
        lambda xp, x, edges, _: xp.digitize(x, edges),
        lambda torch, x, edges, _: torch.bucketize(x, edges, right=True),
    ),
    "median": (lambda count, draw: vector(count + 1, draw), lambda xp, x: xp.median(x), None),
    "median_of_rows": (
        square,
        lambda xp, x: xp.median(x[:, 1:], 1),
        lambda torch, x: torch.median(x[:, 1:], 1).values,
    ),
    "quantile": (vector, lambda xp, x: xp.quantile(x, 0.9), None),
    "partition": (vector, lambda xp, x: xp.partition(x, len(x) // 2), lambda torch, x: torch.sort(x).values),
    "interp": (with_table, lambda xp, *arrays: xp.interp(*arrays), False),
    **{
        f"correlate_{taps}": (
            with_taps(taps),
            lambda xp, x, taps: xp.correlate(x, taps),
            lambda torch, x, taps: torch.conv1d(x[None, None], taps[None, None])[0, 0],
        )
        for taps in (5, 101)
    },
    "pad": (square, lambda xp, x: xp.pad(x, 3), lambda torch, x: torch.nn.functional.pad(x, (3,) * 4)),
    "pad_reflect": (
        square,
        lambda xp, x: xp.pad(x, 3, "reflect"),
        lambda torch, x: torch.nn.functional.pad(x[None], (3,) * 4, "reflect")[0],
    ),
    "einsum_rows": (square, lambda xp, x: xp.einsum("ij,ij->i", x, x), None),
    "einsum_chain": (square, lambda xp, x: xp.einsum("ij,jk,k->i", x[:8], x, x[0]), None),
    "outer": (sides, lambda xp, x, y: xp.outer(x, y), None),
    "kron": (factors, lambda xp, x, y: xp.kron(x, y), None),
    "gradient": (vector, lambda xp, x: xp.gradient(x), None),
    "isclose": (vectors, lambda xp, x, y: xp.isclose(x, y), None),
    "nansum": (with_gaps, lambda xp, x: xp.nansum(x), None),
    "nanmean": (with_gaps, lambda xp, x: xp.nanmean(x), None),
    "nanmax": (with_gaps, lambda xp, x: xp.nanmax(x), False),
    "cov": (few_rows, lambda xp, x: xp.cov(x), None),
    "corrcoef": (few_rows, lambda xp, x: xp.corrcoef(x), None),
    "permutation": (
        vector,
        lambda xp, x: xp.random.permutation(len(x)),
        lambda torch, x: torch.randperm(len(x), device=x.device),
    ),
}
CHECKS: dict[str, Check] = {"partition": check_partition, "permutation": check_permutation}


def spelled(numpys: Callable[..., Any], torchs: Any, xp: Library, *arrays: Array) -> Any:
    """Run a case in the library's own spelling."""
    if xp.__name__.startswith("torch"):
        return (torchs or numpys)(xp.torch, *arrays)
    return numpys(xp, *arrays)


def drawn(inputs: Inputs, count: int, draw: Draw) -> list[Host]:
    """Draw a case's inputs."""
    return inputs(draw.size(count, 40_000), draw)


ROWS = [
    Row(
        f"{size}/{name}",
        functools.partial(spelled, numpys, torchs),
        functools.partial(drawn, inputs, count),
        # Sums of floats by atomics lose more than sums in a tree.
        tolerance=1e-3,
        check=CHECKS.get(name),
        without=(*COMPILED, "PyTorch") if torchs is False else COMPILED,
    )
    for size, count in SIZES.items()
    for name, (inputs, numpys, torchs) in CASES.items()
]
