"""A case file's `diagnoses` cell, in and out."""

import re
from collections.abc import Mapping
from typing import Literal

from inference.cases import DEFINITE, POSSIBLE
from inference.errors import Refusal, quoted
from inference.reading import BLANKS, plain
from inference.vocabulary import Vocabulary, folded

EmptyMeans = Literal["", "none", "unknown"]
NONE_OF_THESE, NOT_YET_KNOWN = "(none)", "(not yet known)"
_DOUBTFUL = r"(susp|suspected|poss|possible|prob|probable)\.?"
_DOUBT = re.compile(rf"^[?\s]+|\s*\(?\?+\)?$|^{_DOUBTFUL}\s+|[\s,]+\(?{_DOUBTFUL}\)?$", re.IGNORECASE)


def named_diagnoses(cell: str) -> list[tuple[str, float]]:
    names = filter(None, map(str.strip, cell.split(";")))
    return [(_DOUBT.sub("", name), POSSIBLE if _DOUBT.search(name) else DEFINITE) for name in names]


def names_nothing(cell: str, vocabulary: Vocabulary) -> bool:
    undeclared_blank = plain(cell.strip("; ")) in BLANKS and folded(cell) not in vocabulary.diagnosis_by_spelling
    return undeclared_blank or folded(cell) in (NONE_OF_THESE, NOT_YET_KNOWN)


def read_diagnoses(cell: str, vocabulary: Vocabulary, empty_means: EmptyMeans) -> dict[str, float] | None:
    """None when the diagnosis is not yet known."""
    if names_nothing(cell, vocabulary):
        meanings = {NONE_OF_THESE: "none"} | dict.fromkeys((NOT_YET_KNOWN, "?", "unknown", "not known"), "unknown")
        meaning = meanings.get(folded(cell), empty_means)
        if not meaning:
            raise Refusal(
                f"No diagnosis is given. Write {NONE_OF_THESE} or {NOT_YET_KNOWN}, or say what an empty cell means."
            )
        return {} if meaning == "none" else None
    diagnoses: dict[str, float] = {}
    for name, certainty in named_diagnoses(cell):
        if diagnoses.setdefault(vocabulary.diagnosis(name).code, certainty) != certainty:
            raise Refusal(f"{quoted(name)} is there as both definite and possible.")
    return diagnoses


def diagnoses_cell(diagnoses: Mapping[str, float] | None) -> str:
    if diagnoses is None:
        return NOT_YET_KNOWN
    return "; ".join(code + "?" * (diagnoses[code] == POSSIBLE) for code in sorted(diagnoses)) or NONE_OF_THESE
