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

from inference.errors import Refusal
from inference.knowledge import Knowledge
from kb import jobs
from kb.draft import authored_of
from kb.learning import current_learning, knowledge_from
from kb.models import Job, KnowledgeBase
from kb.navigation import enter
from kb.roles import require

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """Every page needs a login, so there is always a user."""

    user: User
    kb: KnowledgeBase


class Waiting(Exception):
    """The page needs something that the worker has yet to finish."""

    def __init__(self, kind: str) -> None:
        self.kind = kind


def kb_page(permission: str) -> Callable[[View], View]:
    """Checks the permission, and gives the view the knowledge base in place of its code."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: Request, code: str, **arguments: Any) -> HttpResponseBase:
            require(request.user, permission)
            kb = enter(request, get_object_or_404(KnowledgeBase.objects.select_related("live"), code=code))
            try:
                return view(request, kb, **arguments)
            except Waiting as waiting:
                job = jobs.awaited(kb, waiting.kind)
                if request.headers.get("HX-Request"):
                    return render(request, "kb/parts/progress.html", {"kb": kb, "job": job})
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
