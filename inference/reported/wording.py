"""Reported figures in words, each with its source and status."""

from collections.abc import Iterable

import numpy as np

from inference.arrays import Floats
from inference.authored import Authored
from inference.conditions import FALSE
from inference.edits import Reported
from inference.reported.entries import UNSTATED_PATIENTS, Entry, studies_of
from inference.vocabulary import Vocabulary, number_text

MOST_FIGURES = 6  # with more, only the sources are named


def about(edit: Reported, vocabulary: Vocabulary) -> str:
    what = str(vocabulary.finding(edit.finding)) + f": {edit.answer}" * bool(edit.answer) if edit.finding else "Prior"
    scope = vocabulary.diagnosis(edit.diagnosis) if edit.diagnosis else "the other diagnoses"
    return f"{what}, for {scope}" + f", if {edit.when}" * bool(edit.when)


def figure(edit: Reported) -> str:
    if edit.count is not None:
        return f"{edit.count:g} of {edit.patients:g}"
    if edit.form == "rate":
        text = f"{100 * (edit.rate or 0):.4g}%" + (f" ± {100 * edit.error:.3g}" if edit.error else "")
    elif edit.form == "logistic":
        text = f"log odds {edit.a:g} {edit.b or 0:+g} × {edit.over} {edit.c or 0:+g} × {edit.over}²"
    elif edit.form == "risk":
        text = f"log odds ratio {edit.a:g}" + (f" ± {edit.error:g}" if edit.error else "")
        text += f" {edit.b:+g} × {edit.over}" if edit.b else ""
        text += "" if edit.answer else f" for each unit above {edit.mean:g}"
    else:
        text = f"{edit.form} curve, {edit.mean:g} ± {edit.deviation:g}"
    if edit.patients:
        return f"{text} in {edit.patients:g} patients"
    return text if edit.error and edit.form == "rate" else f"{text}, size not stated (counts as {UNSTATED_PATIENTS})"


def sources(edits: Iterable[Reported]) -> str:
    return "; ".join(dict.fromkeys(f"{edit.source} ({edit.status})" for edit in edits))


def bearing_on(authored: Authored, patient: Floats, column: int | None) -> list[Entry]:
    """The entries behind one patient's answer or, with no column, behind the priors."""
    entries = [
        entry
        for entry in authored.reported_entries
        if entry.column == column and (entry.condition is None or entry.condition.truth(patient)[0] != FALSE)
    ]
    if column is None:
        overridden = {prior.diagnosis for prior in authored.priors}
        return [e for e in entries if not (e.edit.diagnosis in overridden or (overridden and authored.two_sided))]
    # An answer that a study leaves out has its rate from all the others.
    given = patient[:, column]
    return [e for study in studies_of(entries) for e in [e for e in study if e.spans and e.covers(given)[0]] or study]


def basis(authored: Authored, patient: Floats, column: int | None) -> str:
    """For a batch of one: the figures, their sources, and whatever was averaged over or held at an edge."""
    findings, opening, entries = authored.vocabulary.findings, "Reported", bearing_on(authored, patient, column)
    if column is not None and not entries:
        opening, entries = "Sets the prior", [e for e in bearing_on(authored, patient, None) if column in e.edges]
    if not entries:
        return ""
    said = []
    for source in dict.fromkeys(sources([entry.edit]) for entry in entries):
        own = [entry.edit for entry in entries if sources([entry.edit]) == source]
        is_pinned = len(entries) <= MOST_FIGURES and len({edit.when for edit in own}) == 1
        figures = "; ".join(f"{about(edit, authored.vocabulary)}: {figure(edit)}" for edit in own)
        said.append(f"{opening}: {source}." + f" {figures}." * is_pinned)
    if blanks := sorted({str(findings[at]) for e in entries for at in e.edges if np.isnan(patient[0, at])}):
        said.append(f"Averaged over {', '.join(blanks)}.")
    for entry in entries:
        if entry.over is not None and (opening == "Reported" or entry.over == column):
            (low, high), given = entry.range, patient[0, entry.over]
            if given < low or given > high:
                span = f"{number_text(low)} to {number_text(high)}"
                said.append(f"{findings[entry.over]} is outside the range of {span}, so the value at its edge is used.")
    return " ".join([*dict.fromkeys(said), *dict.fromkeys(entry.edit.note for entry in entries if entry.edit.note)])
