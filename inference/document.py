"""A snapshot as one self-contained JSON document, keyed by codes. `docs/snapshot-format.md` describes it."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from inference.authored import About, Authored
from inference.edits import (
    EDIT_KINDS,
    Check,
    OutcomeGroup,
    Override,
    Page,
    PriorOverride,
    Reported,
    SwitchOff,
    WrittenRule,
)
from inference.errors import Refusal
from inference.knowledge import Knowledge
from inference.learned_document import LearnedPart, learned_from_part, learned_to_part
from inference.settings import Settings
from inference.vocabulary import Diagnosis, Finding, Vocabulary

FORMAT = 1


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Origin(_Part):
    """Where a document came from. The hash leaves it out, so that a copy is known to be the same."""

    code: str
    name: str
    number: int
    note: str = ""


class _Content(_Part):
    about: About
    settings: Settings
    findings: tuple[Finding, ...]
    diagnoses: tuple[Diagnosis, ...]
    overrides: tuple[Override, ...]
    priors: tuple[PriorOverride, ...]
    switches: tuple[SwitchOff, ...]
    rules: tuple[WrittenRule, ...]
    checks: tuple[Check, ...]
    pages: tuple[Page, ...]
    outcomes: tuple[OutcomeGroup, ...]
    reported: tuple[Reported, ...] = ()
    learned: LearnedPart


class _Document(_Part):
    format: int
    hash: str
    origin: Origin
    content: _Content


def digest(value: object) -> str:
    """SHA-256 of a value's canonical JSON."""
    text = json.dumps(_whole_numbers_as_integers(value), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def _whole_numbers_as_integers(value: Any) -> Any:
    # Other programs write 3.0 as 3, and a document that passed through one is still the same.
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, dict):
        return {key: _whole_numbers_as_integers(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_whole_numbers_as_integers(item) for item in value]
    return value


def authored_content(authored: Authored) -> dict[str, Any]:
    edits = authored.edits
    return {
        "about": asdict(authored.about),
        "settings": asdict(authored.settings),
        "findings": [asdict(finding) for finding in authored.vocabulary.findings],
        "diagnoses": [asdict(diagnosis) for diagnosis in authored.vocabulary.diagnoses],
        **{kind: [asdict(edits[key]) for key in sorted(edits) if key[0] == kind] for kind in EDIT_KINDS},
    }


def to_document(knowledge: Knowledge, origin: Origin) -> dict[str, Any]:
    content = authored_content(knowledge.authored) | {"learned": learned_to_part(knowledge.learned)}
    return {"format": FORMAT, "hash": digest(content), "origin": origin.model_dump(), "content": content}


def from_document(text: str | bytes) -> tuple[Knowledge, Origin]:
    """Read a document, refusing one that is damaged, edited by hand or from a later release."""
    try:
        raw = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"This is not a snapshot document: it is not valid JSON ({error}).") from None
    if not isinstance(raw, dict) or "format" not in raw:
        raise Refusal("This is not a snapshot document: it has no “format”.")
    if raw["format"] != FORMAT:
        raise Refusal(f"This snapshot has format {raw['format']}, and this release reads {FORMAT}. Upgrade Bayeside.")
    try:
        document = _Document.model_validate(raw)
    except ValidationError as error:
        raise Refusal(*(f"{'.'.join(map(str, e['loc']))}: {e['msg']}." for e in error.errors())) from None
    if digest(raw["content"]) != document.hash:
        raise Refusal("The snapshot's content does not match its hash: it was damaged or edited after export.")
    content = document.content
    vocabulary = Vocabulary(content.findings, content.diagnoses)
    edits = {kind: getattr(content, kind) for kind in EDIT_KINDS}
    authored = Authored(vocabulary=vocabulary, settings=content.settings, about=content.about, **edits)
    authored.check()
    return Knowledge(authored, learned_from_part(content.learned, vocabulary)), document.origin
