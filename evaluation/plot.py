"""A small SVG canvas. A chart takes well under a millisecond, so pages can redraw one at each key press.

Colours come from CSS classes, and so follow the page's theme. All text is escaped.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

Point = tuple[float, float]
LEFT, RIGHT, TOP, BOTTOM = 52, 16, 10, 40


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Mapping[float, str]

    @classmethod
    def of_shares(cls, title: str) -> Axis:
        return cls(title, 0, 1, {step / 5: f"{step * 20}%" for step in range(6)})

    @classmethod
    def around(cls, title: str, values: Sequence[float], margin: float = 0.04) -> Axis:
        """With round ticks that span the values."""
        # The margin keeps a trifling change from filling the chart.
        margin = margin * max(abs(value) for value in values) or 0.01 * (min(values) == max(values))
        low, high = min(values) - margin * (min(values) != 0), max(values) + margin
        span = high - low
        power = 10 ** math.floor(math.log10(span / 4))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= span / 5)
        first = math.floor(low / step)
        ticks = [step * at for at in range(first, max(math.ceil(high / step), first + 1) + 1)]
        return cls(title, ticks[0], ticks[-1], {tick: f"{tick:zg}" for tick in ticks})

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


class Plot:
    def __init__(self, label: str, x: Axis, y: Axis, width: int = 380, height: int = 300) -> None:
        self.label, self.x, self.y, self.width, self.height = label, x, y, width, height
        self._parts: list[str] = []
        self._legend: list[tuple[str, str]] = []
        for tick, text in x.ticks.items():
            self.line([(tick, y.low), (tick, y.high)], "grid")
            self._text(self._at((tick, y.low))[0], height - BOTTOM + 16, text)
        for tick, text in y.ticks.items():
            self.line([(x.low, tick), (x.high, tick)], "grid")
            self._text(LEFT - 6, self._at((x.low, tick))[1] + 4, text, 'text-anchor="end"')
        self._text((LEFT + width - RIGHT) / 2, height - 6, x.title)
        self._text(-(TOP + height - BOTTOM) / 2, 12, y.title, 'text-anchor="middle" transform="rotate(-90)"')

    def line(self, points: Iterable[Point], style: str, name: str = "") -> None:
        path = " ".join("{:.1f},{:.1f}".format(*self._at(point)) for point in points)
        self._parts.append(f'<polyline class="{style}" fill="none" points="{path}"/>')
        if name:
            self._legend.append((name, style))

    def dot(self, point: Point, style: str, tip: str) -> None:
        x, y = self._at(point)
        self._parts.append(
            f'<circle class="{style}" cx="{x:.1f}" cy="{y:.1f}" r="3.5"><title>{escape(tip)}</title></circle>'
        )

    def svg(self) -> str:
        """A legend goes below the axes, where it hides no data."""
        legend, x = [], LEFT
        for name, style in self._legend:
            y = self.height + 12
            legend.append(f'<polyline class="{style}" points="{x},{y - 4} {x + 18},{y - 4}"/>')
            legend.append(f'<text x="{x + 23}" y="{y}">{escape(name)}</text>')
            x += 36 + 6 * len(name)
        box = f"0 0 {self.width} {self.height + 20 * bool(legend)}"
        size = f'style="max-width:{1.2 * self.width:.0f}px"'
        head = f'<svg class="plot" viewBox="{box}" {size} role="img" aria-label="{escape(self.label)}">'
        return "".join([head, *self._parts, *legend, "</svg>"])

    def _at(self, point: Point) -> Point:
        across, up = self.x.share(point[0]), self.y.share(point[1])
        return LEFT + across * (self.width - LEFT - RIGHT), self.height - BOTTOM - up * (self.height - TOP - BOTTOM)

    def _text(self, x: float, y: float, text: str, more: str = 'text-anchor="middle"') -> None:
        self._parts.append(f'<text x="{x:.1f}" y="{y:.1f}" {more}>{escape(text)}</text>')
