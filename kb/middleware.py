from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.deprecation import MiddlewareMixin


class RefuseNul(MiddlewareMixin):
    """PostgreSQL can neither store nor look for this character, and nobody means to type it."""

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        fields = (text for typed in (request.GET, request.POST) for _, texts in typed.lists() for text in texts)
        if any("\0" in text for text in (request.path, *fields)):
            return HttpResponseBadRequest("Some text holds an invisible NUL character. Go back, and type it again.")
        return None
