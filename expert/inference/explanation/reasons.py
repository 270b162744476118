"""Why a verdict is what it is. Every claim is tried on the engine before it is made."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from ...knowledge.concepts import Answer, Array, Number
from ..facts import is_told
from ..guarantees import guaranteed
from ..propagation import chance_of_value, own_chances
from ..remarks import ProfileContrast
from ..results import Results
from ..sameness import same_verdicts
from ..working_memory import WorkingMemory
from .chain import Link, chain
from .counterfactuals import Counterfactual, CounterfactualSearch
from .profiles import contrasts

GREEDY_STEPS = 6  # answers that are added to a reason one at a time
MOST_TRIED = 100  # answers, in one such step
PROOF_TRIALS = 1000  # over the number of questions: how many sets of answers are tried as a proof
FEWEST_PROOF_TRIALS, MOST_PROOF_TRIALS = 4, 24
PROOF_RUNS = 4  # into which the answers are first cut, to be dropped a run at a time
SHOWN = 5  # answers for the verdict, and against it
LEAST_WEIGHT = 1 / 20  # of the weightiest answer's, for one to be shown
# A reason's confidence is at most this far below the whole case's, and need not be above SURE_ENOUGH.
CONFIDENCE_GIVEN_UP, SURE_ENOUGH = 0.02, 0.95
LEAD_GIVEN_UP, LEAD_ENOUGH = 0.5, 3.0  # the same in log odds, where there is no confidence
ROUNDING = 1e-5  # a case alone and in a table may differ by so much
_LEAST_CHANCE = 1e-15
_FAR = 1e30


class Reasons:
    """For one case. Each part is worked out when it is first read."""

    def __init__(self, results: Results, goal: str) -> None:
        self.goal, self._results, self._memory = goal, results, results.memory
        self._concepts, self._concept = results.model.concepts, results.model.concepts[goal]
        self._full = results.of(goal)
        self._questions = self._answered(results.model.questions_for([goal]))
        # Where the confidence rests on what is still unknown, any answer may be evidence of that.
        doubts = self._full.doubts
        has_doubts = (doubts.pending[0] or doubts.unsettled[0]) and not np.isnan(self._full.confidence[0])
        evidence = self._answered(results.model.asked) if has_doubts else self._questions
        self._names = [*evidence, *self._memory.denied]  # all that was said, and bears on it
        self._has_verdict = bool(self._concept.known(self._full.cells[0]))

    def _answered(self, names: Iterable[str]) -> list[str]:
        cells, concepts = self._memory.cells, (self._concepts[name] for name in names)
        return [each.name for each in concepts if (each.known(cells[each.name]) | is_told(each, cells))[0]]

    def _answers(self, kept: Array) -> dict[str, Answer]:
        said = (self._concepts[name] for name, keep in zip(self._names, kept) if keep)
        return {each.name: each.answer(self._memory.answers.of_case(each, 0)) for each in said}

    def _with_only(self, kept: Array) -> WorkingMemory:
        """`kept` is (cases, answers)."""
        answers = self._memory.answers.only(self._names).take(np.zeros(len(kept), np.intp))
        hidden = {name: (~keep, self._concepts[name].marks.unknown) for name, keep in zip(self._names, kept.T)}
        return WorkingMemory(self._memory.engine, answers.changed(self._concepts, hidden), strict=False)

    def _is_same(self, memory: WorkingMemory) -> Array:
        return same_verdicts(self._memory, np.zeros(memory.n, np.intp), memory, self.goal, exactly=True)

    def _support(self, memory: WorkingMemory) -> Array:
        """How strongly each case speaks for this verdict, as log odds; for a number, how near it comes."""
        cell = self._full.cells
        if isinstance(self._concept, Number):
            gaps = self._concept.answers(memory.cells[self.goal]) - self._concept.answers(cell)
            return -np.nan_to_num(abs(gaps), nan=_FAR)
        chance = chance_of_value(self._concept, cell, own_chances(memory, self.goal, calibrated=False))
        chance = np.clip(chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
        return np.log(chance / (1 - chance))

    @cached_property
    def _weights(self) -> Array:
        """What the verdict's support loses without each answer, apart from what any one answer fewer would change."""
        all_but_each = ~np.eye(len(self._names) + 1, len(self._names), dtype=bool)  # and last, all of them
        support = self._support(self._with_only(all_but_each))
        lost = support[-1] - support[:-1]
        if (engine := self._memory.engine.counting_one_fewer) is None:
            return lost
        own = self._support(WorkingMemory(engine, self._memory.answers, strict=False)) - support[:-1]
        return np.where(own * lost > 0, np.sign(own) * np.minimum(abs(own), abs(lost)), 0)

    @cached_property
    def _least_weight(self) -> float:
        """An answer that weighs less speaks neither for the verdict nor against it."""
        return max(abs(self._weights).max(initial=0) * LEAST_WEIGHT, ROUNDING / 10)

    @cached_property
    def _against(self) -> Array:
        """Which answers speak against the verdict."""
        return self._weights < -self._least_weight

    def _weightiest(self, weights: Array) -> dict[str, Answer]:
        answers = list(self._answers(np.ones(len(weights))).items())
        heaviest = np.argsort(-weights, kind="stable")[:SHOWN]
        return dict(answers[at] for at in heaviest if weights[at] > self._least_weight)

    @cached_property
    def supporting(self) -> dict[str, Answer]:
        """The answers without which the verdict would be weaker, the weightiest first. Empty for a number."""
        return self._weightiest(self._weights) if self._concept.values and self._has_verdict else {}

    @cached_property
    def opposing(self) -> dict[str, Answer]:
        """The answers without which it would be stronger. One that the reason cannot do without is not among them."""
        if not self._concept.values or not self._has_verdict or not self._against.any():
            return {}
        return self._weightiest(np.where(self._among(self.reason), 0, -self._weights))

    @cached_property
    def contrasts(self) -> tuple[ProfileContrast, ...]:
        """The cells of the author's profiles that bear most on the verdict. Empty where there are no profiles."""
        if not any(network.profiles for network in self._results.model.networks_for.get(self.goal, [])):
            return ()
        in_reason_first = sorted(self.supporting, key=lambda name: name not in self.reason)
        return contrasts(self._results, self.goal, [*in_reason_first, *self.reason], self.opposing)

    def _among(self, answers: Collection[str]) -> Array:
        return np.array([name in answers for name in self._names], bool)

    def _suffices(self, kept: Array) -> tuple[Array, Array]:
        """Whether each set of answers gives the verdict by itself, and its support."""
        memory = self._with_only(kept)
        alone, support = Results(memory).of(self.goal), self._support(memory)
        enough = self._is_same(memory) & (alone.origin == self._full.origin)
        confidence = self._full.confidence[0]
        if not np.isnan(confidence):
            wanted = min(SURE_ENOUGH, confidence - CONFIDENCE_GIVEN_UP) + ROUNDING
            if (rows := np.flatnonzero(enough)).size:  # reckoning confidence may be slow, so only these get it
                some = alone if len(rows) == len(kept) else Results(self._with_only(kept[rows])).of(self.goal)
                enough[rows] = some.confidence >= wanted
        elif self._concept.values and self.goal in memory.scores:
            # With no confidence to keep, the reason must keep most of the lead, or a lucky average would pass for one.
            enough &= support >= min(LEAD_ENOUGH, self._support(self._memory)[0] - LEAD_GIVEN_UP)
        return enough, support

    @cached_property
    def reason(self) -> dict[str, Answer]:
        """A few of the answers, which alone give this verdict, and with a like confidence.

        It is empty where the verdict is as strong with no answers at all.
        """
        unsure = np.isnan(self._full.confidence[0]) and self._concept.values
        proof = self.proof if unsure else None
        if proof and len(proof) <= GREEDY_STEPS and not (self._among(proof) & self._against).any():
            return proof
        return self._sufficient

    @cached_property
    def _sufficient(self) -> dict[str, Answer]:
        if not self._has_verdict or not self._names:
            return {}
        nothing, unopposed = np.zeros(len(self._names), bool), ~self._against
        (needs_nothing, needs_no_opposed), _ = self._suffices(np.array([nothing, unopposed]))
        if needs_nothing and not (needs_no_opposed and unopposed.any() and self._answers_add_strength()):
            return {}
        # Answers interact, so one that weakens the verdict beside all the others may still be needed for it.
        candidates = unopposed if needs_no_opposed else ~nothing
        return self._answers(self._pruned(self._grown(candidates)))

    def _answers_add_strength(self) -> bool:
        """Whether the verdict is stronger with all the answers than with none."""
        memory = self._with_only(np.zeros((1, len(self._names)), bool))
        if not np.isnan(confidence := self._full.confidence[0]):
            return bool(confidence > Results(memory).of(self.goal).confidence[0] + ROUNDING)
        return bool(self._support(self._memory)[0] > self._support(memory)[0] + ROUNDING)

    def _grown(self, candidates: Array) -> Array:
        """Adds the answer that helps most, until they suffice, as all the candidates together do."""
        kept, each = np.zeros(len(self._names), bool), np.eye(len(self._names), dtype=bool)
        order = np.argsort(-self._weights, kind="stable")
        order = order[candidates[order]]
        for _ in range(min(GREEDY_STEPS, len(order))):
            untried = order[~kept[order]][:MOST_TRIED]
            enough, support = self._suffices(kept | each[untried])
            best = np.lexsort((-support, ~enough))[0]
            kept[untried[best]] = True
            if enough[best]:
                return kept
        if len(order) == 1:
            return kept
        # No single answer led anywhere, as with a rule of many premises. They are added in the order of their weights.
        growing = kept | np.logical_or.accumulate(each[order])
        return growing[np.r_[self._suffices(growing[:-1])[0], True].argmax()]

    def _pruned(self, kept: Array) -> Array:
        """Drops what is not needed: each time, as many as can go of those that could each go alone."""
        each = np.eye(len(self._names), dtype=bool)
        while kept.sum() > 1:
            held = np.flatnonzero(kept)
            enough, support = self._suffices(kept & ~each[held])
            if not enough.any():
                break
            spare = held[enough][np.argsort(-support[enough], kind="stable")]
            shrinking = kept & ~np.logical_or.accumulate(each[spare])
            still_enough = self._suffices(shrinking)[0] & shrinking.any(1)
            kept = shrinking[np.flatnonzero(np.r_[True, still_enough[1:]])[-1]]
        return kept

    def _proves(self, kept: Array) -> bool:
        memory = self._with_only(kept[None])
        return bool(self._is_same(memory)[0]) and guaranteed(memory, [self.goal])

    @cached_property
    def proof(self) -> dict[str, Answer] | None:
        """Answers that guarantee the verdict whatever the rest are, or None."""
        kept = np.ones(len(self._names), bool)
        if not self._has_verdict or not self._proves(kept):
            return None
        # Answers are dropped in runs, the lightest first. A run that cannot go is halved.
        in_reason = self._among(self._sufficient)
        waiting = [run for run in np.array_split(np.lexsort((self._weights, in_reason)), PROOF_RUNS) if len(run)]
        trials = np.clip(PROOF_TRIALS // max(len(self._names), 1), FEWEST_PROOF_TRIALS, MOST_PROOF_TRIALS)
        for _ in range(trials - 1):
            if not waiting:
                break
            dropped, fewer = waiting.pop(0), kept.copy()
            fewer[dropped] = False
            if self._proves(fewer):
                kept = fewer
            elif len(dropped) > 1:
                waiting = [*np.array_split(dropped, 2), *waiting]
        return self._answers(kept)

    @cached_property
    def counterfactuals(self) -> tuple[Counterfactual, ...]:
        """The nearest changes to the answers that give another verdict."""
        return CounterfactualSearch(self._memory, self.goal, self._questions).nearest()

    def why_not(self, value: object) -> tuple[Counterfactual, ...]:
        """The nearest changes that would give this value."""
        return CounterfactualSearch(self._memory, self.goal, self._questions, self._concept.index(value)).nearest()

    @cached_property
    def chain(self) -> tuple[Link, ...]:
        """The rules, networks and formulas behind the verdict, the earliest first."""
        return chain(self._results, self.goal)
