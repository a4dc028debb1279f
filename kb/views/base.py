"""What the pages of a knowledge base share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache

from evaluation.impact import Baseline
from inference.errors import Refusal
from inference.knowledge import Knowledge
from inference.syntax import Mistake
from kb import jobs
from kb.draft import authored_of
from kb.learning import current_learning, knowledge_from
from kb.models import Job, KnowledgeBase
from kb.navigation import enter
from kb.roles import require
from kb.validations import version_of

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """Every page needs a login, so there is always a user."""

    user: User
    kb: KnowledgeBase


class Waiting(Exception):
    """The page needs something that the worker has yet to finish."""

    def __init__(self, kind: str, number: int = 0) -> None:
        self.kind, self.number = kind, number


def kb_page(permission: str) -> Callable[[View], View]:
    """Checks the permission, and gives the view the knowledge base in place of its code."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Request, code: str, **arguments: Any) -> HttpResponseBase:
            require(request.user, permission)
            kb = enter(
                request,
                get_object_or_404(KnowledgeBase.objects.with_live(), code=code),
            )
            try:
                return view(request, kb, **arguments)
            except Waiting as waiting:
                job = jobs.awaited(kb, waiting.kind, waiting.number)
                if request.headers.get("HX-Request"):
                    return render(request, "kb/parts/progress.html", {"kb": kb, "job": job, "asks_again": True})
                return page(request, "kb/waiting.html", str(job), job=job)

        return never_cache(checked)

    return decorate


def page(request: Request, template: str, title: str, **context: Any) -> HttpResponse:
    kb = getattr(request, "kb", None)
    return render(request, template, admin.site.each_context(request) | {"title": title, "kb": kb} | context)


def learned_draft(kb: KnowledgeBase) -> Knowledge:
    authored = authored_of(kb)
    if (learning := current_learning(kb, authored)) is None:
        raise Waiting(Job.Kind.LEARN)
    return knowledge_from(authored, learning)


def ready_baseline(kb: KnowledgeBase) -> Baseline:
    if (ready := version_of(kb).baseline()) is None:
        raise Waiting(Job.Kind.VALIDATE)
    return ready


def mistake_in(text: str, refusal: Refusal) -> dict[str, Any]:
    """The problems, and for a mistake the text cut in three around the word that it is at."""
    if not isinstance(refusal, Mistake):
        return {"problems": refusal.problems}
    before, rest = text[: refusal.position], text[refusal.position :]
    word, space, after = rest.partition(" ")
    return {"problems": [refusal.message], "marked": (before, word or "…", space + after)}


@contextmanager
def refusals_as_messages(request: Request) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        for problem in refusal.problems:
            messages.error(request, problem)


def download(data: bytes | str, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(data, content_type=content_type, headers=headers)
