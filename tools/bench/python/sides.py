"""Runs a row in one library. Each side has a process of its own, and imports its library only there."""

import functools
import importlib
import os
import statistics
import sys
import time
import types
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from functional import without_mutation
from row import Array, Draw, Host, Library, Row, as_tuple

Program = Callable[..., Any]


@dataclass(frozen=True)
class Side:
    """A library, and how to call it."""

    xp: Library
    upload: Callable[[Host], Array]
    convert: Callable[[Array, str], Array]
    wait: Callable[[Any], object]
    download: Callable[[Array], Host] = np.asarray
    compile: Callable[[Program], Program] = lambda program: program


def polykern_side(_: str) -> Side:
    """Use the device that POLYKERN_BACKEND names."""
    pk = importlib.import_module("polykern")
    wait = pk.Device().queue.wait
    return Side(pk, pk.asarray, pk.astype, lambda _: wait())


def numpy_side(_: str) -> Side:
    """Use the host."""
    return Side(np, np.asarray, lambda x, dtype: x.astype(dtype), lambda _: None)


def scipy_side(backend: str) -> Side:
    """Use the host, with a thread for each core that the process has."""
    scipy = importlib.import_module("scipy")

    def with_threads(program: Program) -> Program:
        def run(*arrays: Array) -> Any:
            with scipy.fft.set_workers(cores):
                return program(*arrays)

        return run

    cores = len(os.sched_getaffinity(0))
    return replace(numpy_side(backend), xp=scipy, compile=with_threads)


def cupy_side(_: str) -> Side:
    """Use the first GPU."""
    cupy = importlib.import_module("cupy")
    cupy.get_default_memory_pool().free_all_blocks()
    wait = cupy.cuda.get_current_stream().synchronize
    return Side(cupy, cupy.asarray, lambda x, dtype: x.astype(dtype), lambda _: wait(), cupy.asnumpy)


def torch_side(backend: str, *, is_compiled: bool) -> Side:
    """Use the first GPU, unless Polykern uses the CPU."""
    torch = importlib.import_module("torch")
    device = "cpu" if backend == "cpu" else "cuda"
    wait = (lambda: None) if backend == "cpu" else torch.cuda.current_stream().synchronize
    torch.cuda.empty_cache()
    if is_compiled:
        torch.compiler.reset()
    return Side(
        importlib.import_module("torch_names"),
        lambda x: torch.from_numpy(x).to(device),
        lambda x, dtype: x.to(getattr(torch, dtype)),
        lambda _: wait(),
        lambda x: (x.float() if x.dtype == torch.bfloat16 else x).numpy(force=True),
        functools.partial(torch.compile, dynamic=False) if is_compiled else lambda program: program,
    )


def jax_side(backend: str) -> Side:
    """Use the first GPU, unless Polykern uses the CPU."""
    jax = importlib.import_module("jax")
    device = jax.devices("cpu" if backend == "cpu" else "gpu")[0]
    return Side(
        jax.numpy,
        lambda x: jax.device_put(x, device),
        lambda x, dtype: x.astype(dtype),
        jax.block_until_ready,
        lambda x: np.asarray(x, np.float32 if x.dtype.name == "bfloat16" else None),
        jax.jit,
    )


SIDES: dict[str, Callable[[str], Side]] = {
    "Polykern": polykern_side,
    "NumPy": numpy_side,
    "SciPy": scipy_side,
    "CuPy": cupy_side,
    "PyTorch": functools.partial(torch_side, is_compiled=False),
    "torch.compile": functools.partial(torch_side, is_compiled=True),
    "jax.jit": jax_side,
}


def load_rows(file: Path, side: str = "") -> list[Row]:
    """Run a file of rows, as `side` needs it."""
    if side != "jax.jit":
        return list(importlib.import_module(f"rows.{file.stem}").ROWS)
    module = sys.modules[file.stem + "_for_jax"] = types.ModuleType(file.stem + "_for_jax")
    exec(compile(without_mutation(file.read_text()), file, "exec"), module.__dict__)  # noqa: S102
    return list(module.ROWS)


def start_process(cache: str | None) -> None:
    """Set the libraries up before they load. With `cache`, all their caches start empty."""
    os.environ.update(JAX_ENABLE_X64="1", JAX_DEFAULT_MATMUL_PRECISION="highest", XLA_PYTHON_CLIENT_PREALLOCATE="false")
    if cache is not None:
        for library in ("POLYKERN", "CUPY", "TORCHINDUCTOR", "TRITON"):
            os.environ[f"{library}_CACHE_DIR"] = f"{cache}/{library}"
        os.environ.update(CUDA_CACHE_DISABLE="1", MESA_SHADER_CACHE_DISABLE="true", __GL_SHADER_DISK_CACHE="0")


@dataclass(frozen=True)
class Job:
    """What a side's process is asked to time."""

    side: str
    backend: str
    file: Path
    row: str
    is_small: bool
    is_first_run: bool

    def run(self) -> tuple[float, list[Host]]:
        """Give the microseconds of a call and its wait, and the results of the last call that was timed."""
        side = SIDES[self.side](self.backend)
        row = next(row for row in load_rows(self.file, self.side) if row.name == self.row)
        inputs = [side.upload(x) for x in row.inputs(Draw(is_small=self.is_small))]
        if row.dtype is not None:
            inputs = [side.convert(x, row.dtype) for x in inputs]
        side.wait(inputs)
        source, xp, wait = row.program, side.xp, side.wait
        program = side.compile(lambda *arrays: source(xp, *arrays))

        def sample(seconds: float, least: int) -> tuple[float, Any]:
            times: list[float] = []
            end = time.perf_counter() + seconds
            while len(times) < least or time.perf_counter() < end:
                results = None
                start = time.perf_counter()
                results = program(*inputs)
                wait(results)
                times.append(time.perf_counter() - start)
            return statistics.median(times) * 1e6, results

        figure, results = sample(0, 1)
        if not self.is_first_run:
            seconds = 0.01 if self.is_small else 0.2
            sample(seconds / 4, 1)
            figure, results = sample(seconds, 3)
        return figure, [side.download(x) for x in as_tuple(results)]
