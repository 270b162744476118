"""The fast path: the plan's steps on one case in Python's own numbers, ten times as fast as on columns.

It uses the same compiled tests, rulings and layers as the working memory. It gives up on a case that needs more: one
with a partly known answer, with possibilities to pass on, or with evidence to weigh.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from operator import getitem
from typing import Any, NamedTuple

import numpy as np

from ..knowledge.activations import softmax
from ..knowledge.concepts import UNKNOWN, Array, Cell, Concept, Number, Partial, Several, Word
from ..knowledge.errors import ExpertError
from ..knowledge.model import Step
from ..knowledge.weights import Calibration, Familiarity, Layer
from .distinct import OnDemand
from .engine import Engine
from .familiarity import discounted, trust_for
from .networks.bias_nodes import with_bias_nodes
from .networks.encoder import cells_of
from .networks.forward import forward
from .networks.network import CompiledNetwork
from .networks.output import NetworkOutput, OutputNodes
from .plan import FormulaStep, GuardStep, Key, NetworkStep, PlanStep, RulesStep, chances_of, guard_of
from .rules.rulebook import overrule

Cells = dict[Key, Any]
QuickStep = Callable[[Cells], bool]  # False where it gives up
IN_DOUBT: Key = ("in doubt", "")  # is set where a rule, or a conclusion's guard, is neither true nor false
KNOWN = 2.0**24  # far more than any case's surprise, so that the two can share one sum


class QuickChances(NamedTuple):
    """Each takes the cells that the steps leave, and gives None where there is nothing to reckon from."""

    confidence: Callable[[Cells], float | None]
    probabilities: Callable[[Cells], list[float] | None]


class PartlyKnownCase(dict[Key, Any]):
    """The cells of a case that has a `Partial` among them."""


class _Reader(dict[Any, Cell]):
    """A concept's cell for each usual answer, with no call made."""

    def __init__(self, concept: Concept) -> None:
        usual = concept.names if isinstance(concept, Word) else ()
        super().__init__({None: concept.marks.unknown} | {name: index for index, name in enumerate(usual)})
        self.concept = concept
        self.types: tuple[type, ...] = ()
        if isinstance(concept, Number):
            self.low, self.high = concept.bounds
            self.types = (int,) if concept.whole else (float, int)

    def __missing__(self, answer: Any) -> Cell:
        if type(answer) in self.types and self.low <= answer <= self.high:
            return float(answer)
        return self[None] if type(answer) is float and answer != answer else self.concept.read(answer)


