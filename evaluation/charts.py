"""A report's curves, drawn."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from evaluation.plot import Axis, Plot
from evaluation.prevalence_curve import PROBABILITIES, prevalence_curve
from evaluation.significance import Group
from inference.knowledge import Knowledge
from inference.vocabulary import Diagnosis, Finding

SMALL = 300
Curve = Sequence[Mapping[str, Any]]


def _on_shares(label: str, across: str, up: Axis, width: int = SMALL) -> Plot:
    return Plot(label, Axis.of_shares(across), up, width, round(0.8 * width))


def _diagonal_and_intervals(plot: Plot, curve: Curve = ()) -> None:
    plot.line([(0, 0), (1, 1)], "ideal")
    for point in curve:
        if point["low"] is not None:
            plot.line([(point["predicted"], point["low"]), (point["predicted"], point["high"])], "interval")


def _calibration(curve: Curve, width: int, spread: Sequence[int] = ()) -> Plot:
    plot = _on_shares("Calibration plot", "Predicted probability", Axis.of_shares("Diagnosis was made"), width)
    for at, count in enumerate(spread):
        # By the square root, or the many predictions near 0 would flatten all the others.
        middle = (at + 0.5) / len(spread)
        plot.line([(middle, 0), (middle, 0.25 * math.sqrt(count / max(spread)))], "spread")
    _diagonal_and_intervals(plot, curve)
    return plot


def _draw(plot: Plot, curve: Curve, style: str, name: str = "") -> None:
    plot.line([(point["predicted"], point["observed"]) for point in curve], style, name)
    for point in curve:
        tip = f"{point['n']:,} predictions averaging {point['predicted']:.1%}: {point['observed']:.1%} were right"
        plot.dot((point["predicted"], point["observed"]), style, tip)


def calibration_plot(measures: Mapping[str, Any]) -> str:
    plot = _calibration(measures["calibration"], SMALL, measures.get("spread", ()))
    _draw(plot, measures["calibration"], "main")
    return plot.svg()


def overlay_plot(pair: Mapping[str, Any], before: object, after: object, width: int = SMALL) -> str:
    plot = _calibration(pair["after"]["calibration"], width)
    _draw(plot, pair["before"]["calibration"], "earlier", str(before))
    _draw(plot, pair["after"]["calibration"], "main", str(after))
    return plot.svg()


def prevalence_plot(fit: Mapping[str, Any]) -> str:
    plot = _on_shares("Prevalence against probability", "Predicted probability", Axis.of_shares("Prevalence"))
    _diagonal_and_intervals(plot, fit["observed"])
    curve = prevalence_curve(Group(**fit["having"]), Group(**fit["others"]))
    plot.line(zip(PROBABILITIES[::2].tolist(), curve[::2].tolist(), strict=True), "earlier", "Fitted betas")
    _draw(plot, fit["observed"], "main", "Observed")
    return plot.svg()


def roc_plot(roc: Mapping[str, Any]) -> str:
    plot = _on_shares("ROC curve", "False positive", Axis.of_shares("True positive"))
    _diagonal_and_intervals(plot)
    plot.line(zip(roc["false_positive"], roc["true_positive"], strict=True), "main")
    return plot.svg()


def decision_plot(curve: Mapping[str, list[float]]) -> str:
    best = max(*curve["model"], *curve["everyone"], 1e-3)
    benefit = Axis.around("Net benefit", [-best / 10, best])
    plot = _on_shares("Decision curve", "Threshold for acting", benefit)
    plot.line(zip(curve["threshold"], curve["model"], strict=True), "main", "Model")
    everyone = [point for point in zip(curve["threshold"], curve["everyone"], strict=True) if point[1] >= benefit.low]
    plot.line(everyone, "earlier", "Everyone")
    plot.line([(0, 0), (1, 0)], "ideal", "Nobody")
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
