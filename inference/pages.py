"""Reference pages: whether they hang together, and finding one."""

import re
from collections.abc import Sequence

from inference.edits import Page
from inference.errors import quoted
from inference.vocabulary import folded

LONGEST_PAGE = 20_000
NUMBER = re.compile(r"[1-9][0-9]{0,5}")
_LINK = re.compile(rf"\]\(({NUMBER.pattern})\)")


def page_problems(page: Page) -> list[str]:
    problems = []
    if not NUMBER.fullmatch(page.number):
        problems.append(f"{quoted(page.number)} is not a page number: use a whole number from 1 to 999999.")
    if len(page.text) > LONGEST_PAGE:
        problems.append(f"A page can have up to {LONGEST_PAGE:,} characters.")
    if not all(len(answer) == 2 and answer[0] and NUMBER.fullmatch(answer[1]) for answer in page.answers):
        problems.append(f"Each answer on page {page.number} needs its text, an arrow and a page number: Yes -> 12.")
    if bool(page.question) != bool(page.answers):
        problems.append(f"Page {page.number} needs both a question and its answers, or neither.")
    return problems


def links(page: Page) -> set[str]:
    return {*_LINK.findall(page.text), *(number for _, number in page.answers)}


def search(pages: Sequence[Page], query: str) -> list[Page]:
    """By number, or with every word somewhere in it. Those with more of the words in their title come first."""
    words = folded(query).split()
    found = [page for page in pages if page.number == query.strip()] or [
        page for page in pages if all(word in folded(f"{page.title} {page.text} {page.question}") for word in words)
    ]
    return sorted(found, key=lambda page: (-sum(word in folded(page.title) for word in words), int(page.number)))
