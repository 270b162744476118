"""What a person should know beside a verdict: an unfamiliar case, conflicting evidence, an ignored answer."""

from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import partial

import numpy as np

from ..knowledge.concepts import Array, Concept, Word
from ..knowledge.model import Model, Step
from ..knowledge.weights import Tally, Training
from ..knowledge.words import listed, numeral
from .distinct import for_each, packed, places
from .evidence.fusion import FusedEvidence
from .working_memory import WorkingMemory

Notice = tuple[Array, str]  # the cases that get it, and its text


class Lookout:
    """The checks for one goal, chosen once."""

    def __init__(self, model: Model, training: Training, goal: str) -> None:
        upstream = model.upstream([Step(goal)])
        learned = model.upstream(step for step in upstream if step.is_network and model.networks[step.name].learn)
        self.concepts, self.checks = model.concepts, list[Callable[[WorkingMemory], Iterator[Notice]]]()
        self.strangers = [each for each in training.unseen_pairs if {Step(each.concept), Step(each.other)} <= learned]
        self.paired = list(dict.fromkeys(name for each in self.strangers for name in (each.concept, each.other)))
        pairs = [(self.paired.index(a), b, self.paired.index(c), d) for a, b, c, d in map(astuple, self.strangers)]
        self.pairs = np.array(pairs, np.int16).T
        for name, concept in ((name, each) for name, each in model.concepts.items() if Step(name) in upstream):
            tally = training.tallies.get(name) if Step(name) in learned and name not in model.networks_for else None
            wanted = {_ignored: concept.ask_if, _withheld: concept.required, _conflicts: name in model.concluded}
            self.checks += [partial(check, concept) for check, applies in wanted.items() if applies]
            if tally and (tally.span or (isinstance(concept, Word) and not tally.counts.all())):
                self.checks.append(partial(_unfamiliar, concept, tally))

    def notices(self, run: WorkingMemory) -> Array:
        found = [
            (cases, text) for check in (self._strangers, *self.checks) for cases, text in check(run) if cases.any()
        ]
        flags = packed([cases for cases, _ in found], run.n)
        return for_each(lambda bits: tuple(found[place][1] for place in places(bits)), flags)

    def _strangers(self, run: WorkingMemory) -> Iterator[Notice]:
        if not self.strangers:
            return
        cells, (these, values, those, others) = np.array([run.cells[name] for name in self.paired]), self.pairs
        met = (cells[these] == values[:, None]) & (cells[those] == others[:, None])
        told = np.zeros(run.n, bool)  # one such pair is enough to show
        for place in np.flatnonzero(met.any(1)):
            pair = self.strangers[place]
            this, that = self.concepts[pair.concept], self.concepts[pair.other]
            both = f"`{this.name}` = {this.names[pair.value]} with `{that.name}` = {that.names[pair.other_value]}"
            yield met[place] & ~told, f"this case is unfamiliar: no past case had {both}"
            told |= met[place]


def _ignored(concept: Concept, run: WorkingMemory) -> Iterator[Notice]:
    if concept.name in run.given:
        left_over = concept.known(run.given[concept.name]) & (run.cells[concept.name] == concept.marks.inapplicable)
        yield left_over, f"`{concept.name}` does not apply to this case, so its answer was ignored"


def _withheld(concept: Concept, run: WorkingMemory) -> Iterator[Notice]:
    yield concept.unknown(run.cells[concept.name]), f"`{concept.name}` is required: no network concludes without it"


def _unfamiliar(concept: Concept, tally: Tally, run: WorkingMemory) -> Iterator[Notice]:
    cells = run.cells[concept.name]
    if tally.span:
        low, high = tally.span
        outside = concept.known(cells) & ((cells < low) | (cells > high))
        yield outside, f"`{concept.name}` is outside the {numeral(low)} to {numeral(high)} that the cases covered"
    for value in tally.cells[tally.counts == 0]:
        yield cells == value, f"no past case had `{concept.name}` = {concept.names[value]}"


def _conflicts(concept: Concept, run: WorkingMemory) -> Iterator[Notice]:
    weighing = run.leanings.get(concept.name)
    if not isinstance(weighing, FusedEvidence):
        return
    high = (weighing.conflict > weighing.trust.usual_conflict) & ~(run.ruled(concept.name) & ~weighing.silent)
    if not high.any():
        return
    votes = [np.where(heard & high, each.cells(), -1) for each, heard in zip(weighing.readings, weighing.heard)]
    firing = [(each.strength > 0) & high for each in weighing.supports]

    def text(*said: int) -> str:
        voices = [
            (each.source, concept.say(concept.answer(vote))) for each, vote in zip(weighing.readings, said) if vote >= 0
        ]
        for (rule, conclusion, _), fires in zip(weighing.supports, said[len(votes) :]):
            voices += [(rule, "not " * conclusion.veto + concept.names[conclusion.value or 0])] * fires
        views = listed(f"`{source}` says {view}" for source, view in voices)
        return f"the evidence on `{concept.name}` disagrees: {views}" if len({view for _, view in voices}) > 1 else ""

    texts = for_each(text, *votes, *firing)
    yield from ((texts == each, each) for each in dict.fromkeys(texts.tolist()) if each)
