"""What a person typed, as an answer. Files, forms, rules and data frames are all read here."""

import math
import re
from collections.abc import Iterable

from inference.errors import Refusal, quoted, suggestion
from inference.vocabulary import Finding, folded, number_text

BLANKS = frozenset(
    {"", "?", ".", "-", "--", "n/a", "#n/a", "na", "n.a.", "nan", "null", "missing", "unknown", "not known"}
    | {"not done", "not asked", "not recorded", "not available"}
)
YES = frozenset({"yes", "y", "true", "t", "1", "1.0", "1,0", "1.00", "1,00", "+", "positive", "pos", "present"})
NO = frozenset({"no", "n", "false", "f", "0", "0.0", "0,0", "0.00", "0,00", "-", "negative", "neg", "absent"})

_DASHES = str.maketrans("−–—", "---")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?")
_DECIMAL_POINT = re.compile(r"[-+]?\d*\.\d+")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([ ,.'’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_BOUND = re.compile(r"[<>≤≥]=? ?[-+]?[\d.,]+")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{{2,4}}|\d\d?[-. ]+{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+(, \d+)?)"
    r"([ t]\d\d?:\d\d.*)?"
)


class UnknownAnswer(Refusal):
    """A choice that the finding does not have."""


def plain(text: str) -> str:
    return folded(text).translate(_DASHES)


def uses_decimal_comma(texts: Iterable[str]) -> bool:
    """Whether the numbers that can be read only one way all have a decimal comma."""
    clear = [text for text in map(str.strip, texts) if not _THOUSANDS_OR_DECIMAL.fullmatch(text)]
    return any(map(_DECIMAL_COMMA.fullmatch, clear)) and not any(map(_DECIMAL_POINT.fullmatch, clear))


def read_number(text: str, *, decimal_comma: bool = False) -> float:
    """`1,234` is read only among decimal commas, and `1.234` only where there are none."""
    digits = plain(text)
    if _THOUSANDS_OR_DECIMAL.fullmatch(digits) and ("," in digits) != decimal_comma:
        whole, decimal = re.sub("[.,]", "", digits), digits.replace(",", ".")
        raise Refusal(
            f"{quoted(text)} could be {whole} or {decimal}. Leave out thousands separators, and use one decimal mark."
        )
    if not (_PLAIN.fullmatch(digits) or _DECIMAL_COMMA.fullmatch(digits)):
        if _BOUND.fullmatch(digits):
            raise Refusal(f"{quoted(text)} is a bound, not a value. Give a number, or leave it blank.")
        if not (grouped := _GROUPED.fullmatch(digits)):
            raise Refusal(f"{quoted(text)} is not a number.{_date_hint(digits)}")
        digits = digits.replace(grouped[1], "")
    value = float(digits.replace(",", "."))
    if not math.isfinite(value):
        raise Refusal(f"{quoted(text)} is too large a number.")
    return value + 0.0


def read_choice(finding: Finding, text: str) -> float:
    """The position of the answer that this text names."""
    spelling = plain(text)
    if finding.kind == "yes_no" and (spelling in YES or spelling in NO):
        spelling = "yes" if spelling in YES else "no"
    for candidate in (folded(text), spelling, spelling.rstrip("."), re.sub(r"(?<=\d)[.,]0+$", "", spelling)):
        if candidate in finding.answer_by_spelling:
            return finding.answer_by_spelling[candidate]
    codes = [answer.code for answer in finding.shown_answers]
    hint = (
        _date_hint(spelling) or suggestion(text, codes) or f" Its answers are: {', '.join(codes[:12]) or 'none yet'}."
    )
    raise UnknownAnswer(f"{quoted(text)} is not an answer of {finding.code}.{hint}")


def read_answer(finding: Finding, text: str, *, decimal_comma: bool = False) -> float:
    """A number, a choice's position, or NaN for a blank. A declared answer wins over a spelling of blank."""
    if text in finding.answer_by_code:
        return finding.answer_by_code[text]
    spelling = plain(text)
    declared = folded(text) in finding.answer_by_spelling or (finding.kind == "yes_no" and spelling in NO)
    if spelling in BLANKS and not declared:
        return math.nan
    if not finding.is_number:
        return read_choice(finding, text)
    if finding.unit and spelling.endswith(unit := plain(finding.unit)):
        text = spelling.removesuffix(unit)
    return plausible(finding, read_number(text, decimal_comma=decimal_comma))


def plausible(finding: Finding, value: float) -> float:
    if finding.minimum is not None and value < finding.minimum:
        limit = f"below the lowest plausible value, {finding.describe(finding.minimum)}"
    elif finding.maximum is not None and value > finding.maximum:
        limit = f"above the highest plausible value, {finding.describe(finding.maximum)}"
    else:
        return value
    raise Refusal(f"{number_text(value)} is {limit}. If it stands for “not asked”, leave it blank.")


def _date_hint(spelling: str) -> str:
    if DATE.fullmatch(spelling):
        return " It looks like a date: a spreadsheet may have changed it. Format the column as text and type it again."
    return ""
