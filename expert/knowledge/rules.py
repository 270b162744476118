"""Rules: the firm ones that overrule networks, and the rough ones of a theory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from . import limits
from .errors import ExpertError
from .expressions import Condition, Expression, Formula, Term, names_in, walk


@dataclass(frozen=True)
class Conclusion:
    concept: str  # in a theory, also one of its own terms
    value: int | None = None  # an index into the concept's values
    amount: Formula | None = None  # for a number
    veto: bool = False
    strength: float | None = None  # None for a firm conclusion; else it is evidence


@dataclass(frozen=True)
class Rule:
    name: str
    condition: Condition
    conclusions: tuple[Conclusion, ...]
    text: str = ""  # as the author wrote it
    because: str = ""

    @property
    def expressions(self) -> tuple[Expression, ...]:
        amounts = [each.amount for each in self.conclusions if each.amount is not None]
        return self.condition, *amounts

    @cached_property
    def _names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return names_in(*self.expressions)

    @property
    def reads(self) -> tuple[str, ...]:
        """The concepts whose values it reads."""
        return self._names[0]

    @property
    def chances(self) -> tuple[str, ...]:
        """The concepts whose chances it reads."""
        return self._names[1]


def term_depths(theory: Sequence[Rule]) -> dict[str, int]:
    """A theory's own terms, each after those that it rests on, with the length of its longest chain."""
    needs: dict[str, list[str]] = {}
    for rule in theory:
        for term in (each.concept for each in rule.conclusions if each.value is None):
            needs.setdefault(term, []).extend(node.name for node in walk(rule.condition) if isinstance(node, Term))
    depths: dict[str, int] = {}
    try:
        for term in TopologicalSorter(needs).static_order():
            depths[term] = 1 + max((depths[other] for other in needs[term]), default=0)
    except CycleError as error:
        raise ExpertError(f"the theory's terms rest on each other: {' → '.join(error.args[1])}") from None
    if max(depths.values(), default=0) > limits.LAYERS:
        raise ExpertError(f"the theory is more than {limits.LAYERS} terms deep")
    return depths
