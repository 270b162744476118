"""Why a verdict is what it is. Every claim is tried on the engine before it is made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...knowledge.concepts import Answer, Array, Cell, Number
from ...knowledge.expressions import concepts_in
from ...knowledge.words import listed
from ..distinct import places
from ..engine import Engine
from ..evidence.fusion import FusedEvidence
from ..guarantees import guaranteed
from ..propagation import chance_of_value, own_chances
from ..verdicts import Decision, Decisions, plain
from ..working_memory import WorkingMemory
from .counterfactuals import Counterfactual, Search

GREEDY_STEPS = 6
PROOF_TRIALS = 1000  # over the number of questions: how many sets of answers are tried as a proof


@dataclass(frozen=True)
class Link:
    """One step on the way to a verdict."""

    concept: str
    value: Answer
    kind: str  # rule, veto, evidence, network, fusion, formula or otherwise
    name: str
    text: str = ""
    because: str = ""


class Explanation:
    """Each part is worked out when it is first read."""

    def __init__(self, engine: Engine, cells: Mapping[str, Cell], goal: str) -> None:
        decision = Decision(engine, dict(cells))
        self.goal, self.verdict = goal, decision[goal]
        self._run, self._concepts, self._concept = (
            decision.decisions.run,
            engine.model.concepts,
            engine.model.concepts[goal],
        )
        self._names = [
            name for name in engine.model.questions_for([goal]) if self._concepts[name].known(self._run.cells[name][0])
        ]

    @property
    def value(self) -> Answer:
        return self.verdict.value

    def _answers(self, kept: Array) -> dict[str, Answer]:
        return {
            name: self._concepts[name].answer(self._run.cells[name][0]) for name, keep in zip(self._names, kept) if keep
        }

    def _with_only(self, kept: Array) -> WorkingMemory:
        """`kept` is (cases, answers)."""
        given = {
            name: np.where(keep, self._run.cells[name], self._concepts[name].marks.unknown)
            for name, keep in zip(self._names, kept.T)
        }
        return WorkingMemory(self._run.engine, given, len(kept), strict=False)

    def _support(self, run: WorkingMemory) -> Array:
        """How strongly each case speaks for this verdict, as log odds; for a number, how near it comes."""
        cell = self._run.cells[self.goal]
        if isinstance(self._concept, Number):
            return -np.nan_to_num(abs(run.cells[self.goal] - cell), nan=1e30, posinf=1e30)
        chance = np.clip(
            chance_of_value(self._concept, cell, own_chances(run, self.goal, calibrated=False)), 1e-15, 1 - 1e-15
        )
        return np.log(chance / (1 - chance))

    @cached_property
    def _weights(self) -> Array:
        """What the verdict's support loses without each answer."""
        support = self._support(self._with_only(~np.eye(len(self._names) + 1, len(self._names), dtype=bool)))
        return support[-1] - support[:-1]

    def _ranked(self, weights: Array) -> dict[str, Answer]:
        answers = list(self._answers(np.ones(len(weights))).items())
        least = max(abs(self._weights).max(initial=0) / 20, 1e-6)
        return dict(answers[at] for at in np.argsort(-weights, kind="stable")[:5] if weights[at] > least)

    @cached_property
    def supporting(self) -> dict[str, Answer]:
        """The answers without which the verdict would be weaker, the weightiest first. Empty for a number."""
        return self._ranked(self._weights) if self._concept.values and self.value is not None else {}

    @cached_property
    def opposing(self) -> dict[str, Answer]:
        """The answers without which it would be stronger."""
        return self._ranked(-self._weights) if self._concept.values and self.value is not None else {}

    def _suffices(self, kept: Array) -> tuple[Array, Array]:
        """Whether each set of answers gives the verdict by itself, and its support."""
        verdicts = Decisions(run := self._with_only(kept))[self.goal]
        cell, full, support = self._run.cells[self.goal], self.verdict, self._support(run)
        enough = (
            abs(verdicts.cells - cell) <= (self._concept.tolerance or 0)
            if isinstance(self._concept, Number)
            else run.verdicts(self.goal) == self._run.verdicts(self.goal)
        )
        enough &= verdicts.source == full.source
        if full.confidence is not None:
            enough &= verdicts.confidence >= min(0.95, full.confidence - 0.02) + 1e-5
        elif self._concept.values and self.goal in run.leanings:
            # With no confidence to keep, the reason must keep most of the lead, or a lucky average would pass for one.
            enough &= support >= min(3.0, self._support(self._run)[0] - 0.5)
        return enough, support

    @cached_property
    def reason(self) -> dict[str, Answer]:
        """A few of the answers, which alone give this verdict, and with a like confidence."""
        unsure = self.verdict.confidence is None and self._concept.values
        return self.proof if unsure and self.proof and len(self.proof) <= GREEDY_STEPS else self._sufficient

    @cached_property
    def _sufficient(self) -> dict[str, Answer]:
        if self.value is None or not self._names:
            return {}
        kept, each = np.zeros(len(self._names), bool), np.eye(len(self._names), dtype=bool)
        order = np.argsort(-self._weights, kind="stable")
        for _ in range(min(GREEDY_STEPS, len(order))):
            untried = order[~kept[order]][:100]
            enough, support = self._suffices(kept | each[untried])
            kept[untried[best := np.lexsort((-support, ~enough))[0]]] = True
            if enough[best]:
                break
        else:  # no single answer led anywhere, as with a rule of many premises
            growing = kept | np.logical_or.accumulate(each[order])
            kept = growing[np.r_[self._suffices(growing[:-1])[0], True].argmax()] if len(order) > 1 else kept
        while kept.sum() > 1:
            held = np.flatnonzero(kept)
            enough, support = self._suffices(kept & ~each[held])
            if not enough.any():
                break
            shrinking = kept & ~np.logical_or.accumulate(
                each[held[enough][np.argsort(-support[enough], kind="stable")]]
            )
            kept = shrinking[np.flatnonzero(np.r_[True, (self._suffices(shrinking)[0] & shrinking.any(1))[1:]])[-1]]
        return self._answers(kept)

    @cached_property
    def proof(self) -> dict[str, Answer] | None:
        """Answers that guarantee the verdict whatever the rest are, or None."""
        trials = max(4, min(24, PROOF_TRIALS // max(len(self._names), 1)))

        def proves(kept: Array) -> bool:
            nonlocal trials
            trials -= 1
            run = self._with_only(kept[None])
            return bool((run.verdicts(self.goal) == self._run.verdicts(self.goal))[0]) and guaranteed(run, [self.goal])

        kept = np.ones(len(self._names), bool)
        if self.value is None or not proves(kept):
            return None
        # Answers are dropped in runs, the lightest first. A run that cannot go is halved.
        in_reason = np.array([name in self._sufficient for name in self._names])
        waiting = [each for each in np.array_split(np.lexsort((self._weights, in_reason)), 4) if len(each)]
        while waiting and trials > 0:
            fewer = kept.copy()
            fewer[dropped := waiting.pop(0)] = False
            if proves(fewer):
                kept = fewer
            elif len(dropped) > 1:
                waiting = [*np.array_split(dropped, 2), *waiting]
        return self._answers(kept)

    @cached_property
    def counterfactuals(self) -> tuple[Counterfactual, ...]:
        """The nearest changes to the answers that give another verdict."""
        return Search(self._run, self.goal, self._names).nearest()

    def why_not(self, value: object) -> tuple[Counterfactual, ...]:
        """The nearest changes that would give this value."""
        return Search(self._run, self.goal, self._names, self._concept.index(value)).nearest()

    @cached_property
    def chain(self) -> tuple[Link, ...]:
        """The rules, networks and formulas behind the verdict, the earliest first."""
        model, found, waiting = self._run.model, {}, [self.goal]
        while waiting:
            if (name := waiting.pop()) not in found and name in model.concluded:
                found[name] = list(self._links(name))
                waiting += [read for _, reads in found[name] for read in reads]
        return tuple(link for step in model.order if not step.is_network for link, _ in found.get(step.name, ()))

    def _links(self, name: str) -> Iterator[tuple[Link, Sequence[str]]]:
        """Each with the concepts that it read."""
        run, concept = self._run, self._concepts[name]
        value = self.value if name == self.goal else concept.answer(run.cells[name][0])
        if run.cells[name][0] == concept.marks.inapplicable:
            return
        if concept.formula and value is not None:
            yield Link(name, value, "formula", name, concept.formula_text), concepts_in(concept.formula)
        if (leaning := run.leanings.get(name)) and not run.ruled(name)[0]:
            for network in run.model.networks_for.get(name, []):
                reading = run.readings[network.name][name]
                if not isinstance(leaning, FusedEvidence) or leaning.heard[leaning.readings.index(reading)][0]:
                    yield Link(name, concept.answer(reading.cells()[0]), "network", network.name), network.inputs
            if fusion := run.model.fusions.get(name):
                yield Link(name, concept.answer(leaning.cells()[0]), "fusion", fusion.name, fusion.rule), ()
        if rulings := run.rulings.get(name):
            book, ruling = rulings.book, rulings.each[0]
            sure = book.split(rulings.standings[0])[0]
            acting = ruling.fired | sure & (book.all ^ book.firm) & ~(book.strong if run.ruled(name)[0] else 0)
            for clause in {
                (each.rule.name, each.conclusion): each for each in map(book.clauses.__getitem__, places(acting))
            }.values():
                rule, said = clause.rule, clause.conclusion
                kind = "evidence" if said.strength else "veto" if said.veto else "rule"
                yield (
                    Link(
                        name,
                        value if said.value is None else concept.names[said.value],
                        kind,
                        rule.name,
                        rule.text,
                        rule.because,
                    ),
                    clause.reads,
                )
            if value is not None and not ruling.fired and run.ruled(name)[0]:
                yield Link(name, value, "otherwise", name), ()

    def to_dict(self) -> dict[str, Any]:
        parts = {
            part: plain(getattr(self, part)) for part in ("goal", "value", "reason", "proof", "supporting", "opposing")
        }
        lists = {
            "chain": [plain(asdict(link)) for link in self.chain],
            "counterfactuals": [each.to_dict() for each in self.counterfactuals],
        }
        return {**parts, **lists, "verdict": self.verdict.to_dict()}

    def __repr__(self) -> str:
        return f"<why {self.goal} is {self.value}: {listed(f'{name} = {each}' for name, each in self.reason.items())}>"
