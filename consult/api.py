"""The HTTP API. It reads and scores; it changes nothing."""

import json
from datetime import datetime
from typing import Any

import pandas as pd
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from django.views.defaults import page_not_found
from ninja import Field, NinjaAPI, Schema
from ninja.errors import HttpError
from ninja.security import HttpBearer
from pydantic import ConfigDict

from bayeside import VERSION
from consult.consultation import Consultation, consultation
from consult.models import Token
from consult.source import Consultable, consultable, source_of
from inference.entered import read_patient
from inference.errors import Refusal, refuse_any
from inference.frames import answers_in
from inference.settings import Method
from inference.vocabulary import Diagnosis, Finding
from kb import jobs
from kb.evaluations import current_evaluations, scored_sets
from kb.models import Job, KnowledgeBase
from kb.models.cases import HELD_OUT
from kb.roles import require

MOST_PATIENTS = 10_000
Answers = dict[str, bool | float | str | None]


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return Token.owner(token)


api = NinjaAPI(
    title="Bayeside",
    version=VERSION,
    description="For research and teaching. Not approved as a medical device.",
    auth=Bearer(),
)


@api.exception_handler(Refusal)
def refused(request: HttpRequest, refusal: Any) -> HttpResponse:
    return api.create_response(request, {"detail": refusal.problems}, status=422)


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: Any) -> HttpResponse:
    return api.create_response(request, {"detail": "The roles of this token's owner do not allow that."}, status=403)


@api.exception_handler(RequestDataTooBig)
def too_big(request: HttpRequest, error: Any) -> HttpResponse:
    return api.create_response(
        request, {"detail": "The request is too large. Send fewer patients at a time."}, status=413
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """For the whole site. A program that mistypes an address still gets JSON."""
    if not request.path.startswith("/api/"):
        return page_not_found(request, exception)
    return api.create_response(request, {"detail": "There is no such address. /api/docs lists them."}, status=404)


def _kb(request: Any, code: str, permission: str) -> KnowledgeBase:
    require(request.auth, permission)
    return get_object_or_404(KnowledgeBase.objects.with_live(), code=code)


def _snapshot(request: Any, code: str, number: int | None) -> Consultable:
    if request.method == "POST" and request.GET:
        raise Refusal("A post takes its options in the body, and none in the address.")
    require(request.auth, "kb.consult")
    return consultable(code, number, request.auth)


class Asking(Schema):
    model_config = ConfigDict(extra="forbid")
    snapshot: int | None = Field(None, description="By default the live one.")


class Patient(Asking):
    answers: Answers = Field(description="By finding. One that is absent or null was not asked.")
    focus: str = Field("", description="The diagnosis to explain. By default the likeliest.")
    rest_not_asked: bool = Field(False, description="Blanks are known not to be skipped normal answers.")


class Patients(Asking):
    patients: list[Answers] = Field(max_length=MOST_PATIENTS)
    method: Method | None = None


class Listed(Schema):
    code: str
    name: str
    live: int | None


class Questions(Schema):
    snapshot: int
    findings: list[Finding]
    diagnoses: list[Diagnosis]


class Predictions(Schema):
    snapshot: int
    method: Method
    simulated: bool
    unconfirmed_figures: int
    diagnoses: list[str]
    probabilities: list[list[float]] = Field(description="A row for each patient, in the order of `diagnoses`.")


class Version(Schema):
    number: int
    hash: str
    note: str
    author: str
    time: datetime
    live: bool
    held_out: dict[str, Any] | None = Field(description="Its headline figures, or null while it is being evaluated.")


@api.get("/knowledge-bases", response=list[Listed])
def knowledge_bases(request: Any) -> list[dict[str, Any]]:
    require(request.auth, "kb.consult")
    rows = KnowledgeBase.objects.values_list("code", "name", "live__number")
    curates = request.auth.has_perm("kb.view_knowledgebase")
    return [{"code": code, "name": name, "live": live} for code, name, live in rows if live or curates]


@api.get("/knowledge-bases/{code}/questions", response=Questions)
def questions(request: HttpRequest, code: str, snapshot: int | None = None) -> dict[str, Any]:
    """In examination order."""
    found = _snapshot(request, code, snapshot)
    vocabulary = found.knowledge.vocabulary
    return {"snapshot": found.number, "findings": vocabulary.asked_findings, "diagnoses": vocabulary.shown_diagnoses}


@api.post("/knowledge-bases/{code}/consultation", response=Consultation)
def consult(request: HttpRequest, code: str, body: Patient) -> Consultation:
    """Everything that the consult page shows. Nothing is stored."""
    source = source_of(_snapshot(request, code, body.snapshot))
    patient, problems = read_patient(source.knowledge.vocabulary, body.answers)
    refuse_any([f"{name}: {problem}" for name, problem in problems.items()])
    return consultation(source, patient, body.focus, rest_not_asked=body.rest_not_asked)


@api.post("/knowledge-bases/{code}/predictions", response=Predictions)
def predictions(request: HttpRequest, code: str, body: Patients) -> dict[str, Any]:
    found = _snapshot(request, code, body.snapshot)
    knowledge = found.knowledge
    answers = answers_in(pd.DataFrame(body.patients, range(len(body.patients)), dtype=object), knowledge.vocabulary)
    return {
        "snapshot": found.number,
        "method": body.method or knowledge.authored.settings.method,
        "simulated": knowledge.authored.about.simulated,
        "unconfirmed_figures": knowledge.authored.unconfirmed,
        "diagnoses": list(knowledge.vocabulary.diagnosis_by_code),
        "probabilities": knowledge.predict(answers, body.method).tolist(),
    }


@api.get("/knowledge-bases/{code}/snapshots", response=list[Version])
def snapshots(request: HttpRequest, code: str) -> list[dict[str, Any]]:
    kb = _kb(request, code, "kb.view_snapshot")
    summaries = {number: evaluation.summary for number, evaluation in current_evaluations(kb).items()}
    rows = kb.snapshots.values("pk", "number", "hash", "note", "author", "time")
    return [{**row, "live": row["pk"] == kb.live_id, "held_out": summaries.get(row["number"])} for row in rows]


@api.get("/knowledge-bases/{code}/snapshots/{int:number}", response=dict[str, Any])
def document(request: HttpRequest, code: str, number: int) -> Any:
    """The snapshot document."""
    return json.loads(get_object_or_404(_kb(request, code, "kb.view_snapshot").snapshots, number=number).document)


@api.get("/knowledge-bases/{code}/snapshots/{int:number}/evaluation", response=dict[str, Any])
def evaluation(request: HttpRequest, code: str, number: int, case_set: str = HELD_OUT) -> dict[str, Any]:
    """The report, as `evaluate --json` prints it. 409 while it is being made."""
    kb = _kb(request, code, "kb.view_snapshot")
    found = get_object_or_404(kb.snapshots, number=number)
    if case_set not in (sets := scored_sets(kb)):
        raise HttpError(404, f"The case sets are: {', '.join(sets)}.")
    if (current := current_evaluations(kb, case_set, sets).get(number)) is None:
        jobs.awaited(kb, Job.Kind.EVALUATE)
        raise HttpError(409, "It is being evaluated. Ask again shortly.")
    return {"kb": code, "snapshot": number, "hash": found.hash, "case_set": case_set, **current.report}


urls = api.urls
for pattern in urls[0]:
    # A token stands in for the login, except on the documentation's own pages.
    if isinstance(pattern, URLPattern) and str(pattern.pattern).startswith("knowledge-bases"):
        login_not_required(pattern.callback)
