"""Draws speeds as bars on a logarithmic axis, in SVG."""

import math
from dataclasses import dataclass
from html import escape

WIDTH, PLOT_LEFT, PLOT_RIGHT = 880, 400, 830
PLOT_TOP, BAR_PITCH, BAR_HEIGHT = 70, 36, 18

# An image can't know its page's colour, so the chart brings its own background.
STYLE = """
text { font: 14px sans-serif; fill: #1f2328 }
.title { font-size: 16px; font-weight: bold }
.note { font-size: 12px; fill: #59636e }
.panel { fill: #ffffff; stroke: #d1d9e0 }
.grid { stroke: #d1d9e0 }
.equal { stroke: #59636e }
.faster { fill: #2f81f7 }
.slower { fill: #db6d28 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .note { fill: #9198a1 }
  .panel { fill: #0d1117; stroke: #3d444d }
  .grid { stroke: #3d444d }
  .equal { stroke: #9198a1 }
}"""


@dataclass(frozen=True)
class Bar:
    """A job, and how many times as fast as the peer Polykern does it."""

    job: str
    peer: str
    speed: float


def _text(x: float, y: float, text: str, anchor: str = "start", kind: str = "label") -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def draw(bars: list[Bar], machine: str) -> str:
    """Give the chart's document, with the fastest job first. Bars start at the speed 1."""
    powers = [math.log2(bar.speed) for bar in bars]
    lowest, highest = math.floor(min(*powers, -1)), math.ceil(max(*powers, 1))
    bottom = PLOT_TOP + BAR_PITCH * len(bars)
    height = bottom + 56

    def x_of(power: float) -> float:
        return PLOT_LEFT + (power - lowest) / (highest - lowest) * (PLOT_RIGHT - PLOT_LEFT)

    title = "Polykern's speed relative to its peers"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<title>{title}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="panel" x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="8"/>',
        _text(20, 30, title, kind="title"),
        _text(20, 50, machine, kind="note"),
        _text(x_of(0), bottom + 40, "the peer's time divided by Polykern's; above 1 is faster", "middle", "note"),
    ]
    for power in range(lowest, highest + 1):
        kind = "grid" if power else "equal"
        parts.append(f'<path class="{kind}" d="M{x_of(power):.1f} {PLOT_TOP}V{bottom}"/>')
        parts.append(
            _text(x_of(power), bottom + 18, f"1/{2**-power}" if power < 0 else f"{2**power}", "middle", "note")
        )
    for place, bar in enumerate(sorted(bars, key=lambda bar: -bar.speed)):
        top = PLOT_TOP + BAR_PITCH * place
        left, right = sorted((x_of(0), x_of(math.log2(bar.speed))))
        kind = "faster" if bar.speed >= 1 else "slower"
        parts += [
            _text(20, top + 15, bar.job),
            _text(20, top + 29, f"peer: {bar.peer}", kind="note"),
            f'<rect class="{kind}" x="{left:.1f}" y="{top + 9}" width="{right - left:.1f}" height="{BAR_HEIGHT}"/>',
            _text(right + 6, top + 23, f"{bar.speed:.2f}", kind="speed"),
        ]
    return "\n".join([*parts, "</svg>", ""])
