"""A clinic's own layout, rewritten as the case file's by the user's choices."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from inference.errors import Refusal, quoted, refuse_any, suggestion
from inference.reading import BLANKS, NO, YES, plain
from inference.vocabulary import Vocabulary, folded
from kb.files.choices import COLUMN_ROLES, EVERY_COLUMN, FINDING, NEW_KINDS, Choices
from kb.files.columns import OUTCOME, ROLES, is_our_own, read_column
from kb.files.diagnosis_cells import NONE_OF_THESE, NOT_YET_KNOWN, named_diagnoses
from kb.files.table import Table

_TICKED, _UNTICKED = {"checked", "x", "✓", "✔", "☑"}, {"unchecked", "☐"}
_REDCAP_BOX = re.compile(r".*___\w+|.*\(choice=.*\)")
_NUMBERED_DIAGNOSES = re.compile(r"(diagnosis|diagnoses|dx) ?\d+|(primary|secondary|main|other|second) diagnos[ie]s")
_DEFINITE, _POSSIBLE = (
    {"definite", "confirmed", *YES, *_TICKED},
    {"possible", "probable", "suspected", "?", "0.5", "0,5"},
)


def role_of(header: str, choices: Choices, vocabulary: Vocabulary) -> str:
    """What the user said, or else what the header shows. Empty for a column that is read as it stands."""
    if said := choices.columns.get(folded(header)):
        return said
    if folded(header) in vocabulary.finding_by_spelling:
        return ""
    if folded(header) in vocabulary.diagnosis_by_spelling:
        return "diagnosis"
    return "diagnoses" if folded(header) in ROLES["diagnoses"] or _NUMBERED_DIAGNOSES.fullmatch(folded(header)) else ""


def check_headers(table: Table, named: Sequence[str]) -> None:
    known = {EVERY_COLUMN, *map(folded, table.columns)}
    refuse_any(
        [f"There is no column {quoted(h)}.{suggestion(h, table.columns)}" for h in named if folded(h) not in known]
    )


@dataclass
class Mapped:
    table: Table
    notes: list[str] = field(default_factory=list)  # everything that was left out or reread
    boxes: list[str] = field(default_factory=list)
    ticked_diagnoses: list[str] | None = None  # their headers, if the file has only a column for each


def mapped(table: Table, choices: Choices, vocabulary: Vocabulary, *, with_diagnoses: bool = True) -> Mapped:
    """The table under the case file's headers."""
    result, problems = replace(table, columns={}, titles={}), list[str]()
    found, roles = Mapped(result), {header: role_of(header, choices, vocabulary) for header in table.columns}
    if roles.get("patient_id") == "case_id" and is_our_own(table):
        roles["patient_id"] = "patient_id"  # whatever the clinic's files mean by that header
    if "diagnoses" not in roles.values():
        found.ticked_diagnoses = [header for header, role in roles.items() if role == "diagnosis"]
    named: list[Sequence[str]] = []
    for header, role in roles.items():
        own = _for_column(table, header, choices, found.notes)
        if role not in ("", *COLUMN_ROLES) and not role.startswith(FINDING):
            raise Refusal(f"{quoted(role)} is not something a column can be.{suggestion(role, COLUMN_ROLES)}")
        if role == "ignored":
            found.notes.append(f"{header}: left out, as you chose.")
        elif role in ("diagnoses", "diagnosis"):
            if with_diagnoses:
                named.append(_diagnosis_cells(table, header, role, own, problems))
                result.titles.setdefault("diagnoses", header)
        else:
            target = {"outcome": OUTCOME + header, **dict.fromkeys(("", *NEW_KINDS), header)}.get(
                role, role.removeprefix(FINDING)
            )
            if folded(target) in map(folded, result.columns):
                raise Refusal(f"Two columns are both {quoted(target)}. One of them is {quoted(header)}.")
            is_answer = role not in ROLES and not any(folded(header) in spellings for spellings in ROLES.values())
            meanings = _meanings(table.columns[header], header, own, is_answer=is_answer)
            if is_answer:
                _read_ticks(
                    meanings, header, choices, found, is_new=folded(target) not in vocabulary.finding_by_spelling
                )
            result.columns[target] = list(map(meanings.__getitem__, table.columns[header]))
            result.titles[target] = header
    refuse_any(problems)
    if named:
        result.columns["diagnoses"] = [_joined(parts) for parts in zip(*named, strict=True)]
    return found


