"""Factorisations in batches and alone: the usual shapes in float64, and under `other/` less usual shapes and types."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from row import DOUBLE_TOLERANCE, TOLERANCES, Array, Draw, Host, Library, Row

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

# A function, a type, a shape and its stand-in.
OTHERS = [
    ("solve", "float32", (20000, 10, 10), (8, 10, 10)),
    ("solve", "float64", (500, 500), (50, 50)),
    ("solve", "float32", (5000, 5000), (50, 50)),
    ("inv", "complex64", (1000, 24, 24), (4, 24, 24)),
    ("inv", "float32", (32, 200, 200), (2, 50, 50)),
    ("cholesky", "float32", (2000, 40, 40), (4, 40, 40)),
    ("cholesky", "complex128", (700, 700), (50, 50)),
    ("qr", "float32", (20000, 50), (200, 50)),
    ("qr", "float64", (600, 400), (60, 40)),
    ("eigh", "float32", (400, 400), (50, 50)),
    ("eigh", "complex128", (500, 30, 30), (4, 30, 30)),
    ("svd", "float32", (3000, 100), (150, 20)),
]


def call(name: str, xp: Library, *inputs: Array) -> Any:
    """Call one function of `linalg`."""
    is_oblong = inputs[0].shape[-2] != inputs[0].shape[-1]
    options = {"full_matrices": False} if name == "svd" and is_oblong else {}
    return getattr(xp.linalg, name)(*inputs, **options)


def inputs_for(name: str, dtype: str, full: tuple[int, ...], small: tuple[int, ...], draw: Draw) -> list[Host]:
    """Draw well-conditioned matrices, whose rows still need exchanges."""
    shape = draw.size(full, small)
    a = draw.normal(shape, dtype)
    if name in ("cholesky", "eigh"):
        a = a @ adjoint(a) / shape[-1] + np.eye(shape[-1])
    if name in ("solve", "inv"):
        a = a + 4 * np.sqrt(shape[-1]) * draw.random.permutation(np.eye(shape[-1]))
    return [a.astype(dtype), draw.normal((*shape[:-1], 1), dtype)] if name == "solve" else [a.astype(dtype)]


def adjoint(a: Host) -> Host:
    """Give the conjugate transposes."""
    return a.conj().mT


def check_product(rebuild: Callable[..., tuple[Host, Host]], inputs: Sequence[Host], results: Sequence[Host]) -> None:
    """Check factors that are not unique: `rebuild` gives their product, and one that is orthogonal."""
    product, q = rebuild(*results)
    limit = TOLERANCES.get(inputs[0].dtype.name, DOUBLE_TOLERANCE)
    assert np.abs(product - inputs[0]).max() < limit, "the factors do not give the matrix"
    assert np.abs(adjoint(q) @ q - np.eye(q.shape[-1])).max() < limit, "the vectors are not orthonormal"


CHECKS = {
    "solve": None,
    "inv": None,
    "cholesky": None,
    "eigh": partial(check_product, lambda w, v: (v * w[..., None, :] @ adjoint(v), v)),
    "qr": partial(check_product, lambda q, r: (q @ np.triu(r), q)),
    "svd": partial(check_product, lambda u, s, vh: (u * s[..., None, :] @ vh, u)),
}


def program(name: str) -> Callable[..., Any]:
    """Give a function of the library and the inputs."""
    return lambda xp, *inputs: call(name, xp, *inputs)


def row(prefix: str, name: str, dtype: str, shape: tuple[int, ...], small: tuple[int, ...]) -> Row:
    """Describe one function on one shape."""
    return Row(
        f"{prefix}/{'x'.join(map(str, shape))}",
        program(name),
        partial(inputs_for, name, dtype, shape, small),
        check=CHECKS[name],
        without=("torch.compile", *SLOW.get((name, shape), ())),
    )


ROWS = [row(name, name, "float64", shape, small) for shape, small in SHAPES.items() for name in CHECKS]
ROWS += [row(f"other/{name}/{dtype}", name, dtype, shape, small) for name, dtype, shape, small in OTHERS]
