"""Which of the benchmark's rows the manual shows, and under what names."""

import statistics
from dataclasses import dataclass

from results import FASTEST, PYTHON, Figure, Results


class MissingFigureError(Exception):
    """The results lack a row that a line needs."""


@dataclass(frozen=True)
class Line:
    """A line of a table, or a bar of the chart. With several rows, it shows the geometric mean of their speeds."""

    backend: str
    job: str
    rows: str  # separated by commas, unless they are of the Python package's benchmark
    peer: str = ""

    def row_names(self) -> list[str]:
        """Give the rows' names."""
        return [self.rows] if self.backend == PYTHON else self.rows.split(",")

    def peer_name(self) -> str:
        """Give the peer's name for a reader who has not seen the benchmark's whole table."""
        return "fastest of PyTorch, CuPy, JAX" if self.peer == FASTEST else self.peer

    def figure(self, results: Results) -> Figure:
        """Look up the line's figure. A mean needs every one of its rows."""
        figures = []
        for row in self.row_names():
            if (figure := results.figures.get((self.backend, row, self.peer))) is None:
                beside = f" beside {self.peer}" if self.peer else ""
                raise MissingFigureError(f"the results have no `{row}` on {self.backend}{beside}")
            figures.append(figure)
        if len(figures) == 1:
            return figures[0]
        return Figure(figures[0].machine, speed=statistics.geometric_mean(each.speed or 0 for each in figures))


def _rows(pattern: str, names: str) -> str:
    return ",".join(pattern.format(name) for name in names.split())


DRIVER = "CUDA driver"
TEN_KERNELS = (
    _rows("large/{}", "saxpy transpose reduction matmul nbody black_scholes softmax histogram")
    + ",integration/byval/slices=3,integration/volumerhs"
)
BARRIER_KERNELS = _rows("large/{}", "transpose reduction matmul nbody softmax histogram")
DIVERGENT_LOOPS = _rows("divergent/{}", "mandelbrot ray_march monte_carlo binary_search")
SMALL = "peer/small/{}/float32/512000/axis=0"
LARGE = "peer/large/{}/float32/268435456/axis=0"
SUM_SCAN_SORT = _rows(LARGE, "sum scan sort")

CUDA_KERNELS = Line("cuda", "Ten kernels on CUDA", TEN_KERNELS, "NVRTC")
VULKAN_KERNELS = Line("vulkan", "Ten kernels on Vulkan", TEN_KERNELS, "NVRTC")
LAUNCH = Line("cuda", "Launch with four checked arguments", "launch/four_arguments", DRIVER)
GRAPH = Line("cuda", "Launch within a graph of 1,000", "launch/graph_of_1000", DRIVER)
ALLOCATE = Line("cuda", "Allocate and free 1 MiB", "pool/1MiB", DRIVER)
UPLOAD = Line("cuda", "Upload 1 GiB of pageable memory", "upload/1GiB", DRIVER)
DOWNLOAD = Line("cuda", "Download 1 GiB to pageable memory", "download/1GiB", DRIVER)
COMPILE = Line("cuda", "Compile and load a reduction kernel", "compile/cold/reduction", "NVRTC")
SMALL_ARRAYS = Line(PYTHON, "43 array jobs from Python, up to 3 million elements", "mean of 43", FASTEST)
LARGE_ARRAYS = Line("cuda", "Sum, scan and sort of 2^28 floats", SUM_SCAN_SORT, "CUB")
FIRST_SUM = Line("cuda", "First array sum, with empty caches", "first_use/sum/float32/1000x512/axis=1", "CuPy")

HEADLINES = [CUDA_KERNELS, VULKAN_KERNELS, LAUNCH, ALLOCATE, UPLOAD, DOWNLOAD, SMALL_ARRAYS, LARGE_ARRAYS]
CHART = [*HEADLINES, GRAPH, COMPILE, FIRST_SUM]

