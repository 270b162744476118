"""The rules, networks and formulas behind one case's verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ...knowledge.concepts import Answer, plain
from ...knowledge.concepts.partial import Bounds, plain_bounds
from ...knowledge.expressions import concepts_in
from ..distinct import places
from ..evidence.fusion import FusedEvidence
from ..results import ConceptResults, Results
from ..rules.clauses import Clause
from ..rules.rulebook import Rulebook
from ..working_memory import WorkingMemory


@dataclass(frozen=True)
class Link:
    """One step on the way to a verdict.

    A veto with no name is the person's own. A rule is `overruled` if it holds, but the person has ruled its value out.
    """

    concept: str
    value: Answer
    kind: Literal["rule", "overruled", "veto", "evidence", "network", "fusion", "formula", "otherwise"]
    name: str
    text: str = ""
    because: str = ""
    bounds: Bounds | None = None  # of a number that has no value
    decimals: int | None = field(default=None, compare=False, repr=False)  # that a network's number is shown to

    def to_dict(self) -> dict[str, Any]:
        return plain({name: part for name, part in asdict(self).items() if name != "decimals"})


Links = Iterator[tuple[Link, Sequence[str]]]  # each with the concepts that it read


def chain(results: Results, goal: str) -> tuple[Link, ...]:
    """The earliest first."""
    model, waiting = results.model, [goal]
    found: dict[str, list[Link]] = {}
    while waiting:
        if (name := waiting.pop()) not in found and name in model.concluded:
            links = list(_links(results, name))
            found[name] = [link for link, _ in links]
            waiting += [read for _, reads in links for read in reads]
    return tuple(link for step in model.order if not step.is_network for link in found.get(step.name, ()))


def _links(results: Results, name: str) -> Links:
    memory, concept = results.memory, results.model.concepts[name]
    cell = memory.cells[name][0]
    if cell == concept.marks.inapplicable:
        return
    value = results.of(name).answer(0)
    bounds = _bounds(results.of(name)) if value is None else None
    if concept.formula:
        yield Link(name, value, "formula", name, concept.formula_text, bounds=bounds), concepts_in(concept.formula)
    if not memory.ruled(name)[0]:
        yield from _networks(memory, name, results.of(name).decimals(0))
    if name in memory.denied:
        yield from _ruled_out(memory, name)
    if name in memory.rulings:
        yield from _rules(memory, name, value, bounds)


def _bounds(results: ConceptResults) -> Bounds | None:
    """None where they say nothing."""
    bounds = None if results.bounds is None else plain_bounds(*results.bounds[0].tolist())
    return None if bounds == (None, None) else bounds


def _one_for_each_conclusion(book: Rulebook, clauses: int) -> list[Clause]:
    """A rule with `or` may hold by several of its clauses."""
    chosen = (book.clauses[place] for place in places(clauses))
    return list({(each.rule.name, each.conclusion): each for each in chosen}.values())


def _ruled_out(memory: WorkingMemory, name: str) -> Links:
    """The person's own vetoes, after the firm rules that these overrule."""
    names = memory.model.concepts[name].names
    denied = list(places(memory.denied[name].tolist()[0]))
    if rulings := memory.rulings.get(name):
        holding, _ = rulings.book.split(rulings.standings[0])
        for clause in _one_for_each_conclusion(rulings.book, holding):
            rule, said = clause.rule, clause.conclusion
            if said.value is not None and said.value in denied and not (said.veto or said.strength):
                yield Link(name, names[said.value], "overruled", rule.name, rule.text, rule.because), clause.reads
    for value in denied:
        yield Link(name, names[value], "veto", ""), ()


def _networks(memory: WorkingMemory, name: str, decimals: int | None) -> Links:
    concept, scores = memory.model.concepts[name], memory.scores[name]
    networks = memory.model.networks_for.get(name, [])
    for place, network in enumerate(networks):
        if not isinstance(scores, FusedEvidence) or scores.heard[place][0]:
            said = concept.answer(memory.outputs[network.name][name].cells()[0])
            yield Link(name, said, "network", network.name, decimals=decimals), network.inputs
    if fusion := memory.model.fusions.get(name):
        yield Link(name, concept.answer(scores.cells()[0]), "fusion", fusion.name, fusion.rule), ()


def _rules(memory: WorkingMemory, name: str, value: Answer, bounds: Bounds | None) -> Links:
    rulings, ruled = memory.rulings[name], memory.ruled(name)[0]
    book, ruling = rulings.book, rulings.each[0]
    evidence = 0 if ruled else book.split(rulings.standings[0])[0] & book.strong
    for clause in _one_for_each_conclusion(book, ruling.fired | ruling.vetoes | evidence):
        rule, said = clause.rule, clause.conclusion
        concluded = value if said.value is None else book.concept.names[said.value]
        if said.strength:
            yield Link(name, concluded, "evidence", rule.name, rule.text, rule.because), clause.reads
        else:
            kind: Literal["veto", "rule"] = "veto" if said.veto else "rule"
            yield Link(name, concluded, kind, rule.name, rule.text, rule.because, bounds), clause.reads
    if value is not None and not ruling.fired and ruled:
        yield Link(name, value, "otherwise", name), ()
