"""Overriding weights and priors, and bringing the learned ones back."""

from django.utils import timezone

from inference import vocabulary
from inference.bands import Band
from inference.errors import Refusal
from inference.knowledge import Knowledge
from inference.overrides import check_prior, check_ratio
from inference.reading import plausible, read_choice, read_number
from kb.actions.writing import editing, stated
from kb.learning import draft_knowledge
from kb.models import KnowledgeBase, Override, PriorOverride
from kb.roles import Actor, name_of


def answer_code(knowledge: Knowledge, finding: vocabulary.Finding, text: str) -> str:
    """A number finding's answer is one of its bands, named by its code or by a value inside it."""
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


def override_weight(
    kb: KnowledgeBase,
    *,
    user: Actor,
    finding: str,
    answer: str,
    diagnosis: str,
    ratio: float,
    reason: str,
    source: str = "",
) -> Override:
    check_ratio(ratio)
    knowledge = draft_knowledge(kb)
    with editing(kb, user, "kb.change_override", stated(reason)) as draft:
        asked = draft.vocabulary.finding(finding)
        row, _ = Override.objects.update_or_create(
            finding=kb.findings.get(code=asked.code),
            answer=answer_code(knowledge, asked, answer),
            diagnosis=kb.diagnoses.get(code=draft.vocabulary.diagnosis(diagnosis).code),
            defaults={"ratio": ratio, **signed(user, reason, source)},
        )
    return row


def override_prior(
    kb: KnowledgeBase, *, user: Actor, diagnosis: str, prior: float, reason: str, source: str = ""
) -> PriorOverride:
    check_prior(prior)
    with editing(kb, user, "kb.change_prioroverride", stated(reason)) as draft:
        row, _ = PriorOverride.objects.update_or_create(
            diagnosis=kb.diagnoses.get(code=draft.vocabulary.diagnosis(diagnosis).code),
            defaults={"prior": prior, **signed(user, reason, source)},
        )
    return row


def revert(kb: KnowledgeBase, *, user: Actor, override: Override | PriorOverride) -> None:
    with editing(kb, user, "kb.delete_override", "Reverted to the learned value."):
        override.delete()


def signed(user: Actor, reason: str, source: str) -> dict[str, object]:
    return {"reason": reason.strip(), "source": source.strip(), "author": name_of(user), "time": timezone.now()}
