"""A model and its training, compiled once for every later case."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from ..knowledge.concepts import UNKNOWN, Cell, Concept, Number, Several, Word
from ..knowledge.expressions import chances_in
from ..knowledge.model import Model
from ..knowledge.weights import Credibility, Training
from .networks.network import CompiledNetwork
from .rules.compiler import Compiler
from .rules.rulebook import Rulebook


class _Reader(dict[Any, Cell]):
    """A concept's cell for each usual answer, with no call made."""

    def __init__(self, concept: Concept) -> None:
        usual = concept.names if isinstance(concept, Word) else ()
        super().__init__({None: concept.marks.unknown} | {name: index for index, name in enumerate(usual)})
        self.concept, self.unknown = concept, concept.marks.unknown
        self.low, self.high = concept.range or (-1e300, 1e300)
        self.types = () if not isinstance(concept, Number) else (int,) if concept.whole else (float, int)

    def __missing__(self, answer: Any) -> Cell:
        if type(answer) in self.types and self.low <= answer <= self.high:
            return float(answer)
        return self.unknown if type(answer) is float and answer != answer else self.concept.read(answer)


class Engine:
    def __init__(self, model: Model, training: Training) -> None:
        self.model, self.training = model, training
        concepts = model.concepts
        self.runners = {
            name: CompiledNetwork(model, model.networks[name], weights, training.tallies)
            for name, weights in training.weights.items()
        }
        self.rulebooks = {name: Rulebook(concepts[name], rules, concepts) for name, rules in model.rules_for.items()}
        self.guards = {
            name: Compiler(concepts, f"the `ask_if` of `{name}`").test(concept.ask_if)
            for name, concept in concepts.items()
            if concept.ask_if
        }
        self.formulas = {
            name: Compiler(concepts, f"the formula of `{name}`").cell(concept, concept.formula)
            for name, concept in concepts.items()
            if concept.formula
        }
        self.steps = [
            step for step in model.order if step.is_network or step.name in model.concluded or step.name in self.guards
        ]
        self.chanced = {name for rule in model.rules for name in rule.chances}
        self.chanced |= {name for each in concepts.values() for name in chances_in(each.ask_if, each.formula)}
        # The concepts of which rules with a strength read not only the value, but how strongly it is held.
        self.graded = {
            name for rule in model.rules if any(each.strength for each in rule.conclusions) for name in rule.reads
        }
        self.lookouts: dict[str, Any] = {}  # by goal, filled when its notices are first read
        self._readers = {name: _Reader(concept) for name, concept in model.asked.items()}
        self._blank = {name: concept.marks.unknown for name, concept in concepts.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.model, self.training)

    def trust(self, name: str) -> Credibility:
        fusion = self.model.fusions.get(name)
        given = {network: share for network, share in fusion.credibility.items() if share is not None} if fusion else {}
        return self.training.credibilities.get(name) or Credibility(given)

    def read(self, answers: Mapping[str, object]) -> dict[str, Cell]:
        """A cell for every concept: the answer's, else unknown."""
        cells, readers = self._blank.copy(), self._readers
        try:
            for name, answer in answers.items():
                cells[name] = readers[name][answer]
        except (KeyError, TypeError, AttributeError):  # a name spelled otherwise, a list, or no mapping at all
            return self._blank | self.model.read(answers)
        return cells

    @cached_property
    def shortcuts(self) -> list[Callable[[dict[str, Cell]], bool]]:
        """The steps that find one case's values in Python's own numbers, which is ten times as fast.

        Each returns False where the case needs a `WorkingMemory` after all.
        """
        if self.chanced or self.model.fusions or any(book.strong for book in self.rulebooks.values()):
            return [lambda cells: False]
        settled = {*self.rulebooks, *self.guards, *self.formulas}
        return [
            self.runners[name].one if is_network else self._shortcut(self.model.concepts[name])
            for name, is_network in self.steps
            if is_network or name in settled
        ]

    def _shortcut(self, concept: Concept) -> Callable[[dict[str, Cell]], bool]:
        name, learned = concept.name, concept.name in self.model.networks_for
        guard, formula, book = self.guards.get(name), self.formulas.get(name), self.rulebooks.get(name)

        def settle(cells: dict[str, Cell]) -> bool:
            live, applies = guard(cells, True) if guard else (True, True)
            if not applies:
                cells[name] = concept.marks.inapplicable
            elif formula:
                cells[name] = formula(cells, live)
            elif book:
                _, cell, vetoed, fallback = book.ruling(book.standing(cells, live))
                if learned and (vetoed or (cell != UNKNOWN and isinstance(concept, Several))):
                    return False
                if cell != UNKNOWN:
                    cells[name] = book.amounts[cell](cells, live) if book.amounts else cell
                elif not learned:
                    cells[name] = fallback
            return True

        return settle
