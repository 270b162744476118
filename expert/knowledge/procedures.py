"""Procedures, and what answers cost."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .concepts import Concept


@dataclass(frozen=True)
class Procedure:
    """It is paid for once, and gives several answers. Its cost replaces theirs."""

    name: str
    cost: float
    gives: tuple[str, ...]


class Prices:
    """No concept is given by two procedures."""

    def __init__(self, concepts: Mapping[str, Concept], procedures: Mapping[str, Procedure]) -> None:
        self._concepts = concepts
        self.procedure_for = {name: procedure for procedure in procedures.values() for name in procedure.gives}

    def spent(self, answered: Collection[str]) -> float:
        """What these answers cost together."""
        paid = dict.fromkeys(self.procedure_for[name] for name in answered if name in self.procedure_for)
        alone = (self._concepts[name] for name in answered if name not in self.procedure_for)
        return float(sum(procedure.cost for procedure in paid) + sum(concept.cost for concept in alone))

    def of_next(self, name: str, answered: Collection[str]) -> float:
        """What one more answer would cost."""
        procedure = self.procedure_for.get(name)
        if procedure is None:
            return self._concepts[name].cost
        return 0.0 if any(each in answered for each in procedure.gives) else procedure.cost
