"""A form field for each finding, for entering a case or a check."""

import math
from collections.abc import Mapping
from typing import Any

from django import forms

from inference.cases import StoredAnswers, answer_array
from inference.errors import Refusal
from inference.reading import read_answer
from inference.vocabulary import Finding, Vocabulary, number_text

PREFIX = "answer-"  # no finding's code can clash with another field


class NumberField(forms.CharField):
    """Reads a number as a case file would."""

    def __init__(self, finding: Finding, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.finding = finding

    def clean(self, value: Any) -> float | None:
        try:
            number = read_answer(self.finding, super().clean(value))
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return None if math.isnan(number) else number


def answer_fields(vocabulary: Vocabulary) -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    for finding in vocabulary.asked_findings:
        label = f"{finding} ({finding.unit})" if finding.unit else str(finding)
        common: dict[str, Any] = {"label": label, "required": False}
        if finding.is_number:
            attrs = {"inputmode": "decimal", "autocomplete": "off", "placeholder": "Not asked", "class": "number"}
            fields[PREFIX + finding.code] = NumberField(finding, widget=forms.TextInput(attrs), **common)
        else:
            choices = [("", "Not asked"), *((answer.code, str(answer)) for answer in finding.shown_answers)]
            widget = forms.RadioSelect(attrs={"class": "choices"})
            fields[PREFIX + finding.code] = forms.ChoiceField(choices=choices, widget=widget, initial="", **common)
    return fields


def sections(vocabulary: Vocabulary) -> dict[str, list[Finding]]:
    """In examination order: a section stands where its first finding does."""
    grouped: dict[str, list[Finding]] = {}
    for finding in vocabulary.asked_findings:
        grouped.setdefault(finding.section or "Findings", []).append(finding)
    return grouped


def questions(vocabulary: Vocabulary, form: forms.BaseForm) -> dict[str, list[tuple[Finding, forms.BoundField]]]:
    return {name: [(f, form[PREFIX + f.code]) for f in asked] for name, asked in sections(vocabulary).items()}


def initial_answers(vocabulary: Vocabulary, answers: StoredAnswers) -> dict[str, str]:
    values = zip(vocabulary.findings, answer_array(vocabulary, [answers])[0].tolist(), strict=True)
    return {
        PREFIX + f.code: number_text(v) if f.is_number else str(f.stored(v)) for f, v in values if not math.isnan(v)
    }


def given_answers(cleaned: Mapping[str, Any]) -> dict[str, str | float]:
    answered = (name for name, value in cleaned.items() if name.startswith(PREFIX) and value not in ("", None))
    return {name.removeprefix(PREFIX): cleaned[name] for name in answered}
