"""Adding and removing rules."""

from inference.errors import Refusal
from inference.grammar import parse_rule
from kb.actions.overrides import signed
from kb.actions.writing import editing, stated
from kb.models import KnowledgeBase, Rule
from kb.roles import Actor


def add_rule(kb: KnowledgeBase, *, user: Actor, text: str, reason: str, source: str = "") -> Rule:
    with editing(kb, user, "kb.add_rule", stated(reason)) as draft:
        standard = parse_rule(text, draft.vocabulary).text()
        if any(rule.text() == standard for rule in draft.parsed_rules):
            raise Refusal("The draft already has this rule.")
        return kb.rules.create(text=standard, **signed(user, reason, source))


def remove_rule(kb: KnowledgeBase, *, user: Actor, rule: Rule) -> None:
    with editing(kb, user, "kb.delete_rule"):
        rule.delete()
