"""From the text of a rule or formula to its meaning in a vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lark import Token, Tree

from inference.conditions import AtLeast, Condition, Not, Points, Test
from inference.errors import Refusal
from inference.expressions import Arithmetic, Choice, Constant, Formula, Measured, Operation, YesNo
from inference.overrides import MOST_EXTREME_RATIO
from inference.reading import read_choice, read_number
from inference.rules import Rule
from inference.syntax import Mistake, parse
from inference.vocabulary import Finding, Vocabulary

DEEPEST = 20
_SAME_COMPARISON = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}


def parse_rule(text: str, vocabulary: Vocabulary) -> Rule:
    tree, effect = parse(text, "rule").children
    condition, (name, *factor) = _Builder(vocabulary).condition(tree), effect.children
    if effect.data == "flag":
        if not (message := " ".join(_unquoted(name).split())):
            raise Mistake("Write the message that clinicians will see.", name.start_pos)
        return Rule(condition, flag=message)
    with _located(name):
        diagnosis = vocabulary.diagnosis(_unquoted(name))
    if factor and not 1 / MOST_EXTREME_RATIO <= float(factor[0]) <= MOST_EXTREME_RATIO:
        raise Mistake("A factor must be between 0.000001 and 1,000,000. To rule out, use exclude.", factor[0].start_pos)
    return Rule(condition, diagnosis, vocabulary.diagnosis_by_code[diagnosis.code], float(factor[0]) if factor else 0)


def parse_condition(text: str, vocabulary: Vocabulary) -> Condition:
    return _Builder(vocabulary).condition(parse(text, "yes_no").children[0])


def parse_formula(finding: Finding, vocabulary: Vocabulary) -> Formula:
    if finding.kind == "yes_no":
        return YesNo(parse_condition(finding.formula, vocabulary))
    builder, children = _Builder(vocabulary), parse(finding.formula, finding.kind).children
    if finding.is_number:
        return builder.arithmetic(children[0])
    answers = [int(builder.value(finding, token)) for token in children[::2]]
    return Choice(finding, tuple(zip(answers[:-1], map(builder.condition, children[1::2]), strict=True)), answers[-1])


def answers_named(formula: str) -> list[str]:
    """The answers that a derived choice can give."""
    return list(dict.fromkeys(map(_unquoted, parse(formula, "choice").children[::2])))


@contextmanager
def _located(token: Token) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Mistake(str(refusal), token.start_pos or 0) from None


def _unquoted(token: Token) -> str:
    if token.type != "QUOTED":
        return str(token)
    return token[1:-1].replace('""', '"') if token.startswith('"') else token[1:-1]


def _number(token: Token) -> float:
    with _located(token):
        return read_number(_unquoted(token))


def _deeper(depth: int) -> int:
    if depth >= DEEPEST:
        raise Refusal(f"A rule or formula can be nested up to {DEEPEST} deep.")
    return depth + 1


class _Builder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def condition(self, tree: Any, depth: int = 0) -> Condition:
        depth = _deeper(depth)
        if tree.data == "points":
            needed, *groups = tree.children
            items = ([item.children for item in group.children] for group in groups)
            scored = tuple(tuple((_number(n), self.condition(part, depth)) for n, part in group) for group in items)
            return Points(_number(needed), scored)
        parts = tuple(self.condition(child, depth) for child in tree.children if isinstance(child, Tree))
        match tree.data:
            case "negation":
                return Not(parts[0])
            case "any":
                return AtLeast(1, parts)
            case "all":
                return AtLeast(len(parts), parts)
            case "at_least":
                needed = tree.children[0]
                if float(needed) not in range(1, len(parts) + 1):
                    raise Mistake(f"This must be a whole number from 1 to {len(parts)}.", needed.start_pos)
                return AtLeast(int(float(needed)), parts) if len(parts) > 1 else parts[0]
            case _:
                return self._test(tree.data, *tree.children)

    def arithmetic(self, tree: Any, depth: int = 0) -> Arithmetic:
        first, *rest = tree.children
        if tree.data == "constant":
            return Constant(_number(first))
        if tree.data == "signed":
            return Operation(Constant(0), str(first), self.arithmetic(rest[0], _deeper(depth)))
        if tree.data == "operation":
            return Operation(self.arithmetic(first, _deeper(depth)), str(rest[0]), self.arithmetic(rest[1], depth + 1))
        finding, column = self._finding(first)
        if not finding.is_number:
            raise Mistake(f"{finding.code} is not a number.", first.start_pos)
        return Measured(finding, column)

    def value(self, finding: Finding, token: Token) -> float:
        if finding.is_number:
            return _number(token)
        with _located(token):
            return read_choice(finding, _unquoted(token))

    def _finding(self, name: Token) -> tuple[Finding, int]:
        with _located(name):
            column = self.vocabulary.position(_unquoted(name))
        return self.vocabulary.findings[column], column

    def _test(self, form: str, name: Token, *rest: Token) -> Test:
        finding, column = self._finding(name)
        if form == "present":
            if finding.kind != "yes_no":
                raise Mistake(
                    f"{finding.code} is not a yes/no finding, so compare it with a value.", name.start_pos or 0
                )
            return Test(finding, column, "=", (finding.answer_by_code["yes"],))
        if form == "among":
            return Test(finding, column, "=", tuple(dict.fromkeys(self.value(finding, token) for token in rest)))
        sign, value = rest
        comparison = _SAME_COMPARISON.get(sign, str(sign))
        if not finding.is_number and comparison not in ("=", "!="):
            raise Mistake(f"{finding.code} is not a number, so use =, != or in.", sign.start_pos or 0)
        return Test(finding, column, comparison, (self.value(finding, value),))
