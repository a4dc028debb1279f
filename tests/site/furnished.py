"""A knowledge base with some of everything, and the addresses of its pages."""

from django.contrib.auth.models import Group, User

from consult.models import Token
from inference.edits import Check, OutcomeGroup, Override, Page, PriorOverride, Reported, SwitchOff, WrittenRule
from inference.vocabulary import Finding
from kb import jobs
from kb.actions.cases import save_case
from kb.actions.derived import save_derived
from kb.actions.edits import save_edits, stamp
from kb.actions.feedback import send_feedback
from kb.actions.importing import import_cases
from kb.actions.publishing import publish, request_review
from kb.actions.snapshots import take_snapshot
from kb.actions.uploads import ask_for_preview
from kb.contrasts import want_parts
from kb.draft import authored_of
from kb.files.choices import Choices
from kb.files.writing import file_bytes
from kb.models import Feedback, Job
from kb.proposals import Proposal
from tests.site.helpers import work


def furnish(kb, text, number=1):
    """Adds a row to every list of the made-up clinic, with the text wherever people can type one."""
    own, finding = f"{text} {number}", f"extra{number}"
    user = User.objects.create_user(own, first_name=text)
    user.groups.add(Group.objects.get(name="Administrator"))
    Token.issue(user, own)
    kb.name = kb.description = kb.population = kb.credit = text
    kb.save()
    rows = [
        [f"{own} {at}", f"ra; other{number}"[: 2 if kb.exclusive else None], side, own if at % 2 else "plain", text]
        for at, side in enumerate(["learning", "held-out", text] * 12)
    ]
    rows[0][1] = f"other{number}"
    data = file_bytes([["case_id", "diagnoses", "split", finding, f"outcome:{text}"], *rows], "csv")
    import_cases(kb, data, f"{own}.csv", user=user, choices=Choices(create=True))
    for code in ("fever", "age_at_onset", finding):
        kb.findings.filter(code=code).update(name=f"{text} {code}", section=text, help_text=text, burden="test")
    kb.findings.filter(code="age_at_onset").update(unit=text[:40])
    kb.diagnoses.filter(code="ra").update(name=text, description=text)
    criteria = Finding(code=f"criteria{number}", name=f"{own} set", formula="fever and stiffness", criteria_for="ra")
    save_derived(kb, criteria, user=user, reason=text)
    if not kb.snapshots.exists():
        take_snapshot(kb, user=user, note=text)
    flag = text.replace('"', '""')
    edits = [
        Override(finding=finding, answer="plain", diagnosis="ra", ratio=3),
        Override(finding="fever", answer="yes", diagnosis="ra", ratio=2),
        PriorOverride(diagnosis="gout", prior=0.3),
        SwitchOff(finding=finding, diagnosis="gout"),
        WrittenRule(text=f"if age_at_onset < {15 + number} then exclude ra"),
        WrittenRule(text=f'if fever = yes then flag "{flag}"'),
        Check(name=own, answers={"age_at_onset": 12.0}, expectation="excluded", diagnosis="ra"),
        Page(
            number=str(number),
            title=own,
            text=f"{text} [{text}](1)",
            diagnosis="ra",
            question=text,
            answers=[(text, "1")],
        ),
        Reported(finding="stiffness", answer="yes", diagnosis="ra", rate=0.8, error=0.05, note=text),
        *(
            OutcomeGroup(
                outcome=own,
                group=f"{text} {mean}",
                diagnosis="ra",
                mean=mean,
                deviation=0.1,
                patients=30,
                shown_as=text,
            )
            for mean in (0.4, 0.7)
        ),
    ]
    save_edits(kb, Proposal(edits), user=user, reason=text, source=own)
    case = kb.cases.get(case_id=f"{own} 3")
    case.for_prevalence = False
    save_case(case, user=user, reason=text)
    snapshot = take_snapshot(kb, user=user, note=text)
    work()
    publish(snapshot, user=user, waiver=text)
    request_review(snapshot, user=user, note=text)
    send_feedback(snapshot, user=user, comment=text, answers={"fever": "yes"}, note=text)
    upload = kb.uploads.create(user=user, name=f"{own}.csv", data=data)
    ask_for_preview(upload, Choices())
    want_parts(kb.snapshots.get(number=1), snapshot)
    jobs.request(kb, Job.Kind.VALIDATE, number=snapshot.number)
    work()
    return user


def blanks_in_addresses(kb):
    """What the addresses in `routes.py` are filled in with."""
    return {
        "kb": kb.pk,
        "case": kb.cases.filter(case_set="learning").order_by("-pk")[0].pk,
        "held_out": kb.cases.filter(case_set="held-out").order_by("-pk")[0].pk,
        "finding": kb.findings.get(code="extra1").pk,
        "diagnosis": kb.diagnoses.get(code="ra").pk,
        "user": User.objects.create_user(f"someone{User.objects.count()}").pk,
        "upload": kb.uploads.order_by("time")[0].pk,
        "feedback": Feedback.objects.first().pk,
        "edit": stamp(authored_of(kb).priors[0]),
        "live": kb.live.number,
    }
