#!/usr/bin/env python3
"""Turns saved benchmark results into the manual's tables and chart."""

import argparse
import re
import sys
from pathlib import Path

import chart
from lines import CHART, TABLES, Line, MissingFigureError
from results import PYTHON, Results

PAGES = ("README.md", "docs/performance.md")
CHART_FILE = "docs/performance.svg"
MARKED_TABLE = re.compile(r"^(<!-- table: (\S+) -->\n).*?^(?=<!-- end -->$)", re.DOTALL | re.MULTILINE)


def row_filter(backend: str) -> str:
    """Give the regular expression that makes polykern-bench run only the rows that the manual shows."""
    lines = (line for table in TABLES.values() for line in table if line.backend == backend)
    return "^(" + "|".join(dict.fromkeys(row for line in lines for row in line.row_names())) + ")$"


def duration(microseconds: float | None) -> str:
    """Give a time to three digits, in a unit that suits it."""
    if microseconds is None:
        return ""
    rounded = float(f"{microseconds:.3g}")
    unit, size = next((each for each in (("s", 1e6), ("ms", 1e3), ("µs", 1)) if rounded >= each[1]), ("ns", 1e-3))
    return f"{rounded / size:#.3g}".rstrip(".") + " " + unit


def table(lines: list[Line], results: Results, *, with_times: bool) -> str:
    """Give a Markdown table. One with times also names the machines."""
    figures = [line.figure(results) for line in lines]
    if with_times:
        machines = " and ".join(dict.fromkeys(figure.machine for figure in figures))
        rows = [f"On {machines}:", "", "| Job | Polykern | Peer | Peer's time | Speed |", "|---|--:|---|--:|--:|"]
    else:
        rows = ["| Job | Peer | Speed |", "|---|---|--:|"]
    for line, figure in zip(lines, figures, strict=True):
        middle = [duration(figure.time), line.peer_name(), duration(figure.peer_time)]
        speed = "" if figure.speed is None else f"{figure.speed:.2f}"
        rows.append("| " + " | ".join([line.job, *(middle if with_times else [line.peer_name()]), speed]) + " |")
    return "\n".join(rows) + "\n"


def chart_of(results: Results) -> str:
    """Give the chart's SVG."""
    bars = [chart.Bar(line.job, line.peer_name(), line.figure(results).speed or 1) for line in CHART]
    return chart.draw(bars, CHART[0].figure(results).machine)


def renew(root: Path, results: Results) -> None:
    """Rewrite each table, and the chart, for which the results are complete. Say what happened to each."""

    def renewed_table(marked: re.Match[str]) -> str:
        marker, name = marked.groups()
        if name not in TABLES:
            raise ValueError(f"a page asks for the table `{name}`; add it to lines.py, or remove its markers")
        try:
            text = table(TABLES[name], results, with_times=name != "headlines")
        except MissingFigureError as error:
            print(f"kept the table `{name}`: {error}")
            return marked[0]
        print(f"renewed the table `{name}`")
        return marker + text

    texts = {page: MARKED_TABLE.sub(renewed_table, (root / page).read_text(encoding="utf-8")) for page in PAGES}
    try:
        texts[CHART_FILE] = chart_of(results)
        print("renewed the chart")
    except MissingFigureError as error:
        print(f"kept the chart: {error}")
    for name, text in texts.items():
        draft = root / (name + ".new")
        draft.write_text(text, encoding="utf-8")
        draft.replace(root / name)


def main() -> None:
    """Run the command that was asked for."""
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    backends = sorted({line.backend for table in TABLES.values() for line in table} - {PYTHON})
    rows = commands.add_parser("rows", help="print the filter for polykern-bench that picks the manual's rows")
    rows.add_argument("backend", choices=backends)
    drawing = commands.add_parser("chart", help="print the chart as SVG")
    pages = commands.add_parser("pages", help=f"rewrite the tables of {' and '.join(PAGES)}, and {CHART_FILE}")
    pages.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[3], help="the checkout to change")
    for command in (drawing, pages):
        command.add_argument("files", nargs="+", type=Path, help="saved output of `polykern-bench --json` or bench.py")
    arguments = parser.parse_args()

    if arguments.command == "rows":
        print(row_filter(arguments.backend))
        return
    try:
        results = Results()
        for path in arguments.files:
            results.load(path)
        if arguments.command == "chart":
            sys.stdout.write(chart_of(results))
        else:
            renew(arguments.root, results)
    except (OSError, ValueError, MissingFigureError) as error:
        sys.exit(f"publish.py: {error}")


if __name__ == "__main__":
    main()