# By the names in the pages' markers.
TABLES = {
    "headlines": HEADLINES,
    "cuda": [
        CUDA_KERNELS,
        Line("cuda", "Kernel with slice checks", "slice/large", "unchecked"),
        LAUNCH,
        Line("cuda", "Launch and wait", "launch/and_wait", DRIVER),
        GRAPH,
        ALLOCATE,
        Line("cuda", "Upload 4 bytes", "upload/4B", DRIVER),
        Line("cuda", "Upload 1 MiB of pageable memory", "upload/1MiB", DRIVER),
        UPLOAD,
        DOWNLOAD,
        COMPILE,
        Line("cuda", "Load that kernel from the disk cache", "compile/warm/reduction"),
        Line("cuda", "New process to first result, cache warm", "latency/ttfp/warm", DRIVER),
    ],
    "vulkan": [
        VULKAN_KERNELS,
        Line("vulkan", "Launch with four checked arguments", "launch/four_arguments"),
        Line("vulkan", "Launch and wait", "launch/and_wait", "Vulkan driver"),
        Line("vulkan", "Upload 1 GiB of pageable memory", "upload/1GiB"),
        Line("vulkan", "Compile and load a reduction kernel", "compile/cold/reduction"),
    ],
    "arrays": [
        Line("cuda", "Sum 512,000 floats", SMALL.format("sum"), FASTEST),
        Line("cuda", "Scan 512,000 floats", SMALL.format("scan"), FASTEST),
        Line("cuda", "Sort 512,000 floats", SMALL.format("sort"), FASTEST),
        Line("cuda", "Sum 2^28 floats", LARGE.format("sum"), "CUB"),
        Line("cuda", "Scan 2^28 floats", LARGE.format("scan"), "CUB"),
        Line("cuda", "Sort 2^28 floats", LARGE.format("sort"), "CUB"),
        Line("cuda", "Compute `x * 2 + 1` on 2^28 floats", LARGE.format("map"), "plain copy"),
    ],
    "python": [
        SMALL_ARRAYS,
        Line(PYTHON, "The least favourable of the 43", "least of 43", FASTEST),
        Line(PYTHON, "The 43 jobs with plain operators", "mean of 43, unfused", FASTEST),
        Line(PYTHON, "Launch with four checked arguments", "launch", "CuPy"),
        Line(PYTHON, "Launch and wait", "launch and wait", "CuPy"),
        Line(PYTHON, "`import polykern`", "import"),
    ],
    "openmp": [
        Line("cpu", "saxpy, small", "small/saxpy", "OpenMP"),
        Line("cpu", "saxpy, large", "large/saxpy", "OpenMP"),
        Line("cpu", "Five-point stencil, small", "small/stencil", "OpenMP"),
        Line("cpu", "Five-point stencil, large", "large/stencil", "OpenMP"),
    ],
    "pocl": [
        Line("cpu", "Six large kernels", BARRIER_KERNELS, "PoCL 7"),
        Line("cpu", "The `volumerhs` kernel", "integration/volumerhs", "PoCL 7"),
    ],
    "divergent": [
        Line("cpu", "Mandelbrot set", "divergent/mandelbrot", "OpenMP"),
        Line("cpu", "Ray marching", "divergent/ray_march", "OpenMP"),
        Line("cpu", "Monte Carlo paths", "divergent/monte_carlo", "OpenMP"),
        Line("cpu", "Binary search", "divergent/binary_search", "OpenMP"),
        Line("cpu", "Those four", DIVERGENT_LOOPS, "ISPC"),
        Line("cpu", "Those four", DIVERGENT_LOOPS, "PoCL 7"),
        Line("cpu", "A grid-stride loop", "divergent/grid_stride", "OpenMP"),
        Line("cpu", "Sparse product, a warp for each row", "divergent/sparse_product", "OpenMP"),
        Line("cpu", "Histogram with float atomics", "divergent/float_histogram", "OpenMP"),
    ],
    "numpy": [
        Line("cpu", "Sum 2^26 floats", LARGE.format("sum"), "NumPy"),
        Line("cpu", "Sort 2^26 floats", LARGE.format("sort"), "NumPy"),
    ],
    "weak-cuda": [
        FIRST_SUM,
        Line("cuda", "First array sort, with empty caches", "first_use/sort/float32/512000/axis=0", "CuPy"),
        Line(
            "cuda",
            "Scan a column-major `int64` array",
            "random_shape/scan/int64/5x3x4473924/axis=1/column-major",
            "plain copy",
        ),
        Line(
            "cuda",
            "Transpose a strided `float16` array",
            "random_shape/transpose/float16/3x3x7456540/axis=2/step=2/column-major",
            "plain copy",
        ),
        Line("cuda", "`erf` of doubles", "math/erf/double", "NVRTC"),
    ],
    "weak-vulkan": [
        Line("vulkan", "saxpy, small", "small/saxpy", "NVRTC"),
        Line("vulkan", "Short kernel and its wait", "kernel/indexing", "NVRTC"),
        Line("vulkan", "Short kernel within a graph of 1,000", "launch/graph_of_1000_saxpy", "NVRTC"),
        Line("vulkan", "`sqrt` of doubles", "math/sqrt/double", "NVRTC"),
        Line("vulkan", "New process to first result, cache warm", "latency/ttfp/warm", "Vulkan driver"),
    ],
}
