"""Findings and diagnoses guessed from a case file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from inference.bands import MOST_VALUES_KEPT_APART
from inference.errors import Refusal, quoted, refuse_any
from inference.reading import BLANKS, DATE, NO, YES, plain, read_answer
from inference.vocabulary import CODE, Answer, Diagnosis, Finding, Vocabulary, folded
from kb.files.bounds import BOUND
from kb.files.columns import ROLES, Columns
from kb.files.diagnosis_cells import named_diagnoses, names_nothing
from kb.files.table import Table

MOST_CHOICES = 50
MOST_DIAGNOSES = 1000
_PERSONAL = re.compile(
    r"(patient |pt |full |first |last |given |family |middle )?name|patient|surname|forename|firstname|lastname"
    r"|initials|dob"
    r"|.*\b(birth ?date|date of birth|birthday|mrn|ssn|bsn|e-?mail|address|postcode|zip code|phone|telephone)\b.*"
    r"|(.* )?(record|patient|hospital|nhs|chart|insurance|case|id) ?(no\.?|nr\.?|number|#)|(.* )?id|zip"
    r"|(.* )?(notes?|comments?|remarks?|free text)"
)
_BOOKKEEPING = re.compile(r"notes?|comments?|remarks?|redcap .*|.* complete")
_NORMAL = ("normal", "none", "absent", "negative", "no")
_NUMBER_LIKE = re.compile(r"[-+]?(\d[\d.,' ]*|[.,]\d+)(e[-+]?\d+)?")


@dataclass
class Guesses:
    findings: list[Finding] = field(default_factory=list)  # new ones, and those that gain answers
    diagnoses: list[Diagnosis] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # headers
    notes: list[str] = field(default_factory=list)

    def added_to(self, vocabulary: Vocabulary) -> Vocabulary:
        findings = {finding.code: finding for finding in (*vocabulary.findings, *self.findings)}
        return Vocabulary(tuple(findings.values()), (*vocabulary.diagnoses, *self.diagnoses))


def guess_vocabulary(table: Table, columns: Columns, vocabulary: Vocabulary, said: Mapping[str, str]) -> Guesses:
    """What the file names that the vocabulary lacks. `said` holds the kinds that the user chose, by folded header."""
    guesses = Guesses()
    _refuse_misspelled_columns([h for h in columns.unknown if folded(h) not in said], columns, vocabulary)
    taken = {folded(code) for code in (*vocabulary.finding_by_code, *ROLES)}
    taken |= {folded(header) for header in columns.unknown if CODE.fullmatch(header)}
    order = max((finding.order for finding in vocabulary.findings), default=0)
    for header in columns.unknown:
        uses = Counter(cell for cell in table.columns[header] if cell)
        kind = said.get(folded(header), "")
        if not kind and (why := why_no_finding(header, uses)):
            guesses.left_out.append(header)
            guesses.notes.append(f"{header}: left out, since {why}.")
            continue
        order += 10
        finding = _typed(
            Finding(code=code_from(header, taken), name=name_from(header), order=order),
            uses,
            kind or guessed_kind(uses),
        )
        guesses.findings.append(finding)
        choices = "a choice of " + ", ".join(answer.code for answer in finding.shown_answers)
        guesses.notes.append(
            f"{finding.code}: {({'yes_no': 'yes/no', 'number': 'a number'}).get(finding.kind, choices)}"
        )
    for header, finding in columns.findings.items():
        if finding.kind == "choice" and (more := _new_answers(finding, Counter(table.columns[header]))):
            guesses.findings.append(replace(finding, answers=finding.answers + more))
            guesses.notes.append(f"{finding.code}: new answers {', '.join(answer.code for answer in more)}")
    guesses.diagnoses = _new_diagnoses(table.columns[columns.roles["diagnoses"]], vocabulary)
    if guesses.diagnoses:
        guesses.notes.append("New diagnoses: " + ", ".join(diagnosis.code for diagnosis in guesses.diagnoses))
    return guesses


def _refuse_misspelled_columns(headers: list[str], columns: Columns, vocabulary: Vocabulary) -> None:
    absent = vocabulary.finding_by_code.keys() - {finding.code for finding in columns.findings.values()}
    known = {folded(code): code for code in (*absent, *(ROLES.keys() - columns.roles.keys()))}
    refuse_any(
        [
            f"The column {quoted(header)} is very like {known[near]}. Say which it is."
            for header in headers
            for near in get_close_matches(folded(header), known, n=1, cutoff=0.88)
        ]
    )


def _answered(uses: Counter[str]) -> list[str]:
    return [text for text in uses if plain(text) not in BLANKS]


def _is_numeric(texts: Collection[str]) -> bool:
    """A few stray entries do not turn a measurement into choices: they are refused later, by row."""
    numbers = sum(1 for text in texts if _NUMBER_LIKE.fullmatch(plain(text)) and not DATE.fullmatch(plain(text)))
    bounds = sum(1 for text in texts if BOUND.fullmatch(plain(text)))
    return numbers + bounds * bool(numbers) == len(texts) or numbers > max(10, len(texts) / 2)


def why_no_finding(header: str, uses: Counter[str]) -> str:
    texts = _answered(uses)
    answered = sum(uses[text] for text in texts)
    if not texts:
        return "it has no answers"
    if _BOOKKEEPING.fullmatch(folded(header)):
        return "it seems to hold remarks or the database's own bookkeeping"
    if all(plain(text) in YES | NO for text in texts):
        return ""
    if _PERSONAL.fullmatch(folded(header)):
        return "it seems to identify a person or to hold free text"
    if sum(uses[text] for text in texts if DATE.fullmatch(plain(text))) > 0.9 * answered:
        return "it holds dates"
    if len(texts) == answered >= 10 and all(text.isdigit() and len(text) >= 7 for text in texts):
        return "it seems to hold record numbers"
    distinct = len({folded(text) for text in texts})
    is_text = distinct > MOST_CHOICES or distinct > max(9, 0.8 * answered) or max(map(len, texts)) > 100
    return "it seems to hold names or free text" if is_text and not _is_numeric(texts) else ""


def guessed_kind(uses: Counter[str]) -> str:
    texts = _answered(uses)
    spellings = {plain(text) for text in texts}
    # A lone F is likelier a sex than a falsehood.
    return "yes_no" if spellings <= YES | NO and spellings != {"f"} else "number" if _is_numeric(texts) else "choice"


def _typed(finding: Finding, uses: Counter[str], kind: str) -> Finding:
    texts = _answered(uses)
    if kind == "yes_no":
        return finding
    if kind == "number":
        is_grade = "0" in texts and len(texts) <= MOST_VALUES_KEPT_APART and all(map(str.isdigit, texts))
        return replace(finding, kind="number", normal="0" if is_grade else "")
    choice = replace(finding, kind="choice", answers=())
    answers = _new_answers(choice, uses)
    return replace(choice, answers=answers, normal=next((a.code for a in answers if plain(a.code) in _NORMAL), ""))


def _new_answers(finding: Finding, uses: Counter[str]) -> tuple[Answer, ...]:
    def is_new(text: str) -> bool:
        if plain(text) == "-" and "-" not in finding.answer_by_spelling:
            return "+" in uses  # on a scale of pluses it is an answer, not a blank
        try:
            read_answer(finding, text)
        except Refusal:
            # A date among choices was a choice once; reading it will say so.
            return len(text) <= 100 and not DATE.fullmatch(plain(text))
        return False

    spellings = _usual_spellings(uses, filter(is_new, uses))
    last = max((answer.order for answer in finding.answers), default=0)
    return tuple(Answer(code=text, name=name_from(text), order=last + at) for at, text in enumerate(spellings, 1))


def _new_diagnoses(cells: Sequence[str], vocabulary: Vocabulary) -> list[Diagnosis]:
    uses: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        if not names_nothing(cell, vocabulary):
            uses.update({name: count for name, _ in named_diagnoses(cell) if name})
    names = _usual_spellings(uses, (name for name in uses if folded(name) not in vocabulary.diagnosis_by_spelling))
    if len(names) > MOST_DIAGNOSES:
        raise Refusal(f"The file names {len(names):,} diagnoses, and the limit is {MOST_DIAGNOSES:,}. Is it free text?")
    known = {folded(name) for name in names} | vocabulary.diagnosis_by_spelling.keys()
    for name in names:
        parts = re.split("[,/+|]", name)
        if len(parts) > 1 and any(folded(part) in known for part in parts):
            raise Refusal(
                f"{quoted(name)} seems to be several diagnoses. Separate them with semicolons, or say that commas do."
            )
    taken = {folded(code) for code in (*vocabulary.diagnosis_by_code, *filter(CODE.fullmatch, names))}
    return [Diagnosis(code=code_from(name, taken), name=name_from(name)) for name in names]


def _usual_spellings(uses: Counter[str], texts: Iterable[str]) -> list[str]:
    """One spelling of each text, the commonest, with numbers in numerical order."""
    usual = {folded(text).rstrip("."): text for text in sorted(texts, key=lambda text: (uses[text], text))}
    return [usual[key] for key in sorted(usual, key=lambda key: re.sub(r"\d+", lambda n: n[0].zfill(12), key))]


def code_from(text: str, taken: set[str]) -> str:
    if CODE.fullmatch(text):
        return text
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    stem = re.sub("[^a-z0-9]+", "_", letters.lower()).strip("_")[:90] or "item"
    code, number = stem, 1
    while folded(code) in taken:
        number += 1
        code = f"{stem}_{number}"
    taken.add(folded(code))
    return code


def name_from(text: str) -> str:
    if len(text) > 200:
        raise Refusal(f"{quoted(text)} is too long for a name: the limit is 200 characters.")
    words = text.replace("_", " ").strip() or text
    return words[0].upper() + words[1:] if words.islower() else words
