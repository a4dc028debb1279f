"""A report's curves, drawn."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from evaluation.plot import Axis, Plot
from inference.knowledge import Knowledge
from inference.vocabulary import Diagnosis, Finding

Curve = Sequence[Mapping[str, Any]]


def calibration_plot(
    curve: Curve, name: str = "", earlier: Curve = (), earlier_name: str = "", width: int = 380
) -> str:
    plot = Plot(
        "Calibration plot",
        Axis.of_shares("Predicted probability"),
        Axis.of_shares("Diagnosis was made"),
        width,
        round(0.8 * width),
    )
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


def ratio_curve(knowledge: Knowledge, finding: Finding, diagnosis: Diagnosis) -> str:
    """A number's likelihood ratio in force, step by step over its range."""
    model = knowledge.model()
    if not (cuts := list(model.grid.cuts[finding.code])):
        return ""
    margin = (cuts[-1] - cuts[0]) / len(cuts) or 1
    first = cuts[0] - margin if finding.minimum is None else max(cuts[0] - margin, min(finding.minimum, cuts[0]))
    edges = [first, *cuts, cuts[-1] + margin]
    logs = np.log10(model.ratios[model.grid.rows(finding), knowledge.vocabulary.diagnosis_by_code[diagnosis.code]])
    ratios = Axis("Likelihood ratio", -1.5, 1.5, {math.log10(tick): f"{tick:g}" for tick in (0.1, 0.3, 1, 3, 10)})
    across = Axis.around(finding.unit or str(finding), edges, margin=0)
    plot = Plot(f"Likelihood ratio of {finding} for {diagnosis}", across, ratios, width=300, height=170)
    plot.line([(across.low, 0), (across.high, 0)], "ideal")
    plot.line([(x, y) for ends, y in zip(pairwise(edges), logs.tolist(), strict=True) for x in ends], "main")
    return plot.svg()
