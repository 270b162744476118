"""What a person should know beside a verdict: an unfamiliar case, conflicting evidence, an ignored answer."""

from collections.abc import Iterator

import numpy as np

from ..knowledge.concepts import Array, Concept
from ..knowledge.model import Step
from ..knowledge.words import listed, numeral
from .distinct import for_each, packed, places
from .run import Run
from .weighing import Weighing

Notice = tuple[Array, str]  # the cases that get it, and its text


def notices(run: Run, goal: str) -> Array:
    upstream = run.model.upstream([Step(goal)])
    networks = [Step(name, True) for name in run.readings if Step(name, True) in upstream]
    learned = run.model.upstream(step for step in networks if run.model.networks[step.name].learn)
    found = [*_strangers(run, learned)]
    for name, concept in run.model.concepts.items():
        if Step(name) in upstream:
            found += [*_ignored(run, concept), *_withheld(run, concept), *_conflicts(run, concept)]
        if Step(name) in learned and name not in run.model.networks_for:
            found += _unfamiliar(run, concept)
    found = [(cases, text) for cases, text in found if cases.any()]
    flags = packed([cases for cases, _ in found], run.n)
    return for_each(lambda bits: tuple(found[place][1] for place in places(bits)), flags)


def _ignored(run: Run, concept: Concept) -> Iterator[Notice]:
    if concept.ask_if and concept.name in run.given:
        left_over = concept.known(run.given[concept.name]) & (run.cells[concept.name] == concept.marks.inapplicable)
        yield left_over, f"`{concept.name}` does not apply to this case, so its answer was ignored"


def _withheld(run: Run, concept: Concept) -> Iterator[Notice]:
    if concept.required:
        yield concept.unknown(run.cells[concept.name]), f"`{concept.name}` is required: no network concludes without it"


def _unfamiliar(run: Run, concept: Concept) -> Iterator[Notice]:
    tally, cells = run.engine.training.tallies.get(concept.name), run.cells[concept.name]
    if tally and tally.span:
        low, high = tally.span
        outside = concept.known(cells) & ((cells < low) | (cells > high))
        yield outside, f"`{concept.name}` is outside the {numeral(low)} to {numeral(high)} that the cases covered"
    elif tally and concept.kind == "word":
        for value in tally.cells[(tally.counts == 0) & (tally.cells >= 0)]:
            yield cells == value, f"no past case had `{concept.name}` = {concept.names[value]}"


def _strangers(run: Run, learned: set[Step]) -> Iterator[Notice]:
    pairs = [each for each in run.engine.training.strangers if {Step(each.concept), Step(each.other)} <= learned]
    told = np.zeros(run.n, bool)  # one such pair is enough to show
    for pair in pairs:
        cases = (run.cells[pair.concept] == pair.value) & (run.cells[pair.other] == pair.other_value) & ~told
        told |= cases
        this, that = run.model.concepts[pair.concept], run.model.concepts[pair.other]
        both = f"`{this.name}` = {this.names[pair.value]} with `{that.name}` = {that.names[pair.other_value]}"
        yield cases, f"this case is unfamiliar: no past case had {both}"


def _conflicts(run: Run, concept: Concept) -> Iterator[Notice]:
    weighing = run.leanings.get(concept.name)
    if not isinstance(weighing, Weighing):
        return
    high = (weighing.conflict > weighing.trust.usual_conflict) & ~(run.ruled(concept.name) & ~weighing.silent)
    if not high.any():
        return
    votes = [np.where(heard & high, each.cells(), -1) for each, heard in zip(weighing.readings, weighing.heard)]
    firing = [(each.strength > 0) & high for each in weighing.supports]

    def text(*said: int) -> str:
        voices = [(each.source, concept.say(concept.answer(vote))) for each, vote in zip(weighing.readings, said) if vote >= 0]
        for (rule, conclusion, _), fires in zip(weighing.supports, said[len(votes) :]):
            voices += [(rule, "not " * conclusion.veto + concept.names[conclusion.value or 0])] * fires
        views = listed(f"`{source}` says {view}" for source, view in voices)
        return f"the evidence on `{concept.name}` disagrees: {views}" if len({view for _, view in voices}) > 1 else ""

    texts = for_each(text, *votes, *firing)
    yield from ((texts == each, each) for each in dict.fromkeys(texts.tolist()) if each)
