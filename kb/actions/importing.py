"""Importing a case file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from django.db import transaction

from inference.authored import Authored
from inference.cases import DEFINITE
from inference.errors import Refusal
from inference.progress import Progress, no_progress, part_of
from inference.vocabulary import Vocabulary
from kb.actions.undoing import keep_undo
from kb.actions.vocabulary import create_kb, curating, store_terms
from kb.actions.writing import cases_changed
from kb.draft import authored_of, vocabulary_of
from kb.files.case_file import read_case_file
from kb.files.case_resources import CaseResource
from kb.files.choices import Choices
from kb.files.columns import read_case_table
from kb.files.merging import merged_cases, stored_values
from kb.files.table import Table
from kb.models import Case, KnowledgeBase
from kb.models.cases import LEARNING
from kb.roles import Actor, may, require


@dataclass(frozen=True, kw_only=True)
class Imported:
    new: int
    changed: int
    same: int
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.new:,} new, {self.changed:,} changed, {self.same:,} the same"


def import_cases(
    kb: KnowledgeBase,
    data: bytes,
    name: str,
    *,
    user: Actor,
    choices: Choices,
    dry_run: bool = False,
    progress: Progress = no_progress,
) -> Imported:
    table = case_table(kb, data, name, choices)
    return import_table(kb, table, name, user=user, choices=choices, dry_run=dry_run, progress=progress)


def case_table(kb: KnowledgeBase, data: bytes, name: str, choices: Choices) -> Table:
    choices, vocabulary = choices.over(kb.import_choices), vocabulary_of(kb) if kb.pk else Vocabulary((), ())
    return read_case_table(data, name, vocabulary, choices.sheet, choices.columns)


def import_table(
    kb: KnowledgeBase,
    table: Table,
    name: str,
    *,
    user: Actor,
    choices: Choices,
    dry_run: bool = False,
    progress: Progress = no_progress,
    done: Callable[[Imported], None] | None = None,
) -> Imported:
    """All of the file or none of it. An unsaved knowledge base is created. `done` joins the transaction."""
    require(user, "kb.add_case")
    progress(0.25)
    draft = authored_of(kb) if kb.pk else Authored(vocabulary=Vocabulary((), ()))
    vocabulary, was_exclusive, reading = draft.vocabulary, kb.exclusive, part_of(progress, 0.25, 0.6)
    file = read_case_file(table, draft, choices, kb.import_choices, reading, partial(stored_values, kb))
    progress(0.6)
    with transaction.atomic():
        if not kb.pk:
            create_kb(kb, user=user)
        with curating(kb, user, "kb.add_case", f"Imported from {name}."):
            if vocabulary_of(kb) != vocabulary:
                raise Refusal("A colleague changed the findings or diagnoses just now. Import the file again.")
            store_terms(kb, file.guesses.findings, file.guesses.diagnoses)
            cases, stored = merged_cases(kb, file, with_held_out=may(user, "kb.open_held_out"))
            notes = [
                *file.notes,
                *file.guesses.notes,
                *_settle_exclusive(kb, cases, choices, is_first=not vocabulary.diagnoses),
            ]
        due = [case for case in cases if case.digest != stored.get(case.case_id)]
        sizes = Counter(case.case_set for case in cases)
        notes.append("Case sets: " + ", ".join(f"{sizes[name]:,} {name}" for name in sorted(sizes)))
        visits = Counter(case.patient for case in cases if case.patient is not None)
        if several := [count for count in visits.values() if count > 1]:
            notes.append(
                f"Patients with several cases: {len(several):,}, with {sum(several):,} between them. "
                "A patient's cases count together as one."
            )
        if untouched := len(file.ids) - len(cases):
            notes.append(f"{untouched:,} stored held-out cases were left as they are: they take their own permission.")
        new = len(cases) - len(stored)
        imported = Imported(
            new=new, changed=len(due) - new, same=len(cases) - len(due), notes=notes, warnings=file.warnings
        )
        if due and not dry_run:
            progress(0.7)
            cases_changed(kb, user, f"Cases from {name}", after=str(imported))
            keep_undo(kb, name, due, vocabulary, was_exclusive)
            CaseResource().store(due)
        if not dry_run:
            kb.import_choices = file.choices.remembered()
            kb.save(update_fields=["import_choices"])
        if done:
            done(imported)
        transaction.set_rollback(dry_run)
    progress(1)
    return imported


def _settle_exclusive(kb: KnowledgeBase, cases: list[Case], choices: Choices, *, is_first: bool) -> list[str]:
    learning = [list(c.diagnoses.values()) for c in cases if c.case_set == LEARNING and c.diagnoses is not None]
    notes = []
    if choices.exclusive is not None or is_first:
        seems = bool(learning) and kb.diagnoses.count() > 1 and all(made == [DEFINITE] for made in learning)
        kb.exclusive = seems if choices.exclusive is None else choices.exclusive
        kb.save(update_fields=["exclusive"])
        notes.append("The diagnoses exclude each other." if kb.exclusive else "The diagnoses may occur together.")
    if kb.exclusive and (several := sum(made.count(DEFINITE) > 1 for made in learning)):
        if choices.exclusive is None:
            raise Refusal(
                f"{several:,} learning cases have several definite diagnoses, but this knowledge base says that its "
                "diagnoses exclude each other. Correct the file, or say that they may occur together."
            )
        notes.append(f"{several:,} learning cases have several definite diagnoses all the same.")
    return notes
