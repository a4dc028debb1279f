"""The one grammar of rules and derived findings: from text to a tree, or a mistake with its position."""

from functools import cache
from typing import Any

from lark import Lark, UnexpectedInput, UnexpectedToken

from inference.errors import Refusal, quoted

LONGEST_TEXT = 4000

GRAMMAR = r"""
rule: _IF condition _THEN effect
effect: _EXCLUDE name -> exclude
      | _MULTIPLY _THE_ODDS_OF? name _BY NUMBER -> multiply
      | _FLAG QUOTED -> flag

yes_no: condition
choice: (value _IF condition ";")+ _OTHERWISE value
number: sum

?condition: all | all (_OR all)+ -> any
?all: part | part (_AND part)+
?part: _NOT part -> negation
     | "(" condition ")"
     | _AT_LEAST NUMBER _OF "(" condition ("," condition)* ")" -> at_least
     | _AT_LEAST NUMBER _POINTS _OF "(" group ("," group)* ")" -> points
     | name COMPARISON value -> comparison
     | name _IN "(" value ("," value)* ")" -> among
     | name -> present
group: item | _HIGHEST _OF "(" item ("," item)* ")"
item: NUMBER _FOR condition

?sum: product | sum ADD product -> operation
?product: power | product TIMES power -> operation
?power: atom | atom RAISE power -> operation | ADD power -> signed
?atom: UNSIGNED -> constant | name -> measured | "(" sum ")"

?name: NAME | QUOTED
?value: NAME | QUOTED | NUMBER

_IF.2: /if\b/i
_THEN.2: /then\b/i
_EXCLUDE.2: /exclude\b/i
_MULTIPLY.2: /multiply\b/i
_THE_ODDS_OF.2: /the\s+odds\s+of\b/i
_BY.2: /by\b/i
_FLAG.2: /flag\b/i
_OTHERWISE.2: /otherwise\b/i
_OR.2: /or\b/i
_AND.2: /and\b/i
_NOT.2: /not\b/i
_IN.2: /in\b/i
_AT_LEAST.2: /at\s+least\b/i
_POINTS.2: /points?\b/i
_HIGHEST.2: /highest\b/i
_FOR.2: /for\b/i
_OF.2: /of\b/i
COMPARISON: /<=|>=|!=|<>|==|[<>=≤≥≠]/
ADD: /[-+]/
TIMES: /[*\/]/
RAISE: "^"
NUMBER.1: /[-+]?(\d+(\.\d+)?|\.\d+)(e[-+]?\d+)?(?![\w.])/i
UNSIGNED.1: /(\d+(\.\d+)?|\.\d+)(e[-+]?\d+)?(?![\w.])/i
NAME: /(?!(if|then|and|or|not|in|of|by|exclude)\b)\w+/i
QUOTED: /"([^"]|"")*"/ | /'[^']*'/ | /“[^”]*”/

%ignore /\s+/
"""
_EXPECTED = {
    "NAME": "a name",
    "QUOTED": "text in quotes",
    **dict.fromkeys(("NUMBER", "UNSIGNED"), "a number"),
    "COMPARISON": "a comparison such as < or =",
    **dict.fromkeys(("ADD", "TIMES", "RAISE"), "a sign such as + or /"),
    "LPAR": "“(”",
    "RPAR": "“)”",
    "COMMA": "a comma",
    "SEMICOLON": "a semicolon",
    "$END": "the end",
}


class Mistake(Refusal):
    def __init__(self, message: str, position: int) -> None:
        super().__init__(f"At character {position + 1}: {message}")
        self.message, self.position = message, position


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start=["rule", "yes_no", "choice", "number"], parser="lalr")


def parse(text: str, start: str) -> Any:
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"A rule or formula can have up to {LONGEST_TEXT:,} characters.")
    try:
        return _parser().parse(text, start=start)
    except UnexpectedToken as error:
        ended, names = error.token.type == "$END", set(error.accepts or error.expected)
        names -= {"QUOTED"} if "NAME" in names else set()
        wanted = sorted({_EXPECTED.get(name, quoted(name.strip("_").replace("_", " ").lower())) for name in names})
        found = "the text stops" if ended else f"found {quoted(error.token)}"
        position = len(text.rstrip()) if ended else error.token.start_pos or 0
        raise Mistake(f"Expected {' or '.join(wanted)}, but {found}.", position) from None
    except UnexpectedInput as error:
        position = error.pos_in_stream or 0
        raise Mistake(f"{quoted(text[position])} cannot stand here. Put such a name in quotes.", position) from None
