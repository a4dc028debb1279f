"""The rule language: from text to a rule on this vocabulary, or a mistake with its position."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from inference.conditions import AtLeast, Condition, Not, Test
from inference.errors import Refusal, quoted
from inference.reading import read_choice, read_number
from inference.rules import Rule
from inference.vocabulary import Finding, Vocabulary

LONGEST_RULE = 4000
DEEPEST_RULE = 20

GRAMMAR = r"""
rule: _IF condition _THEN _EXCLUDE name

?condition: all | all (_OR all)+ -> any
?all: part | part (_AND part)+
?part: _NOT part -> negation
     | "(" condition ")"
     | _AT_LEAST NUMBER _OF "(" condition ("," condition)* ")" -> at_least
     | name COMPARISON value -> comparison
     | name _IN "(" value ("," value)* ")" -> among
     | name -> present
?name: NAME | QUOTED
?value: NAME | QUOTED | NUMBER

_IF.2: /if\b/i
_THEN.2: /then\b/i
_EXCLUDE.2: /exclude\b/i
_OR.2: /or\b/i
_AND.2: /and\b/i
_NOT.2: /not\b/i
_IN.2: /in\b/i
_AT_LEAST.2: /at\s+least\b/i
_OF.2: /of\b/i
COMPARISON: /<=|>=|!=|<>|==|[<>=≤≥≠]/
NUMBER.1: /[-+]?(\d+(\.\d+)?|\.\d+)(e[-+]?\d+)?(?![\w.])/i
NAME: /(?!(if|then|and|or|not|in|of|exclude)\b)\w+/i
QUOTED: /"([^"]|"")*"/ | /'[^']*'/ | /“[^”]*”/

%ignore /\s+/
"""
_SAME_COMPARISON = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_EXPECTED = {
    "NAME": "a name",
    "QUOTED": "a name",
    "NUMBER": "a number",
    "COMPARISON": "a comparison such as < or =",
    "LPAR": "“(”",
    "RPAR": "“)”",
    "COMMA": "a comma",
    "$END": "the end",
}


class Mistake(Refusal):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(f"At character {position + 1}: {message}")
        self.position = position


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start=["rule"], parser="lalr")


def parse_rule(text: str, vocabulary: Vocabulary) -> Rule:
    condition, name = _parse(text, "rule").children
    builder = _Builder(vocabulary)
    built = builder.condition(condition)
    with _located(name):
        diagnosis = vocabulary.diagnosis(_unquoted(name))
    return Rule(built, diagnosis, vocabulary.diagnosis_by_code[diagnosis.code])


def _parse(text: str, start: str) -> Any:
    if len(text) > LONGEST_RULE:
        raise Refusal(f"A rule can have up to {LONGEST_RULE:,} characters.")
    try:
        return _parser().parse(text, start=start)
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        names = error.accepts or error.expected
        wanted = sorted({_EXPECTED.get(name, quoted(name.strip("_").replace("_", " ").lower())) for name in names})
        found = "the text stops" if ended else f"found {quoted(error.token)}"
        position = len(text.rstrip()) if ended else error.token.start_pos or 0
        raise Mistake(f"Expected {' or '.join(wanted)}, but {found}.", position) from None
    except UnexpectedInput as error:
        position = error.pos_in_stream or 0
        raise Mistake(f"{quoted(text[position])} cannot stand here. Put such a name in quotes.", position) from None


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


class _Builder:
    """Checks a parsed condition against the vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def condition(self, tree: Tree[Any], depth: int = 1) -> Condition:
        if depth > DEEPEST_RULE:
            raise Refusal(f"Conditions can be nested up to {DEEPEST_RULE} deep.")
        parts = tuple(self.condition(child, depth + 1) for child in tree.children if isinstance(child, Tree))
        match tree.data:
            case "negation":
                return Not(parts[0])
            case "any":
                return AtLeast(1, parts)
            case "all":
                return AtLeast(len(parts), parts)
            case "at_least":
                needed: Any = tree.children[0]
                if float(needed) not in range(1, len(parts) + 1):
                    raise Mistake(f"This must be a whole number from 1 to {len(parts)}.", needed.start_pos)
                return AtLeast(int(float(needed)), parts) if len(parts) > 1 else parts[0]
            case _:
                return self._test(tree.data, *(child for child in tree.children if isinstance(child, Token)))

    def _test(self, form: str, name: Token, *rest: Token) -> Test:
        with _located(name):
            finding = self.vocabulary.finding(_unquoted(name))
            if form == "present" and finding.kind != "yes_no":
                raise Refusal(f"{finding.code} is not a yes/no finding, so compare it with a value.")
        column = self.vocabulary.finding_by_code[finding.code]
        if form == "present":
            return Test(finding, column, "=", (finding.answer_by_code["yes"],))
        if form == "among":
            return Test(finding, column, "=", tuple(dict.fromkeys(self._value(finding, token) for token in rest)))
        sign, value = rest
        comparison = _SAME_COMPARISON.get(sign, str(sign))
        if not finding.is_number and comparison not in ("=", "!="):
            raise Mistake(f"{finding.code} is not a number, so use =, != or in.", sign.start_pos or 0)
        return Test(finding, column, comparison, (self._value(finding, value),))

    def _value(self, finding: Finding, token: Token) -> float:
        with _located(token):
            return read_number(_unquoted(token)) if finding.is_number else read_choice(finding, _unquoted(token))
