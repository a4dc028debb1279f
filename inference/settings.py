"""The choices that a knowledge base makes about its arithmetic."""

from dataclasses import dataclass
from typing import Literal, get_args

from inference.errors import Refusal

Method = Literal["calibrated", "classical", "modified"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: Method = "calibrated"
    exclusive: bool = False
    possible_weight: float = 0.5  # how much of a case a possible diagnosis counts as
    modified_discount: float = 0.8
    modified_normalised: bool = True

    def check(self) -> None:
        if not 0 <= self.possible_weight <= 1:
            raise Refusal("The weight of a possible diagnosis must be between 0 and 1.")
        if not 0 < self.modified_discount <= 1:
            raise Refusal("The modified formula's discount must be above 0 and at most 1.")
