"""Test cases for the rules: every combination of answers where there are few enough, and otherwise a sample.

A concept with little behind it has a trial of its own. In a long chain that would run each step again for every later
one, so the deep concepts share one trial of bounded size.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...inference.engine import Engine
from ...inference.networks.completions import every_combination
from ...inference.working_memory import WorkingMemory
from ...knowledge.answers import Answers
from ...knowledge.concepts import Answer, Array
from ...knowledge.weights import Training
from .boxes import Boxes
from .domains import Domains
from .rule_base import RuleBase

MOST_CASES = 200_000  # so many go through one step in a few hundredths of a second
SAMPLE = 8000  # random cases: they all but surely meet what holds in one case of a thousand
MOST_CONFLICTS = 2000  # pairs of clauses to aim cases at; their number grows as the square of the rules'
CASES_AN_AIM = 4  # more than one, since what the boxes do not show is left to luck

# What keeps the work in proportion to the size of the rule base.
RULES_RUN_AGAIN = 4000  # by the concepts' own trials, each of which has an even share
LEAST_SHARE = 6  # a couple of steps' rules, however many concepts there are
SHARED_CELLS = 4_000_000  # cases times steps in the shared trial: about a second
LEAST_SHARED_CASES = 1000  # fewer would miss ordinary gaps

LONG_EXAMPLE = 50  # answers; a few such examples are given in full, but one at every step would be megabytes
MOST_LONG_EXAMPLES = 20

Example = dict[str, Answer]


class Trial:
    """Cases that were run through the `targets` and all that they rest on."""

    def __init__(self, rule_base: RuleBase, targets: Sequence[str], shared: bool) -> None:
        self._rule_base = rule_base
        self.model = rule_base.part_for(targets)
        engine = Engine(self.model, Training())
        self._domains = Domains(engine)
        self.boxes = {name: Boxes(engine.rulebooks[name], self._domains) for name in targets}
        self._answers = {name: self._domains.answers(name) for name in self.model.asked}
        self._long_examples = 0

        most_cases = MOST_CASES
        if shared:
            most_cases = min(max(SHARED_CELLS // len(self.model.concluded), LEAST_SHARED_CASES), MOST_CASES)
        sizes = [len(answers) for answers in self._answers.values()]
        self.n = math.prod(sizes)
        # By question: the place of each case's answer among its answers.
        self._picks: dict[str, Array]
        if self.n <= most_cases:
            self._picks = dict(zip(self._answers, every_combination(sizes)))
        else:
            self.n, self._picks = self._sample(most_cases)
        cases = {name: self._answers[name][picks] for name, picks in self._picks.items()}
        self.memory = WorkingMemory(engine, Answers(cases, self.n), strict=False)

    def is_exhaustive(self, name: str) -> bool:
        """Whether the cases hold every combination of the answers behind a concept. What none shows is then false."""
        combinations = 1
        combination = np.zeros(self.n, np.intp)  # each case's, as a number
        for question in self._rule_base.questions_for([name]):
            size = len(self._answers[question])
            combinations *= size
            if combinations > self.n or not self._domains.is_exact(self.model.concepts[question]):
                return False
            combination = combination * size + self._picks[question]
        return bool(np.bincount(combination, minlength=combinations).all())

    def fully_answered(self, name: str) -> Array:
        """The cases in which nothing behind a concept is unknown."""
        return self._fully_answered[name]

    def example(self, row: int, names: Sequence[str]) -> Example:
        """A case's answers behind these concepts. After many long examples, it is the concepts' own values."""
        is_long = self._rule_base.count_questions(names) > LONG_EXAMPLE
        self._long_examples += is_long
        if not is_long or self._long_examples <= MOST_LONG_EXAMPLES:
            names = list(self._rule_base.questions_for(names))
        example = {}
        for name in names:
            concept = self.model.concepts[name]
            cell = self.memory.cells[name][row]
            if cell != concept.marks.inapplicable:
                example[name] = concept.answer(cell)
        return example

    def reads(self, name: str) -> list[str]:
        return self._rule_base.reads(name)

    @cached_property
    def _fully_answered(self) -> dict[str, Array]:
        answered: dict[str, Array] = {}
        for step in self.model.order:
            cases = np.ones(self.n, bool)
            for read in self.reads(step.name):
                cases &= answered[read] & ~self.model.concepts[read].unknown(self.memory.cells[read])
            answered[step.name] = cases
        return answered

    def _sample(self, most_cases: int) -> tuple[int, dict[str, Array]]:
        """Random cases, then cases that are aimed into each clause's box, and to where conflicting boxes meet."""
        aims = {name: _aims(boxes) for name, boxes in self.boxes.items()}
        unaimed = min(SAMPLE, most_cases)
        aimed = min(sum(map(len, aims.values())), most_cases)
        random = np.random.default_rng(0)  # the same source always has the same findings
        picks = {}
        for name, answers in self._answers.items():
            picks[name] = random.integers(len(answers), size=unaimed + aimed, dtype=np.int32)
            # Gaps are sought among fully answered cases, which luck alone does not give where questions are many.
            picks[name][: unaimed // 2] %= self.model.concepts[name].known(answers).sum()

        # Where the aims outnumber the rows they go round again: targets that test other questions can share a row.
        start = 0
        for name, pairs in aims.items():
            rows = unaimed + (start + np.arange(len(pairs))) % aimed
            start += len(pairs)
            for question, side in self.boxes[name].sides.items():
                if question in picks:
                    passing = (side[pairs[:, 0]] & side[pairs[:, 1]])[:, : len(self._answers[question])]
                    picks[question][rows] = _moved_into(passing, picks[question][rows])
        return unaimed + aimed, picks


def _aims(boxes: Boxes) -> Array:
    """(cases, 2): the clauses that each aimed case should meet."""
    each_alone = np.arange(boxes.book.size)[:, None].repeat(2, axis=1)
    return np.vstack([each_alone, boxes.conflicts()[:MOST_CONFLICTS]]).repeat(CASES_AN_AIM, axis=0)


def _moved_into(passing: Array, picks: Array) -> Array:
    """Each pick that fails, changed to the first answer that passes, if one does. `passing` is (cases, answers)."""
    stays = passing[np.arange(len(picks)), picks] | ~passing.any(1)
    return np.where(stays, picks, passing.argmax(1))


def trials(rule_base: RuleBase) -> Iterator[tuple[str, Trial]]:
    """Each concept that has rules to verify, with the trial in which they were run."""
    targets = rule_base.targets
    share = max(RULES_RUN_AGAIN // max(len(targets), 1), LEAST_SHARE)
    deep = {target for target in targets.values() if rule_base.rests_on_more_than(target, share)}
    shared = Trial(rule_base, [each for each in targets.values() if each in deep], shared=True) if deep else None
    for name, target in targets.items():
        if shared and target in deep:
            yield name, shared
        else:
            yield name, Trial(rule_base, [target], shared=False)
