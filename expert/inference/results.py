"""What is concluded of each concept in a table of cases: an array for each field, worked out when it is first read."""

from functools import cached_property

import numpy as np

from ..knowledge.concepts import Answer, Array, Concept, Number
from . import propagation
from .confidence import Confidence, with_doubts
from .dependencies import Dependencies, Doubts
from .distinct import for_each, packed, places
from .evidence.fusion import FusedEvidence
from .facts import narrowed_to_cells
from .familiarity import discounted
from .guarantees import unchangeable
from .intervals import intervals
from .notices import notices
from .plan import chances_of
from .precision import supported_decimals
from .remarks import Origin
from .working_memory import WorkingMemory


class Results:
    """By concluded concept."""

    def __init__(self, memory: WorkingMemory) -> None:
        self.memory, self.model = memory, memory.model
        self._found: dict[str, ConceptResults] = {}

    def of(self, name: str) -> "ConceptResults":
        if name not in self._found:
            self._found[name] = ConceptResults(self, self.model.concepts[name])
        return self._found[name]

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.memory)


class ConceptResults:
    """A row a case. Fields that go by value are (cases, values). NaN stands for a number that is not known."""

    def __init__(self, results: Results, concept: Concept) -> None:
        self._results, self._memory, self.concept, self._name = results, results.memory, concept, concept.name
        self._scores = self._memory.scores.get(concept.name)
        self.evidence = self._scores if isinstance(self._scores, FusedEvidence) else None
        self.cells: Array = self._memory.cells[concept.name]

    @cached_property
    def value(self) -> Array:
        ranked = self._memory.ranked(self._name)
        return self.concept.answers(self.cells) if ranked is None else ranked

    def answer(self, row: int) -> Answer:
        return self.value[row] if self.concept.values else self.concept.answer(self.cells[row])

    @cached_property
    def doubts(self) -> Doubts:
        """No rule is pending where it can be shown that nothing would change the verdict."""
        dependencies = self._results.dependencies
        doubts = dependencies.of(self._name)
        if (rows := np.flatnonzero(doubts.pending)).size:
            pending = doubts.pending.copy()
            pending[unchangeable(dependencies, self._name, rows)] = 0
            return doubts._replace(pending=pending)
        return doubts

    def mark_final(self) -> None:
        """For one case whose verdict has been proved to stay, before its other fields are read."""
        self.doubts = self.doubts._replace(pending=np.zeros_like(self.doubts.pending))

    @cached_property
    def _confidence(self) -> Confidence | None:
        if not self.concept.values:
            return None
        chances = propagation.chances(self._memory, self._name)
        found = Confidence(chances, propagation.chance_of_value(self.concept, self.cells, chances))
        if self._may_have_doubts():
            found = with_doubts(self._results.dependencies, self._name, self.doubts, found)
        return found._replace(confidence=discounted(found.confidence, self.trust, len(self.concept.values)))

    @cached_property
    def trust(self) -> Array | float:
        return propagation.trust_in_network(self._memory, self._name)

    def _may_have_doubts(self) -> bool:
        """A quick look, which spares most tables the walk for their dependencies."""
        memory = self._memory
        waits = any(ruling.undecided for rulings in memory.rulings.values() for ruling in rulings.each)
        guards = (truths for name, truths in memory.guards.items() if name in memory.model.concluded)
        waits = waits or any(np.any(sure != may) for sure, may in guards)
        return waits or any(chances_of(name) in memory.cells for name in memory.proposals)

    @property
    def probabilities(self) -> Array | None:
        return self._confidence.probabilities if self._confidence else None

    @property
    def confidence(self) -> Array:
        return self._confidence.confidence if self._confidence else np.full(self._memory.n, np.nan)

    @cached_property
    def bounds(self) -> Array | None:
        """(cases, 2), for a number that no network concludes. An open end is infinite. NaN where there are none."""
        if not isinstance(self.concept, Number) or self._scores:
            return None
        dependencies = self._results.dependencies
        could = narrowed_to_cells(self.concept, dependencies.cells)
        bounds = np.column_stack([np.broadcast_to(end, self._memory.n) for end in (could.low, could.high)])
        has_value = self.concept.known(self.cells)
        provisional = has_value & (bounds[:, 0] != bounds[:, 1])  # it rests on a verdict that could yet change
        concludes_nothing = ~has_value & (dependencies.of(self._name).questions == 0) & (not self.concept.formula)
        bounds[provisional | concludes_nothing | (self.cells == self.concept.marks.inapplicable)] = np.nan
        return bounds

    @cached_property
    def interval(self) -> Array | None:
        """(cases, 2), for a number. NaN where it has none."""
        return intervals(self._memory, self._name) if isinstance(self.concept, Number) else None

    def decimals(self, row: int) -> int | None:
        """Those that a network's number is shown to. None for any other verdict."""
        if self.interval is None:
            return None
        return supported_decimals(self._memory, self._name, row, self.interval[row].tolist())

    @cached_property
    def outputs(self) -> Array | None:
        return np.where(self._scores.silent[:, None], np.nan, self._scores.outputs) if self._scores else None

    @cached_property
    def belief(self) -> Array | None:
        return self._overruled(self.evidence.belief) if self.evidence else None

    @cached_property
    def plausibility(self) -> Array | None:
        return self._overruled(self.evidence.plausibility) if self.evidence else None

    def _overruled(self, degrees: Array) -> Array:
        """Firm rules make nothing sure where there is no verdict."""
        return np.where(self.concept.known(self.cells)[:, None], self._memory.overruled(self._name, degrees), degrees)

    @property
    def conflict(self) -> Array | None:
        return self.evidence.conflict if self.evidence else None

    @cached_property
    def origin(self) -> Array:
        """An `Origin` for each case that has a verdict."""
        memory, scores = self._memory, self._scores
        rulings = memory.rulings.get(self._name)
        supports = [each for each in self.evidence.supports if not each.conclusion.veto] if self.evidence else []
        had = self.concept.bits(self.cells) if supports else np.empty(0, bool)
        backing: list[Array] = [(each.strength > 0) & had[:, each.conclusion.value] for each in supports]

        def origin(known: bool, ruled: bool, ruling: int, *backs: bool) -> Origin | None:
            if not known:
                return None
            fired = [rulings.book.clauses[at].rule.name for at in places(rulings.each[ruling].fired)] if rulings else []
            if ruled or not scores:
                if fired:
                    return Origin("rule", tuple(dict.fromkeys(fired)))
                return Origin("formula" if self.concept.formula else "otherwise")
            names = [*fired, scores.source, *(each.rule for each, fires in zip(supports, backs) if fires)]
            unique = tuple(dict.fromkeys(filter(None, names)))
            return Origin("scores", unique) if unique else Origin("otherwise")

        which = rulings.which if rulings else np.zeros(memory.n, int)
        return for_each(origin, self.concept.known(self.cells), memory.ruled(self._name), which, *backing)

    @cached_property
    def pending(self) -> Array:
        return for_each(self._results.dependencies.rule_names, self.doubts.pending)

    @cached_property
    def missing(self) -> Array:
        """A partly known answer counts as known, so it is never missing."""
        dependencies, answers = self._results.dependencies, self._memory.answers
        questions = dependencies.of(self._name).questions
        if answers.partial:
            questions = questions & ~packed([answers.is_partial(name) for name in dependencies.questions], answers.n)
        return for_each(dependencies.names, questions)

    @cached_property
    def notices(self) -> Array:
        return notices(self._memory, self._name)
