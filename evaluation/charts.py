"""A report's curves, drawn."""

from collections.abc import Mapping, Sequence
from typing import Any

from evaluation.plot import Axis, Plot

Curve = Sequence[Mapping[str, Any]]


def calibration_plot(curve: Curve, name: str = "", earlier: Curve = (), earlier_name: str = "") -> str:
    plot = Plot("Calibration plot", Axis.of_shares("Predicted probability"), Axis.of_shares("Diagnosis was made"))
    plot.line([(0, 0), (1, 1)], "ideal")
    for point in curve:
        plot.line([(point["predicted"], point["low"]), (point["predicted"], point["high"])], "interval")
    for points, style, label in ((earlier, "earlier", earlier_name), (curve, "main", name)):
        plot.line([(point["predicted"], point["observed"]) for point in points], style, label if earlier else "")
        for point in points:
            tip = f"{point['n']:,} predictions averaging {point['predicted']:.1%}: {point['observed']:.1%} were right"
            plot.dot((point["predicted"], point["observed"]), style, tip)
    return plot.svg()


def roc_plot(roc: Mapping[str, Any]) -> str:
    plot = Plot("ROC curve", Axis.of_shares("False positive"), Axis.of_shares("True positive"))
    plot.line([(0, 0), (1, 1)], "ideal")
    plot.line(zip(roc["false_positive"], roc["true_positive"], strict=True), "main")
    return plot.svg()


def trend_plot(title: str, values: Mapping[int, float], live: int | None) -> str:
    """A measure by snapshot number, with the live snapshot marked."""
    numbers = sorted(values)
    ticks: dict[float, str] = {number: str(number) for number in numbers[:: 1 + len(numbers) // 10]}
    across = Axis("Snapshot", numbers[0] - 0.5, numbers[-1] + 0.5, ticks)
    plot = Plot(f"{title} by snapshot", across, Axis.around(title, list(values.values())), width=300, height=150)
    plot.line([(number, values[number]) for number in numbers], "main")
    for number in numbers:
        tip = f"Snapshot {number}{' (live)' * (number == live)}: {values[number]:.3f}"
        plot.dot((number, values[number]), "live" if number == live else "main", tip)
    return plot.svg()
