"""Writing reference pages."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from inference.authored import Authored
from inference.edits import Page
from inference.pages import LONGEST_PAGE, links, page_problems, search
from kb.draft import authored_of
from kb.models import KnowledgeBase
from kb.views.base import Request, kb_page, page
from kb.views.edit_forms import saved


class PageForm(forms.Form):
    number = forms.CharField(max_length=6)
    title = forms.CharField(max_length=200)
    diagnosis = forms.ChoiceField(label="About the diagnosis", required=False)
    finding = forms.ChoiceField(label="About the finding", required=False)
    text = forms.CharField(
        max_length=LONGEST_PAGE,
        required=False,
        widget=forms.Textarea({"rows": 14}),
        help_text="Markdown. [Gout](12) links to page 12.",
    )
    question = forms.CharField(required=False, help_text="Makes the page a step of an algorithm.")
    answers = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}), help_text="One a line: Yes -> 12")
    source = forms.CharField(required=False, help_text="Readers see it.")
    reason = forms.CharField()

    def __init__(self, draft: Authored, data: Any, old: Page | None = None) -> None:
        super().__init__(data, label_suffix="")
        for name, terms in (
            ("diagnosis", draft.vocabulary.shown_diagnoses),
            ("finding", draft.vocabulary.shown_findings),
        ):
            self.fields[name].choices = [("", "None"), *((term.code, str(term)) for term in terms)]  # type: ignore[attr-defined]
        self.initial = {"number": max((int(one.number) for one in draft.pages), default=0) + 1}
        if old:
            self.initial = vars(old) | {
                "answers": "\n".join(" -> ".join(answer) for answer in old.answers),
                "reason": "",
            }

    def page(self) -> Page:
        typed = {name: self.data.get(name, "").strip().replace("\r\n", "\n") for name in self.fields}
        lines = filter(None, map(str.strip, typed.pop("answers").splitlines()))
        return Page(answers=[re.split(r"\s*(?:->|→)\s*", line) for line in lines], **typed)


@kb_page("kb.view_edit")
def listing(request: Request, kb: KnowledgeBase) -> HttpResponse:
    pages = search(authored_of(kb).pages, "")
    numbers = {one.number for one in pages}
    return page(
        request, "kb/pages/list.html", "Reference pages", rows=[(one, sorted(links(one) - numbers)) for one in pages]
    )


@kb_page("kb.change_edit")
def edit(request: Request, kb: KnowledgeBase) -> HttpResponse:
    draft = authored_of(kb)
    old = next((one for one in draft.pages if one.number == request.GET.get("number")), None)
    form, context = PageForm(draft, request.POST or None, old), dict[str, Any]()
    if saved(request, kb, form.page() if form.is_valid() else None, old, context):
        messages.success(request, "The page is in the draft.")
        return redirect("kb:pages", kb.code)
    return page(request, "kb/pages/edit.html", "Reference page", form=form, **context)


@require_POST
@kb_page("kb.change_edit")
def preview(request: Request, kb: KnowledgeBase) -> HttpResponse:
    shown = PageForm(authored_of(kb), request.POST).page()
    problems = page_problems(shown)
    return render(request, "kb/pages/preview.html", {"problems": problems, "shown": None if problems else shown})
