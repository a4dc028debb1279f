"""A report's opening, in plain words."""

from typing import Any

from inference.vocabulary import Vocabulary

# With many diagnoses, some interval leaves out 1 by chance. A diagnosis is named only when it is clearly further off.
CLEARLY_OFF = 1.15


def verdict(report: dict[str, Any], vocabulary: Vocabulary) -> tuple[str, bool]:
    """One sentence on whether the probabilities can be taken at their word, and whether it is a warning."""
    if not report["cases"] or report["overall"]["too_few"]:
        return "There are too few cases to say whether its probabilities are right.", True
    overall, faults = report["overall"], []
    for measure, below, above in (
        ("slope", "too extreme", "too cautious"),
        ("observed_over_expected", "too high overall", "too low overall"),
    ):
        value, low, high = (overall[measure][part] for part in ("value", "low", "high"))
        # With very many cases, a departure can be certain and still too small to matter.
        if low is not None and not low <= 1 <= high and abs(value - 1) > 0.05:
            faults.append(below if value < 1 else above)
    for diagnosis in vocabulary.shown_diagnoses:
        ratio = report["diagnoses"][diagnosis.code].get("observed_over_expected", {})
        if ratio.get("low") is not None and (ratio["high"] < 1 / CLEARLY_OFF or ratio["low"] > CLEARLY_OFF):
            faults.append(f"too {'high' if ratio['high'] < 1 else 'low'} for {diagnosis}")
    if faults:
        return f"Its probabilities are {', and '.join(faults)}.", True
    slope = overall["slope"]
    if slope["low"] is None or slope["high"] - slope["low"] > 0.5:
        return "No fault shows in its probabilities, but these cases are too few to be sure.", False
    return "Its probabilities are about right.", False
