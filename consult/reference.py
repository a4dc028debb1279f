"""The live snapshot's reference pages."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from inference.edits import Page
from inference.pages import links, search
from kb.models import KnowledgeBase
from kb.snapshots import knowledge_of
from kb.views.base import Request, kb_page, page


def _pages(kb: KnowledgeBase) -> tuple[Page, ...]:
    if kb.live is None:
        raise Http404
    return knowledge_of(kb.live).authored.pages


@kb_page("kb.consult")
def contents(request: Request, kb: KnowledgeBase) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    found = search(_pages(kb), query)
    if found and found[0].number == query:
        return redirect("consult:reference", kb.code, query)
    return page(request, "consult/contents.html", "Reference pages", found=found, query=query)


@kb_page("kb.consult")
def reference(request: Request, kb: KnowledgeBase, number: int) -> HttpResponse:
    pages = search(_pages(kb), "")
    if (shown := next((one for one in pages if one.number == str(number)), None)) is None:
        raise Http404
    linking = [one for one in pages if shown.number in links(one) and one != shown]
    return page(request, "consult/reference.html", shown.title, shown=shown, linking=linking)
