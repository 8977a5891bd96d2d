"""Fourier transforms. Those named `main/` are the usual sizes, and `other/` has shapes that nothing was tuned for."""

import functools

from row import Array, Draw, Host, Library, Row

Shape = tuple[int, ...]

MAIN: list[tuple[str, str, Shape]] = [
    ("fft", "complex64", (4096,)),
    ("fft", "complex64", (1048576,)),
    ("fft", "complex64", (67108864,)),
    ("fft", "complex64", (65536, 1024)),
    ("fft", "complex64", (512, 1000)),
    ("fft", "complex64", (4096, 1009)),
    ("fft", "complex128", (32768, 1024)),
    ("rfft", "float32", (1000, 2048)),
    ("fft2", "complex64", (256, 256)),
    ("fft2", "complex64", (1080, 1920)),
    ("fft2", "complex64", (4096, 4096)),
    ("rfft2", "float64", (512, 512)),
    ("fftn", "complex64", (256, 256, 256)),
]

OTHER: list[tuple[str, str, Shape]] = [
    ("fft", "complex64", (500000, 8)),
    ("fft", "complex64", (40000, 97)),
    ("fft", "complex64", (4000, 899)),
    ("ifft", "complex64", (512, 8192)),
    ("fft", "complex64", (256, 16384)),
    ("fft", "complex64", (100003,)),
    ("fft", "complex128", (1000000,)),
    ("fft", "float32", (2000, 1500)),
    ("rfft", "float32", (4194304,)),
    ("rfft", "float32", (64, 44100)),
    ("rfft", "float64", (3000, 999)),
    ("irfft", "complex64", (8000, 257)),
    ("rfft2", "float32", (2160, 3840)),
    ("fft2", "complex64", (2000, 32, 32)),
    ("irfft2", "complex128", (1024, 513)),
    ("rfftn", "float32", (100, 120, 140)),
    ("ifftn", "complex128", (128, 128, 128)),
]


def transform(name: str, xp: Library, x: Array) -> Array:
    """Call one function with its defaults."""
    return getattr(xp.fft, name)(x)


def signal(dtype: str, shape: Shape, draw: Draw) -> list[Host]:
    """Draw noise."""
    return [draw.normal(draw.size(shape, tuple(min(length, 60) for length in shape)), dtype)]


def spectrum(dtype: str, shape: Shape, draw: Draw) -> list[Host]:
    """Draw half of a Hermitian spectrum: libraries differ on input that is not one."""
    [noise] = signal(dtype, shape, draw)
    noise[..., [0, -1]] = 0
    return [noise]


ROWS = [
    Row(
        f"{group}/{name}/{dtype}/{'x'.join(map(str, shape))}",
        functools.partial(transform, name),
        functools.partial(spectrum if name.startswith("irfft") else signal, dtype, shape),
        without=("torch.compile",),
    )
    for group, cases in (("main", MAIN), ("other", OTHER))
    for name, dtype, shape in cases
]
