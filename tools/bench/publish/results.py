"""Reads the saved output of `polykern-bench --json` and of the Python package's benchmark."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

# Stands in for the backend of the Python package's benchmark.
PYTHON = "python"
FASTEST = "fastest of these"


@dataclass(frozen=True)
class Figure:
    """Polykern's microseconds beside a peer's. A mean of several rows has only a speed."""

    machine: str
    time: float | None = None
    peer_time: float | None = None
    speed: float | None = None


@dataclass
class Results:
    """The figures of several runs, by backend, row and peer. A row without a peer has "" for one."""

    figures: dict[tuple[str, str, str], Figure] = field(default_factory=dict)

    def load(self, path: Path) -> None:
        """Add a file's figures, in place of earlier ones for the same rows."""
        text = path.read_text(encoding="utf-8-sig")
        try:
            found = _from_json(text) if text.lstrip().startswith("{") else _from_python_report(text)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is not a benchmark's whole output ({error!r}); run the benchmark again") from None
        if not found:
            raise ValueError(f"{path} holds no timings; save the output of `polykern-bench --json` or of bench.py")
        self.figures |= found


def _from_json(text: str) -> dict[tuple[str, str, str], Figure]:
    run = json.loads(text)
    machine = f"{run['device']} ({run['driver']})"
    figures = {}
    for row in run["rows"]:
        if row.get("unit") == "us":
            figure = Figure(machine, row["value"], row.get("peer_value"), row.get("speed"))
            figures[run["backend"], row["row"], row.get("peer", "")] = figure
    return figures


def _from_python_report(text: str) -> dict[tuple[str, str, str], Figure]:
    heading, _, rest = text.partition("\n")
    device, _, driver = heading.rpartition(", ")
    machine = f"{device} ({driver})"
    figures = {}
    for line in rest.splitlines():
        if mean := re.fullmatch(r"speed over the fastest peer(.*): geometric mean (\S+) of (\d+), least (\S+)", line):
            kind, speed, count, least = mean.groups()
            figures[PYTHON, f"mean of {count}{kind}", FASTEST] = Figure(machine, speed=float(speed))
            figures[PYTHON, f"least of {count}{kind}", FASTEST] = Figure(machine, speed=float(least))
            continue
        row, *cells = re.split(" {3,}", line)
        times = {cell[1]: float(cell[2]) for text in cells if (cell := re.fullmatch(r"(\w+) ([\d.]+)", text))}
        if time := times.pop("Polykern", None):
            figures[PYTHON, row, ""] = Figure(machine, time)
            for peer, peer_time in times.items():
                figures[PYTHON, row, peer] = Figure(machine, time, peer_time, peer_time / time)
    return figures
