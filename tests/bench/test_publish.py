"""Checks the tables and the chart that tools/bench/publish makes. The argument is the path of polykern-bench."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
BENCH = sys.argv.pop(1)
PEERS = ["", "NVRTC", "CUDA driver", "Vulkan driver", "Polykern on CUDA", "unchecked", "plain copy", "fastest of these"]
PEERS += ["CUB", "cuBLAS", "CuPy", "OpenMP", "ISPC", "PoCL 7", "NumPy"]
PYTHON_REPORT = """Acme <1> & Co, driver 9
import                                     Polykern 999.70
launch                                     Polykern 4.00   CuPy 6.00
launch and wait                            Polykern 10.00   CuPy 11.00
sum/float32/512000/axis=0                  Polykern 10.00   PyTorch !No module named 'torch'   CuPy 20.00
speed over the fastest peer: geometric mean 4.00 of 43, least 1.50
speed over the fastest peer, unfused: geometric mean 2.25 of 43, least 1.25
"""


def publish(*arguments):
    command = [sys.executable, "-B", ROOT / "tools/bench/publish/publish.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def wanted_rows(backend):
    return publish("rows", backend).stdout.strip()


class Publish(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" café")))
        (self.root / "docs").mkdir()
        for page in ("README.md", "docs/performance.md", "docs/performance.svg"):
            shutil.copy(ROOT / page, self.root / page)
        self.python = self.root / "python.txt"
        self.python.write_text(PYTHON_REPORT, encoding="utf-8-sig", newline="\r\n")

    def saved_run(self, backend, failed=None):
        """Save a run in which Polykern is twice as fast as every peer, except in the large saxpy and a first sum."""
        speeds = {"large/saxpy": 2048, "first_use/sum/float32/1000x512/axis=1": 0.25}
        rows = []
        for row in wanted_rows(backend)[2:-2].split("|"):
            speed = speeds.get(row, 2)
            for peer in PEERS:
                beside = {"peer": peer, "peer_value": 0.75 * speed, "speed": speed} if peer else {}
                rows.append(
                    {"row": row} | ({"error": "no"} if row == failed else {"unit": "us", "value": 0.75} | beside)
                )
        path = self.root / f"{backend}.json"
        path.write_text(json.dumps({"backend": backend, "device": "Acme <1> & Co", "driver": "driver 9", "rows": rows}))
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def test_the_benchmark_has_every_row_that_the_manual_shows(self):
        for backend in ("cuda", "vulkan", "cpu"):
            listed = subprocess.check_output([BENCH, "--list", wanted_rows(backend)], text=True)
            assert sorted(listed.splitlines()) == sorted(wanted_rows(backend)[2:-2].split("|"))

    def test_the_benchmarks_own_output_is_understood(self):
        saved = self.root / "real.json"
        environment = os.environ | {"POLYKERN_BACKEND": "cpu"}
        saved.write_bytes(subprocess.check_output([BENCH, "--json", "^pool/1MiB$"], env=environment))
        assert publish("pages", "--root", self.root, saved).returncode == 0

    def test_complete_results_renew_every_table_and_leave_the_prose(self):
        files = [*map(self.saved_run, ("cuda", "vulkan", "cpu")), self.python]
        before = self.read("docs/performance.md")
        report = publish("pages", "--root", self.root, *files).stdout
        assert "kept" not in report
        page = self.read("docs/performance.md")
        assert "| Allocate and free 1 MiB | 750 ns | CUDA driver | 1.50 µs | 2.00 |" in page
        assert "| Launch with four checked arguments | 4.00 µs | CuPy | 6.00 µs | 1.50 |" in page
        assert "| `import polykern` | 1.00 ms |" in page
        # Nine speeds of 2 and one of 2^11.
        assert "| Ten kernels on CUDA | NVRTC | 4.00 |" in self.read("README.md")

        def prose(text):
            return [line for line in text.splitlines() if not line.startswith(("|", "On "))]

        assert prose(page) == prose(before)
        assert self.read("docs/performance.svg") == publish("chart", *files).stdout

    def test_bars_start_at_one_on_a_logarithmic_axis(self):
        drawn = publish("chart", self.saved_run("cuda"), self.saved_run("vulkan"), self.python).stdout
        svg = ElementTree.fromstring(drawn)
        assert "Acme <1> & Co (driver 9)" in svg.itertext()
        speeds = [float(text.text) for text in svg.findall("*[@class='speed']")]
        bars = [part for part in svg if part.get("class") in {"faster", "slower"}]
        spans = {speed: (float(bar.get("x")), float(bar.get("width"))) for speed, bar in zip(speeds, bars, strict=True)}
        assert list(spans) == [4, 2, 0.25]
        one, doubling = spans[2]
        for found, expected in zip(
            (*spans[4], *spans[0.25]), (one, 2 * doubling, one - 2 * doubling, 2 * doubling), strict=True
        ):
            assert abs(found - expected) < 0.3

    def test_a_failed_row_keeps_what_needs_it(self):
        files = [self.saved_run("cuda", failed="large/softmax"), self.saved_run("vulkan"), self.python]
        report = publish("pages", "--root", self.root, *files).stdout
        assert "kept the table `headlines`: the results have no `large/softmax` on cuda beside NVRTC" in report
        assert "renewed the table `vulkan`" in report
        for name in ("README.md", "docs/performance.svg"):
            assert self.read(name) == (ROOT / name).read_text(encoding="utf-8")
        assert publish("chart", *files).returncode == 1

    def test_a_file_that_holds_no_results_changes_nothing(self):
        for text in ("", '{"backend": "cuda", "rows": [', "Backend `cuda` on Acme\n| small/saxpy | 2.89 us |\n"):
            (self.root / "bad").write_text(text)
            run = publish("pages", "--root", self.root, self.saved_run("cuda"), self.root / "bad")
            assert run.returncode == 1
            assert str(self.root / "bad") in run.stderr
            assert self.read("docs/performance.md") == (ROOT / "docs/performance.md").read_text(encoding="utf-8")


if __name__ == "__main__":
    unittest.main()
