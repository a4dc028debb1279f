"""A criteria set as the table that experts fill in, and as the formula that it stands for."""

from dataclasses import dataclass

from inference.conditions import AtLeast, Condition, Points
from inference.errors import Refusal
from inference.grammar import parse_condition
from inference.reading import read_number
from inference.vocabulary import Vocabulary, number_text


@dataclass(frozen=True)
class PointsTable:
    entry: str = ""
    needed: str = ""
    rows: tuple[tuple[str, str, str], ...] = ()  # points, condition, and a group in which only the highest scores

    @classmethod
    def of(cls, condition: Condition) -> PointsTable | None:
        """None for a condition of another shape."""
        entry = ""
        if isinstance(condition, AtLeast) and condition.needed == len(condition.parts) == 2:
            entry, condition = condition.parts[0].text(), condition.parts[1]
        if not isinstance(condition, Points):
            return None
        rows = (
            (number_text(points), part.text(), str(number) * (len(group) > 1))
            for number, group in enumerate(condition.groups, 1)
            for points, part in group
        )
        return cls(entry, number_text(condition.needed), tuple(rows))

    def formula(self, vocabulary: Vocabulary) -> str:
        groups: dict[str | int, list[tuple[float, Condition]]] = {}
        where = "The entry condition"
        try:
            entry = parse_condition(self.entry, vocabulary) if self.entry.strip() else None
            for number, (points, text, group) in enumerate(self.rows, 1):
                if points.strip() or text.strip():
                    where = f"Row {number}"
                    item = read_number(points), parse_condition(text, vocabulary)
                    groups.setdefault(group.strip() or number, []).append(item)
            where = "The points needed"
            table = Points(read_number(self.needed), tuple(map(tuple, groups.values())))
        except Refusal as refusal:
            raise Refusal(f"{where}: {refusal}") from None
        if not groups:
            raise Refusal("Add a row with its points and its condition.")
        return (AtLeast(2, (entry, table)) if entry else table).text()
