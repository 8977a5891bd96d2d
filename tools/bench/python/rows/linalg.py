"""Factorisations of float64 matrices, in batches and alone."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from row import Array, Draw, Host, Library, Row

# Each shape, and its stand-in for `--small`.
SHAPES = {
    (100000, 3, 3): (300, 3, 3),
    (4096, 16, 16): (8, 16, 16),
    (256, 64, 64): (2, 64, 64),
    (128, 128): (40, 40),
    (2048, 2048): (150, 150),
}

# These take seconds for each call, since they go through the batch one matrix at a time.
SLOW: dict[tuple[str, tuple[int, ...]], tuple[str, ...]] = {
    ("svd", (256, 64, 64)): ("CuPy", "jax.jit"),
    ("qr", (100000, 3, 3)): ("PyTorch",),
}


def call(name: str, xp: Library, *inputs: Array) -> Any:
    """Call one function of `linalg`."""
    return getattr(xp.linalg, name)(*inputs)


def inputs_for(name: str, shape: tuple[int, ...], draw: Draw) -> list[Host]:
    """Draw well-conditioned matrices, whose rows still need exchanges."""
    shape = draw.size(shape, SHAPES[shape])
    a = draw.normal(shape, "float64")
    if name in ("cholesky", "eigh"):
        return [a @ a.mT / shape[-1] + np.eye(shape[-1])]
    if name in ("solve", "inv"):
        a = a + 4 * np.sqrt(shape[-1]) * draw.random.permutation(np.eye(shape[-1]))
    return [a, draw.normal((*shape[:-1], 1), "float64")] if name == "solve" else [a]


def check_product(rebuild: Callable[..., tuple[Host, Host]], inputs: Sequence[Host], results: Sequence[Host]) -> None:
    """Check factors that are not unique: `rebuild` gives their product, and one that is orthogonal."""
    product, q = rebuild(*results)
    assert np.abs(product - inputs[0]).max() < 1e-10, "the factors do not give the matrix"
    assert np.abs(q.mT @ q - np.eye(q.shape[-1])).max() < 1e-10, "the vectors are not orthonormal"


CHECKS = {
    "solve": None,
    "inv": None,
    "cholesky": None,
    "eigh": partial(check_product, lambda w, v: (v * w[..., None, :] @ v.mT, v)),
    "qr": partial(check_product, lambda q, r: (q @ np.triu(r), q)),
    "svd": partial(check_product, lambda u, s, vh: (u * s[..., None, :] @ vh, u)),
}


def program(name: str) -> Callable[..., Any]:
    """Give a function of the library and the inputs."""
    return lambda xp, *inputs: call(name, xp, *inputs)


ROWS = [
    Row(
        f"{name}/{'x'.join(map(str, shape))}",
        program(name),
        partial(inputs_for, name, shape),
        check=check,
        without=("torch.compile", *SLOW.get((name, shape), ())),
    )
    for shape in SHAPES
    for name, check in CHECKS.items()
]
