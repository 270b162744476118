"""For each concept, a few answers that stand for all that it could have."""

import numpy as np

from ...inference.answer_model import telling_numbers
from ...inference.engine import Engine
from ...knowledge.concepts import Array, Concept, Number, Several
from ...knowledge.concepts.several import ALL_SETS_UP_TO
from ...knowledge.expressions import IsUnknown, walk

# Tried for a number that goes into arithmetic and has no range, since nothing tells what size it is.
MAGNITUDES = (0, 0.1, 1, 3, 10, 30, 100, 300, 1e3, 1e4, 1e5, -1, -100)


class Domains(dict[str, Array]):
    """By concept: its known cells; then unknown, where a rule could notice; then inapplicable, where it can be."""

    def __init__(self, engine: Engine) -> None:
        self.model = engine.model
        nodes = (node for expression in self.model.expressions for node in walk(expression))
        self._tested_for_unknown = {node.concept for node in nodes if isinstance(node, IsUnknown)}
        # An unknown passes down a chain, so if a rule asks whether a conclusion is known, any answer may be the cause.
        self._any_may_be_unknown = not self._tested_for_unknown.issubset(self.model.asked)

    def __missing__(self, name: str) -> Array:
        concept = self.model.concepts[name]
        cells = list(self._numbers(concept) if isinstance(concept, Number) else concept.even_cells())
        if self._any_may_be_unknown or name in self._tested_for_unknown:
            cells.append(concept.marks.unknown)
        if concept.ask_if or concept.formula:
            cells.append(concept.marks.inapplicable)
        self[name] = np.array(cells, concept.dtype)
        return self[name]

    def answers(self, name: str) -> Array:
        """The cells that a case can give for a question."""
        return self[name][self[name] != self.model.concepts[name].marks.inapplicable]

    def is_exact(self, concept: Concept) -> bool:
        """Whether every answer that is left out behaves just like one that is in."""
        if isinstance(concept, Several):
            return len(concept.values) <= ALL_SETS_UP_TO
        return not (isinstance(concept, Number) and concept.name in self.model.measured)

    def _numbers(self, concept: Number) -> Array:
        numbers = telling_numbers(self.model, concept)
        if concept.name in self.model.measured:
            spread = concept.even_cells() if concept.range else MAGNITUDES
            numbers = np.union1d(numbers, spread)
        if not len(numbers):  # nothing tells one number from another, so any will do
            return np.array([concept.range[0] if concept.range else 0.0])
        return numbers[concept.allows(numbers)]
