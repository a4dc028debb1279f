"""Reported figures as the cells of a form or of a table's row, in and out."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from inference.bands import Band
from inference.edits import Edit, Reported
from inference.errors import Refusal, quoted
from inference.grammar import parse_condition
from inference.reading import read_choice, read_number
from inference.reported.entries import entry_of
from inference.vocabulary import Vocabulary, folded, number_text

_OWN = fields(Reported)[len(fields(Edit)) :]
COLUMNS = [*(field.name for field in _OWN), "source"]
NUMBERS = {field.name for field in _OWN if field.default is None}


def read_entry(typed: Mapping[str, str], vocabulary: Vocabulary, *, decimal_comma: bool = False) -> Reported:
    """Names become codes and conditions are spelled one way, so that the same entry always has the same key."""
    given: dict[str, Any] = {name: text for name in COLUMNS if (text := typed.get(name, "").strip())}
    for name, text in given.items():
        try:
            if name in NUMBERS:
                given[name] = read_number(text, decimal_comma=decimal_comma)
            else:
                given[name] = _read(name, text, typed.get("finding", "").strip(), vocabulary)
        except Refusal as refusal:
            raise Refusal(f"In {quoted(name)}: {refusal}") from None
    return entry_of(Reported(**given), vocabulary).edit


def _read(name: str, text: str, finding: str, vocabulary: Vocabulary) -> str:
    if name in ("finding", "over"):
        return vocabulary.finding(text).code
    if name == "diagnosis":
        return vocabulary.diagnosis(text).code
    if name == "when":
        return parse_condition(text, vocabulary).text()
    if name == "answer" and finding:
        own, parts = vocabulary.finding(finding), [part.strip() for part in text.split(";")]
        codes = (Band.parse(p).code if own.is_number else str(own.stored(read_choice(own, p))) for p in parts)
        return "; ".join(sorted(set(codes)))
    return folded(text) if name in ("form", "status") else text


def cells_of(entry: Reported) -> dict[str, str]:
    values = {name: getattr(entry, name) for name in COLUMNS}
    return {name: "" if v is None else number_text(v) if name in NUMBERS else v for name, v in values.items()}
