import unicodedata
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest
from unfold.widgets import BASE_INPUT_CLASSES


class LoginForm(AuthenticationForm):
    """The admin's own form lets in staff only."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["class"] = " ".join(BASE_INPUT_CLASSES)


def name_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """As the form reads it, so that another spelling of the same name gets no fresh attempts."""
    name = (credentials or {}).get("username") or request.POST.get("username", "")
    return unicodedata.normalize("NFKC", name.strip())[:150]
