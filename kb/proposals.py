"""What an expert typed, as edits. A preview and a save start from the same proposal."""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.authored import Authored, Key
from inference.bands import Band
from inference.edits import Edit, Override, PriorOverride, WrittenRule
from inference.errors import Refusal
from inference.grammar import parse_rule
from inference.knowledge import Knowledge
from inference.reading import plausible, read_choice, read_number
from inference.vocabulary import Finding


@dataclass(frozen=True)
class Proposal:
    put: Sequence[Edit] = ()
    drop: Sequence[Key] = ()

    def applied_to(self, draft: Authored) -> Authored:
        edited = draft.with_edits(self.put, self.drop)
        edited.check()
        return edited


def read_percentage(text: str) -> float:
    return read_number(text.strip().removesuffix("%")) / 100


def answer_code(knowledge: Knowledge, finding: Finding, text: str) -> str:
    """A number finding's answer is one of its bands, named by its code or by a value inside it."""
    if not finding.has_weights:
        raise Refusal(f"{finding.code} has no weights: its parts count instead.")
    if not finding.is_number:
        return finding.answers[int(read_choice(finding, text))].code
    bands = knowledge.learned.counts.grid.bands(finding)
    try:
        value = read_number(text)
    except Refusal:
        overridden = {o.answer for o in knowledge.authored.overrides if o.finding == finding.code}
        if (band := Band.parse(text)) in bands or band.code in overridden:
            return band.code
        codes = ", ".join(band.code for band in bands)
        raise Refusal(f"{finding.code} has no band {band.code}. Its bands are: {codes}.") from None
    return next(band.code for band in bands if band.low <= plausible(finding, value) < band.high)


def ratio_proposal(knowledge: Knowledge, finding: str, answer: str, diagnosis: str, ratio: float) -> Proposal:
    draft = knowledge.authored
    asked, diagnosis = draft.vocabulary.finding(finding), draft.vocabulary.diagnosis(diagnosis).code
    answer = answer_code(knowledge, asked, answer)
    if any(s.finding == asked.code and (s.diagnosis in ("", diagnosis) or draft.two_sided) for s in draft.switches):
        raise Refusal(f"{asked} is switched off here, so an override would have no effect. Switch it on first.")
    # With two exclusive diagnoses, the other's override is this very weight.
    mirrored = [o.key for o in draft.overrides if draft.two_sided and (o.finding, o.answer) == (asked.code, answer)]
    return Proposal([Override(finding=asked.code, answer=answer, diagnosis=diagnosis, ratio=ratio)], mirrored)


def accuracy_proposal(
    knowledge: Knowledge, finding: str, answer: str, diagnosis: str, sensitivity: float, specificity: float
) -> Proposal:
    """Sensitivity and specificity say what both answers of a yes/no finding are worth."""
    if not (0 < sensitivity < 1 and 0 < specificity < 1):
        raise Refusal("Sensitivity and specificity must be above 0% and below 100%. For a certainty, add a rule.")
    ratios = {answer: sensitivity / (1 - specificity)}
    if knowledge.vocabulary.finding(finding).kind == "yes_no":
        ratios = {"yes": sensitivity / (1 - specificity), "no": (1 - sensitivity) / specificity}
    parts = [ratio_proposal(knowledge, finding, code, diagnosis, float(f"{r:.6g}")) for code, r in ratios.items()]
    return Proposal([edit for part in parts for edit in part.put], [key for part in parts for key in part.drop])


def prior_proposal(draft: Authored, diagnosis: str, prior: float) -> Proposal:
    mirrored = [edit.key for edit in draft.priors if draft.two_sided]
    return Proposal([PriorOverride(diagnosis=draft.vocabulary.diagnosis(diagnosis).code, prior=prior)], mirrored)


def rule_proposal(draft: Authored, text: str, replaced: str = "") -> Proposal:
    rule, old = WrittenRule(text=parse_rule(text, draft.vocabulary).text()), WrittenRule(text=replaced)
    if replaced and old.key not in draft.edits:
        raise Refusal("A colleague has changed or removed this rule. The list below shows how the rules stand now.")
    if rule.key in draft.edits and rule != old:
        raise Refusal("The draft already has this rule.")
    return Proposal([rule], [old.key] if replaced else [])
