"""What each column of a file seems to be, for the user to correct before importing."""

from collections import Counter
from dataclasses import dataclass

from inference.errors import Refusal
from inference.reading import BLANKS, plain
from inference.vocabulary import Vocabulary, folded
from kb.files.choices import FINDING, Choices
from kb.files.columns import sort_columns
from kb.files.guessing import guessed_kind, why_no_finding
from kb.files.mapping import as_code, diagnosis_names, mapped, role_of, spellings_by_code
from kb.files.table import Table

MOST_SPELLINGS = 30


@dataclass(frozen=True)
class Surveyed:
    header: str
    role: str
    is_said: bool  # by the user, rather than guessed
    why_ignored: str
    blank: int
    distinct: int
    found: list[tuple[str, int, str]]  # each text, how often it is there, and what it was said to count as
    blank_codes: str


def survey(table: Table, choices: Choices, vocabulary: Vocabulary) -> list[Surveyed]:
    known = sort_columns(table, vocabulary)
    roles = {header: role for role, header in known.roles.items()} | dict.fromkeys(known.outcomes, "outcome")
    roles |= {header: FINDING + finding.code for header, finding in known.findings.items()}
    surveyed = []
    for header, cells in table.columns.items():
        role, uses, why = role_of(header, choices, vocabulary) or roles.get(header, ""), Counter(cells), ""
        if not role:
            answers = _as_reread(table, header, choices)
            role = "ignored" if (why := why_no_finding(header, answers)) else guessed_kind(answers)
        blank = sum(count for text, count in uses.items() if plain(text) in BLANKS)
        texts = (
            diagnosis_names(cells, choices) if role == "diagnoses" else Counter({t: n for t, n in uses.items() if t})
        )
        # Of a measurement, only what is not a plain number needs a decision; ids and names need none.
        listed = [text for text in texts if len(texts) <= MOST_SPELLINGS or not text.replace(".", "", 1).isdigit()]
        said = spellings_by_code(header, choices)
        is_private = role in ("ignored", "case_id", "patient_id")
        found = [
            (text, texts[text], said.get(as_code(text), ""))
            for text in sorted(listed, key=folded)[: 0 if is_private else 200]
        ]
        surveyed.append(
            Surveyed(
                header,
                role,
                folded(header) in choices.columns,
                why,
                blank,
                len(texts),
                found,
                "; ".join(choices.blanks.get(folded(header), ())),
            )
        )
    return surveyed


def _as_reread(table: Table, header: str, choices: Choices) -> Counter[str]:
    alone = Table({header: table.columns[header]}, table.rows, table.header_row)
    try:
        cells = mapped(alone, choices, Vocabulary((), ())).table.columns[header]
    except Refusal:
        return Counter({"yes": 1})  # a tick box whose meaning is still to be said
    return Counter(cell for cell in cells if cell)
