#!/usr/bin/env python3
"""Times the Python package beside PyTorch, CuPy and JAX, or on the CPU beside NumPy. Figures are microseconds.

An argument is a regular expression that picks rows by name.
"""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import polykern as pk

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "array"))
import peers

VECTOR, MATRIX, TRIPLES = "512000", "1000x512", "1000000x3"
ROWS = [
    *(
        f"{operation}/{dtype}/{shape}/axis={axis}"
        for dtype in ("float32", "int64")
        for shape, axis in ((VECTOR, 0), (MATRIX, 1), (MATRIX, 0), (TRIPLES, 1), (TRIPLES, 0))
        for operation in ("scan", "sum", "sum_plus_one")
    ),
    *(f"{name}/float32/{VECTOR}/axis=0" for name in ("copy", "map", "argmin", "reverse", "select", "sort", "randn")),
    f"find_all/bool/{VECTOR}/axis=0",
    *(f"{operation}/float32/{MATRIX}/axis={axis}" for axis in (1, 0) for operation in ("sort", "argmin")),
    f"transpose/float32/{MATRIX}/axis=0",
]

SAXPY = """
extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}"""


def spellings(task: peers.Task) -> list[Callable[[pk.Array], Any]]:
    """Give the operation in the standard's functions, after its fused form if it has one."""
    axis = task.axis
    generator = pk.random.default_rng(1)
    known: dict[str, list[Callable[[pk.Array], Any]]] = {
        "scan": [lambda x: pk.cumulative_sum(x, axis=axis)],
        "sum": [lambda x: pk.sum(x, axis=axis)],
        "sum_plus_one": [lambda x: pk.map_reduce("x + 1", x, axis=axis), lambda x: pk.sum(x + 1, axis=axis)],
        "argmin": [lambda x: pk.argmin(x, axis=axis)],
        "copy": [lambda x: x.copy()],
        "map": [lambda x: pk.map("x * 2 + 1", x), lambda x: x * 2 + 1],
        "find_all": [lambda x: pk.nonzero(x)[0]],
        "select": [lambda x: pk.filter("x > 0.5f", x), lambda x: x[x > 0.5]],
        "reverse": [lambda x: pk.flip(x, axis=axis).copy()],
        "sort": [lambda x: pk.sort(x, axis=axis)],
        "transpose": [lambda x: x.T.copy()],
        "randn": [lambda _: generator.standard_normal(task.shape, pk.float32)],
    }
    return known[task.operation]


def time_call(operation: Callable[[pk.Array], Any], x: pk.Array) -> float:
    """Time a call with its wait."""
    wait = x.device.queue.wait
    return float(peers.median_microseconds(lambda: (operation(x), wait())))


def time_ours(task: peers.Task) -> list[float]:
    """Check each spelling's result against NumPy's, and time it."""
    host = peers.from_uniform(np.random.default_rng(1).random(task.shape, "float32"), task.dtype).astype(task.dtype)
    x = pk.asarray(host)
    figures = []
    for operation in spellings(task):
        result = np.asarray(operation(x))
        if task.operation == "randn":
            np.testing.assert_allclose([result.mean(), result.var()], [0, 1], atol=0.01)
        else:
            expected = peers.operations(np, task.axis)[task.operation](host.astype("float64"))
            np.testing.assert_allclose(result, np.reshape(expected, result.shape), rtol=1e-5)
        figures.append(time_call(operation, x))
    return figures


def time_rows(names: list[str]) -> None:
    """Print a line for each row, and the means. The peers have a process of their own, which each row asks."""
    command = [sys.executable, peers.__file__, pk.Device().backend]
    ratios = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        assert program.stdout is not None
        for name in names:
            ours = time_ours(peers.Task.parse(name))
            print(name, file=program.stdin, flush=True)
            fields = program.stdout.readline().rstrip("\n").split("\t")
            answers = dict(zip(fields[::2], fields[1::2], strict=True))
            theirs = {peer: float(figure) for peer, figure in answers.items() if not figure.startswith("!")}
            if theirs:
                ratios.append((min(theirs.values()) / ours[0], min(theirs.values()) / ours[-1]))
            report(name, {"Polykern": ours[0]} | ({"unfused": ours[1]} if ours[1:] else {}) | answers | theirs)
    for label, column in zip(("", ", unfused"), zip(*ratios, strict=True), strict=False):
        mean = statistics.geometric_mean(column)
        print(
            f"speed over the fastest peer{label}: geometric mean {mean:.2f} of {len(column)}, least {min(column):.2f}"
        )


def time_launches() -> None:
    """Time the host's side of launches in batches, and single launches with their wait. The sides take turns."""
    x, y = pk.zeros(256, dtype=pk.float32), pk.zeros(256, dtype=pk.float32)
    kernel = pk.compile(SAXPY).saxpy
    sides: dict[str, tuple[peers.Job, peers.Job]] = {
        "Polykern": (lambda: kernel(2.0, x, y, 256, grid=1, block=256), x.device.queue.wait)
    }
    if x.device.backend == "cuda":
        import cupy

        raw = cupy.RawKernel(SAXPY, "saxpy")
        arguments = (np.float32(2), cupy.zeros(256, "float32"), cupy.zeros(256, "float32"), np.int32(256))
        sides["CuPy"] = (lambda: raw((1,), (256,), arguments), cupy.cuda.get_current_stream().synchronize)

    def batch(launch: peers.Job, wait: peers.Job, count: int, *, is_wait_timed: bool) -> float:
        start = time.perf_counter()
        for _ in range(count):
            launch()
        enqueued = time.perf_counter()
        wait()
        return ((time.perf_counter() if is_wait_timed else enqueued) - start) / count * 1e6

    for name, count in (("launch", 100), ("launch and wait", 1)):
        rounds = [[batch(*side, count, is_wait_timed=count == 1) for side in sides.values()] for _ in range(301)]
        report(name, dict(zip(sides, map(statistics.median, zip(*rounds, strict=True)), strict=True)))


def time_import() -> None:
    """Time the statement in new processes."""
    code = "import time; start = time.perf_counter(); import polykern; print((time.perf_counter() - start) * 1e6)"
    samples = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(9)]
    report("import", {"Polykern": statistics.median(samples)})


def report(name: str, figures: dict[str, Any]) -> None:
    """Print a row. A peer that can't run has its reason in place of a figure."""
    cells = (
        f"{side} {figure:.2f}" if isinstance(figure, float) else f"{side} {figure}" for side, figure in figures.items()
    )
    print(f"{name:40}", *cells, sep="   ", flush=True)


def main() -> None:
    """Run the rows that were asked for."""
    picks = re.compile(sys.argv[1] if sys.argv[1:] else "").search
    print(pk.Device().name, pk.Device().driver, sep=", ")
    if picks("import"):
        time_import()
    if picks("launch"):
        time_launches()
    if names := list(filter(picks, ROWS)):
        time_rows(names)


if __name__ == "__main__":
    main()