class FastPath:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.model = engine, engine.model
        self._readers = {name: _Reader(concept) for name, concept in self.model.asked.items()}
        self._blank: Cells = {name: concept.marks.unknown for name, concept in self.model.asked.items()}
        rules_read_chances = any(chances_of(name) in engine.plan.tested for name in self.model.networks_for)
        steps = [_give_up] if rules_read_chances else [self._quick(step) for step in engine.plan.steps]
        self.steps = [step for step in steps if step is not _nothing_to_do]
        self.changes_answers = bool(engine.guards)
        self.concluded = self.model.concluded
        # By concept, for a case with no rule in doubt. None where it takes the working memory, as an earlier
        # conclusion in doubt does.
        self.chances = OnDemand(lambda name: self._quick_chances(self.model.concepts[name]))

    def __reduce__(self) -> tuple[Any, ...]:
        return FastPath, (self.engine,)

    def said(self, cells: Cells) -> dict[str, Cell | Partial]:
        """The answers among cells that the steps may have added to."""
        asked = self.model.asked
        return {str(name): cell for name, cell in cells.items() if name in asked or isinstance(cell, Partial)}

    def read(self, answers: Mapping[str, object]) -> Cells:
        """A cell for every question: the answer's, else unknown."""
        cells, readers = self._blank.copy(), self._readers
        try:
            for name, answer in answers.items():
                cells[name] = readers[name][answer]
        except (KeyError, TypeError, AttributeError, ExpertError):  # spelled otherwise, a list, partly known, or bad
            cells = self._blank | self.model.read(answers)
            return PartlyKnownCase(cells) if any(isinstance(cell, Partial) for cell in cells.values()) else cells
        return cells

    def _quick(self, step: PlanStep) -> QuickStep:
        match step:
            case GuardStep():
                return self._guard(step)
            case FormulaStep():
                return self._formula(step)
            case NetworkStep():
                return self._network(self.engine.networks[step.network])
            case RulesStep() if not step.has_evidence:
                return self._rules(step)
        return _give_up

    def _guard(self, step: GuardStep) -> QuickStep:
        name, concept, test = step.concept, self.model.concepts[step.concept], self.engine.guards[step.concept]
        key, is_tested = guard_of(name), name in self.engine.plan.tested

        def guard(cells: Cells) -> bool:
            sure, may = cells[key] = test(cells, True)
            if not may:
                cells[name] = concept.marks.inapplicable
            elif not sure and not step.asked:
                cells[IN_DOUBT] = True
            return sure or not may or not is_tested or (step.asked and concept.known(cells[name]))

        return guard

    def _formula(self, step: FormulaStep) -> QuickStep:
        name, concept, formula = step.concept, self.model.concepts[step.concept], self.engine.formulas[step.concept]
        key = guard_of(name)

        def calculate(cells: Cells) -> bool:
            live, applies = cells.get(key, (True, True))
            if applies:
                cells[name] = formula.cells(cells, live)
            return not concept.unknown(cells[name])

        return calculate

    def _network(self, network: CompiledNetwork) -> QuickStep:
        needed = [*network.required, *(each for each, completed in zip(network.inputs, network.completed) if completed)]
        count_known = _counter(needed) if needed else None
        sums_of = _forward_pass(network)
        heads = [
            (each.concept.name, chances_of(each.concept.name), each.head.nodes if network.outputs[1:] else None, each)
            for each in network.outputs
        ]
        plain = {each.concept.name for each in network.outputs if each.by_greatest_sum and not each.concept.mistakes}

        if not needed and len(heads) == 1 and plain:  # the usual network, with nothing to decide at each case
            name, key = heads[0][:2]

            def classify(cells: Cells) -> bool:
                cells[key] = sums = sums_of(cells)
                cells[name] = int(sums.argmax())
                return True

            return classify

        def run(cells: Cells) -> bool:
            if count_known and count_known(cells) < len(needed):
                return False
            sums = sums_of(cells)
            for name, key, nodes, reading in heads:
                cells[key] = own = sums if nodes is None else sums[nodes]
                cells[name] = int(own.argmax()) if name in plain else _read_in_full(network, reading, cells, own)
            return True

        return run

    def _rules(self, step: RulesStep) -> QuickStep:
        name, concept, book = step.concept, self.model.concepts[step.concept], self.engine.rulebooks.get(step.concept)
        if book is None and not concept.ask_if:
            return _nothing_to_do
        key, is_tested = guard_of(name), name in self.engine.plan.tested
        is_number, adds_up = isinstance(concept, Number), isinstance(concept, Several)

        def conclude(cells: Cells) -> bool:
            live, applies = cells.get(key, (True, True))
            if not applies:
                cells[name] = concept.marks.inapplicable
            if not applies or book is None:
                return True
            ruling = book.ruling(book.standing(cells, live))
            fired = ruling.cell != UNKNOWN
            if step.has_network and (ruling.vetoed or (fired and adds_up)):
                return False
            if fired:
                cells.pop(chances_of(name), None)
            if ruling.undecided:
                cells[IN_DOUBT] = True
            by_rules = book.amount(ruling.cell).cells(cells, live) if fired and is_number else ruling.cell
            cells[name] = cell = overrule(fired, by_rules, cells[name] if step.has_network else ruling.fallback)
            return not ((is_tested or is_number) and concept.unknown(cell))

        return conclude

    def _quick_chances(self, concept: Concept) -> QuickChances | None:
        name, earlier = concept.name, self.engine.plan.scored - {concept.name}
        upstream = self.model.upstream([Step(name)]) if earlier else set()
        if not isinstance(concept, Word) or any(Step(each) in upstream for each in earlier):
            return None
        for source in self.model.networks_for.get(name, ()):
            network = self.engine.networks[source.name]
            if calibration := network.weights.calibrations.get(name):
                familiarity = self.engine.training.familiarities.get(name)
                return (
                    None if concept.single else _calibrated_chances(concept, network.inputs, calibration, familiarity)
                )
        return _chances_by_rule(concept)


def _forward_pass(network: CompiledNetwork) -> Callable[[Cells], Array]:
    """From a case to the output sums, by the layers that serve it."""
    with_bias, weights = network.encoder.one, network.weights

    def through(own: Sequence[Layer]) -> Callable[[Cells], Array]:
        if biased := with_bias_nodes(own):
            return lambda cells: forward(biased, with_bias(cells))
        return lambda cells: forward(own, with_bias(cells)[:-1])

    passes = [through(layers) for layers in weights.layer_sets]
    if not weights.specialists:
        return passes[0]
    count_known = _counter(network.inputs)
    by_count = [passes[place] for place in weights.layer_set_for(np.arange(len(network.inputs) + 1))]
    return lambda cells: by_count[count_known(cells)](cells)


