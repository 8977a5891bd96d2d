#!/usr/bin/env python3
"""Times array jobs in PyTorch, CuPy and JAX, or on the CPU in NumPy, for polykern-bench.

Each line of input names a job, such as "scan/float32/1000x512/axis=1". The answer is one line of peers and their
microseconds, separated by tabs. A peer that can't run has "!" and the reason in place of its figure.
"""

import contextlib
import importlib
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

Job = Callable[[], object]


@dataclass(frozen=True)
class Task:
    """An operation and its input."""

    operation: str
    dtype: str
    shape: tuple[int, ...]
    axis: int

    @staticmethod
    def parse(name: str) -> "Task":
        """Read a job's name."""
        operation, dtype, shape, axis = name.split("/")
        return Task(operation, dtype, tuple(map(int, shape.split("x"))), int(axis.removeprefix("axis=")))


def operations(library: Any, axis: int) -> dict[str, Callable[[Any], Any]]:
    """Spell the operations as NumPy does."""
    return {
        "scan": lambda x: library.cumsum(x, axis),
        "sum": lambda x: x.sum(axis),
        "sum_plus_one": lambda x: (x + 1).sum(axis),
        "argmin": lambda x: x.argmin(axis),
        "copy": lambda x: x.copy(),
        "map": lambda x: x * 2 + 1,
        "find_all": library.nonzero,
        "select": lambda x: x[x > 0.5],
        "reverse": lambda x: library.flip(x, axis).copy(),
        "sort": lambda x: library.sort(x, axis),
        "transpose": lambda x: x.T.copy(),
        "matmul": lambda x: x @ x,
    }


def from_uniform(uniform: Any, dtype: str) -> Any:
    """Turn floats in [0, 1) into fair bools, or into what rounds down to the integers from -10 to 10."""
    if dtype == "bool":
        return uniform < 0.5
    return uniform * 21 // 1 - 10 if dtype == "int64" else uniform


def numpy_job(task: Task) -> Job:
    """Prepare the task in NumPy."""
    numpy = importlib.import_module("numpy")
    generator = numpy.random.default_rng(1)
    if task.operation == "randn":
        return lambda: generator.standard_normal(task.shape, "float32")
    x = from_uniform(generator.random(task.shape, "float32"), task.dtype).astype(task.dtype)
    operation = operations(numpy, task.axis)[task.operation]
    return lambda: operation(x)


def cupy_call(task: Task, x: Any) -> Job:
    """Prepare the task in CuPy, on `x`."""
    cupy = importlib.import_module("cupy")
    normal = {"randn": lambda _: cupy.random.standard_normal(task.shape, "float32")}
    operation = (operations(cupy, task.axis) | normal)[task.operation]
    wait = cupy.cuda.get_current_stream().synchronize
    wait()
    return lambda: (operation(x), wait())


def cupy_job(task: Task) -> Job:
    """Prepare the task in CuPy."""
    cupy = importlib.import_module("cupy")
    cupy.get_default_memory_pool().free_all_blocks()
    return cupy_call(task, from_uniform(cupy.random.random(task.shape, "float32"), task.dtype).astype(task.dtype))


def torch_job(task: Task) -> Job:
    """Prepare the task in PyTorch."""
    torch = importlib.import_module("torch")
    torch.cuda.empty_cache()
    x = from_uniform(torch.rand(task.shape, device="cuda"), task.dtype).to(getattr(torch, task.dtype))
    own = {
        "copy": torch.clone,
        "reverse": lambda x: x.flip(task.axis),
        "transpose": lambda x: x.T.contiguous(),
        "randn": torch.randn_like,
    }
    operation = (operations(torch, task.axis) | own)[task.operation]
    wait = torch.cuda.current_stream().synchronize
    return lambda: (operation(x), wait())


def jax_job(task: Task) -> Job | None:
    """Prepare the task in JAX, which can't compile those whose size depends on the data."""
    if task.operation in {"find_all", "select"}:
        return None
    jax = importlib.import_module("jax")
    if jax.default_backend() != "gpu":
        raise ImportError("it has no GPU")
    key = jax.random.key(1)
    x = from_uniform(jax.random.uniform(key, task.shape, "float32"), task.dtype).astype(task.dtype)
    normal = {"randn": lambda key: jax.random.normal(key, task.shape, "float32")}
    operation = jax.jit((operations(jax.numpy, task.axis) | normal)[task.operation])
    argument = key if task.operation == "randn" else x
    return lambda: operation(argument).block_until_ready()


def microseconds(job: Job) -> float:
    """Time one call."""
    start = time.perf_counter()
    job()
    return (time.perf_counter() - start) * 1e6


def median_microseconds(job: Job) -> float:
    """Time warm calls for a fiftieth of a second, and at least two."""
    job()
    samples = [microseconds(job)]
    while len(samples) < 2 or sum(samples) < 20_000:
        samples.append(microseconds(job))
    return statistics.median_low(samples)


def cupy_first_use(task: Task) -> float:
    """Time CuPy's first call in this process, with an empty cache. The device has run a kernel before."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["CUPY_CACHE_DIR"] = cache
        numpy = importlib.import_module("numpy")
        cupy = importlib.import_module("cupy")
        cupy.RawKernel('extern "C" __global__ void idle() {}', "idle")((1,), (1,), ())
        return microseconds(cupy_call(task, cupy.asarray(numpy.random.default_rng(1).random(task.shape, "float32"))))


def measure(prepare: Callable[[Task], Job | None], task: Task, *, is_first_use: bool) -> float | None:
    """Give one peer's microseconds, or None if it lacks the operation."""
    if is_first_use:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            return fresh.submit(cupy_first_use, task).result()
    job = prepare(task)
    return None if job is None else median_microseconds(job)


def answer(request: str, backend: str) -> list[str]:
    """Give each peer's name and figure."""
    is_first_use = request.startswith("first_use/")
    task = Task.parse(request.removeprefix("first_use/"))
    peers: dict[str, Callable[[Task], Job | None]] = {"PyTorch": torch_job, "CuPy": cupy_job, "JAX": jax_job}
    if backend == "cpu":
        peers = {} if is_first_use else {"NumPy": numpy_job}
    elif is_first_use:
        peers = {"CuPy": cupy_job}
    fields = []
    for name, prepare in peers.items():
        try:
            figure = measure(prepare, task, is_first_use=is_first_use)
            if figure is not None:
                fields += [name, str(figure)]
        except (ImportError, RuntimeError, MemoryError) as error:
            fields += [name, "!" + " ".join(str(error).split())]
    return fields


def main() -> None:
    """Answer requests until the input ends."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(
            CUPY_CACHE_DIR=cache,
            JAX_ENABLE_X64="1",
            JAX_DEFAULT_MATMUL_PRECISION="highest",
            XLA_PYTHON_CLIENT_PREALLOCATE="false",
        )
        for line in sys.stdin:
            with contextlib.redirect_stdout(sys.stderr):
                fields = answer(line.strip(), sys.argv[1])
            print("\t".join(fields), flush=True)


if __name__ == "__main__":
    main()
