"""Rules: the firm ones that overrule networks, and the rough ones of a theory."""

from dataclasses import dataclass
from functools import cached_property

from .expressions import Condition, Expression, Formula, chances_in, concepts_in


@dataclass(frozen=True)
class Conclusion:
    concept: str  # in a theory, also one of its own terms
    value: int | None = None  # an index into the concept's values
    amount: Formula | None = None  # for a number
    veto: bool = False


@dataclass(frozen=True)
class Rule:
    name: str
    condition: Condition
    conclusions: tuple[Conclusion, ...]
    text: str = ""  # as the author wrote it
    because: str = ""

    @property
    def expressions(self) -> tuple[Expression, ...]:
        return (self.condition, *(each.amount for each in self.conclusions if each.amount is not None))

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return concepts_in(*self.expressions)

    @cached_property
    def chances(self) -> tuple[str, ...]:
        return chances_in(*self.expressions)