def _chances_by_rule(concept: Concept) -> QuickChances:
    name, key = concept.name, chances_of(concept.name)

    def confidence(cells: Cells) -> float | None:
        """None where there is no verdict, or it is that of a network."""
        return None if cells[name] < 0 or key in cells else 1.0

    def probabilities(cells: Cells) -> list[float] | None:
        if confidence(cells) is None:
            return None
        return [float(value == cells[name]) for value in range(len(concept.values))]

    return QuickChances(confidence, probabilities)


def _calibrated_chances(
    concept: Concept, inputs: list[Concept], calibration: Calibration, familiarity: Familiarity | None
) -> QuickChances:
    name, key, by_rule = concept.name, chances_of(concept.name), _chances_by_rule(concept)
    appraise, exp = _appraiser(inputs, familiarity), math.exp
    factors = calibration.at(np.arange(len(inputs) + 1) / len(inputs))[:, 0].tolist()  # by the count of known inputs
    usual = familiarity.usual if familiarity else math.inf

    def confidence(cells: Cells, usual: float = usual) -> float | None:
        """One term of the softmax. For a few sums, Python's `exp` is faster than numpy's."""
        sums, value = cells.get(key), cells[name]
        if sums is None or value < 0:
            return by_rule.confidence(cells)
        appraisal = appraise(cells, value)
        known = int(appraisal / KNOWN + 0.5)
        sums, factor = sums.tolist(), factors[known]
        own, total = sums[value], 0.0
        try:
            for each in sums:
                total += exp((each - own) * factor)
        except OverflowError:
            return 0.0
        if (surprise := appraisal - known * KNOWN) > usual and familiarity:
            return float(discounted(1 / total, trust_for(familiarity, surprise), len(sums)))
        return 1 / total

    def probabilities(cells: Cells) -> list[float] | None:
        sums, value = cells.get(key), cells[name]
        if sums is None or value < 0:
            return by_rule.probabilities(cells)
        chances = softmax(sums.astype(float) * factors[round(appraise(cells, value) / KNOWN)]).tolist()
        chances[value] = confidence(cells, usual=math.inf)  # the same to the last digit
        return chances

    return QuickChances(confidence, probabilities)


def _appraiser(inputs: list[Concept], familiarity: Familiarity | None) -> Callable[[Cells, int], float]:
    """From a case and its verdict: its surprise, plus `KNOWN` for each known input. One pass over it gives both."""
    surprises, edges = (familiarity.surprises, familiarity.edges) if familiarity else ({}, {})
    tables = {name: each.astype(float) for name, each in surprises.items()}
    for table in tables.values():
        table[:, : -len(Concept.marks)] += KNOWN
    words = [name for name in tables if name not in edges]
    word_cells, by_verdict = cells_of(words), list(zip(*(tables[name].tolist() for name in words)))
    numbers = [(name, own.tolist(), tables[name].tolist()) for name, own in edges.items()]
    others = [each for each in inputs if each.name not in tables]
    count_others = _counter(others)

    def appraise(cells: Cells, verdict: int) -> float:
        total = sum(map(getitem, by_verdict[verdict], word_cells(cells))) if words else 0.0
        for name, limits, table in numbers:
            if math.isfinite(number := cells[name]):
                total += table[verdict][bisect_left(limits, number)]
        return total + KNOWN * count_others(cells) if others else total

    return appraise


def _nothing_to_do(cells: Cells) -> bool:
    return True


def _give_up(cells: Cells) -> bool:
    return False


def _counter(concepts: list[Concept]) -> Callable[[Cells], int]:
    """Counts how many of these concepts have a value in a case."""
    plain = [each.name for each in concepts if not (isinstance(each, Number) or each.ask_if or each.formula)]
    counted = set(plain)
    others = [(each.name, each.known) for each in concepts if each.name not in counted]
    plain_cells, size = cells_of(plain), len(plain)

    def count(cells: Cells) -> int:
        known = size - plain_cells(cells).count(UNKNOWN)
        for name, is_known in others:
            known += is_known(cells[name])
        return known

    return count


def _read_in_full(network: CompiledNetwork, reading: OutputNodes, cells: Cells, sums: Any) -> Cell:
    inputs = (
        [(each, np.array([cells[each.name]], each.dtype)) for each in network.inputs] if reading.calibration else []
    )
    return NetworkOutput(reading, inputs, sums[None], np.zeros(1, bool)).cells().tolist()[0]