def _for_column(table: Table, header: str, choices: Choices, notes: list[str]) -> Choices:
    """Recoding, such as 1 as 0 and 2 as 1, would spoil answers that it has been applied to already."""
    spellings = choices.spellings.get(folded(header), {})
    again = _meanings(list(spellings.values()), header, choices, is_answer=True)
    if all(as_code(once) == as_code(twice) for once, twice in again.items()):
        return choices
    if is_our_own(table):
        notes.append(f"{header}: not recoded, since this file's layout is Bayeside's own.")
        return replace(choices, spellings={}, blanks={})
    notes.append(f"{header}: recoded, {', '.join(f'{old} as {new}' for old, new in spellings.items())}.")
    return choices


def as_code(text: str) -> str:
    """999, 999.0 and 999,00 are one code."""
    return re.sub(r"(?<=\d)[.,]0{1,2}$", "", plain(text))


def spellings_by_code(header: str, choices: Choices) -> dict[str, str]:
    return {as_code(old): new for old, new in choices.spellings.get(folded(header), {}).items()}


def _meanings(cells: Sequence[str], header: str, choices: Choices, *, is_answer: bool) -> dict[str, str]:
    codes = [*choices.blanks.get(folded(header), ()), *choices.blanks.get(EVERY_COLUMN, ()) * is_answer]
    said = spellings_by_code(header, choices) | dict.fromkeys(map(as_code, codes), "")
    return {text: said.get(as_code(text), text) if said else text for text in set(cells)}


def _read_ticks(meanings: dict[str, str], header: str, choices: Choices, found: Mapped, *, is_new: bool) -> None:
    """A column stays a tick box, or none, from one file to the next, however few ticks a file has."""
    spellings, is_redcap = {plain(text) for text in meanings.values()}, bool(_REDCAP_BOX.fullmatch(header))
    only_yeses = is_new and "" in spellings and spellings & YES and spellings <= YES | BLANKS - NO
    is_box = is_redcap or folded(header) in choices.boxes or spellings & (_TICKED | _UNTICKED) or only_yeses
    if not is_box or not spellings <= YES | NO | _TICKED | _UNTICKED | BLANKS:
        return
    unticked = spellings & ({"", *_UNTICKED} | (NO if is_redcap else set()))
    if choices.unticked:
        found.boxes.append(folded(header))
        found.notes.append(f"{header}: an unticked box is read as {choices.unticked}.")
    elif unticked - {""}:
        raise Refusal(f"The column {quoted(header)} is a tick box. Say whether unticked means no, or not asked.")
    else:
        found.notes.append(
            f"{header}: it has only yeses and blanks. If a blank means no, say that an unticked box does."
        )
    for text, meaning in meanings.items():
        # A declared code for blank is not an unticked box.
        if plain(meaning) in unticked and (meaning or not text):
            meanings[text] = "no" if choices.unticked == "no" else ""
        elif plain(meaning) in _TICKED:
            meanings[text] = "yes"


def diagnosis_names(cells: Sequence[str], choices: Choices) -> Counter[str]:
    names = Counter[str]()
    for cell, count in Counter(cells).items():
        names.update({name: count for name, _ in named_diagnoses(cell.replace(",", ";") if choices.commas else cell)})
    return names


def _diagnosis_cells(table: Table, header: str, role: str, choices: Choices, problems: list[str]) -> Sequence[str]:
    said = {folded(old): new for old, new in choices.spellings.get(folded(header), {}).items()}
    said |= {folded(code): "" for key in (folded(header), EVERY_COLUMN) for code in choices.blanks.get(key, ())}

    def listed(cell: str) -> str:
        if plain(cell) in BLANKS:
            return cell
        names = named_diagnoses(cell.replace(",", ";") if choices.commas else cell)
        return "; ".join(new + "?" * (sure < 1) for name, sure in names if (new := said.get(folded(name), name)))

    def ticked(cell: str) -> str:
        spelling = plain(said.get(folded(cell), cell))
        if spelling in _DEFINITE | _POSSIBLE:
            return header + "?" * (spelling in _POSSIBLE)
        if spelling not in NO | BLANKS | _UNTICKED:
            raise Refusal(f"{quoted(cell)} is none of yes, no and possible.")
        return NONE_OF_THESE if spelling in NO | _UNTICKED else NOT_YET_KNOWN if cell else ""

    meanings = read_column(table, header, listed if role == "diagnoses" else ticked, problems)
    return [meanings.get(cell, "") for cell in table.columns[header]]


def _joined(parts: Sequence[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    names = [part for part in parts if plain(part) not in BLANKS and part not in (NOT_YET_KNOWN, NONE_OF_THESE)]
    return "; ".join(names) or next((word for word in (NOT_YET_KNOWN, NONE_OF_THESE) if word in parts), "")
