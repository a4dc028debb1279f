"""The result panel and the note. They are drawn for every answer, which Jinja does several times sooner."""

from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kb.templatetags.figures import register

_html = Environment(
    loader=FileSystemLoader(settings.TEMPLATE_FOLDER), autoescape=True, undefined=StrictUndefined, auto_reload=False
)
_html.filters |= register.filters
_html.globals["reverse"] = reverse
_text = _html.overlay(autoescape=False)


def note(context: dict[str, Any]) -> str:
    return _text.get_template("consult/note.txt.jinja").render(context)


def panel(context: dict[str, Any]) -> SafeString:
    return SafeString(_html.get_template("consult/result.html.jinja").render(context, note=note(context)))
