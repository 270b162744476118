"""The nearest changes to a case that give another verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...knowledge.answers import Answers
from ...knowledge.concepts import Among, Answer, Array, Between, Cell, Concept, Number, Several, plain
from ...knowledge.rounding import rounded_apart, rounded_span
from ..answer_model import telling_numbers
from ..networks.completions import possible
from ..precision import decimals_to_show
from ..propagation import chance_of_value, own_chances
from ..results import ConceptResults, Results
from ..rules.formulas import Miscalculation
from ..sameness import same_verdicts
from ..working_memory import WorkingMemory

MOST_CHANGES = 6
SHOWN = 3
CELLS_A_ROUND = 100_000  # in the cases that one round tries
FEWEST_TRIALS, MOST_TRIALS = 200, 3000  # in one round
MOST_CHECKED = 200  # of the trials that give another verdict
FAR_NUMBERS = (-1, -0.9, -0.5, 1, 9)  # times itself, by which a number with no range and no cases is moved
TIGHTENING_STEPS = 80  # between a number and the one that changed the verdict
ROUND_STEPS = 8  # a proposed number is round enough for at least so many round ones to lie on the way to it


@dataclass(frozen=True)
class Counterfactual:
    changes: dict[str, Answer]
    value: Answer
    decimals: int | None = field(default=None, compare=False, repr=False)  # that a network's number is shown to

    def to_dict(self) -> dict[str, Any]:
        return {"changes": plain(self.changes), "value": plain(self.value)}


class Move(NamedTuple):
    """A new cell. Of several values, it is the one value that is added or taken away."""

    name: str
    cell: Cell
    size: float  # from 0 to 1


Moves = tuple[Move, ...]


class CounterfactualSearch:
    """Tries every single change, then the most promising ones together. `wanted` is a value's index."""

    def __init__(self, memory: WorkingMemory, goal: str, names: Sequence[str], wanted: int | None = None) -> None:
        self.memory, self.goal, self.wanted, self.concepts = memory, goal, wanted, memory.model.concepts
        movable = [self.concepts[name] for name in names if self.concepts[name].change != "never"]
        self.now: dict[str, Any] = {each.name: memory.answers.of_case(each, 0) for each in movable}
        self.moves = [move for each in movable for move in self._moves(each)]
        self.room = int(np.clip(CELLS_A_ROUND // max(len(memory.model.asked), 1), FEWEST_TRIALS, MOST_TRIALS))

    def _moves(self, concept: Concept) -> list[Move]:
        now = self.now[concept.name]
        if isinstance(concept, Several):
            return [Move(concept.name, 1 << value, 1) for value in range(len(concept.values))]
        if isinstance(concept, Number):
            cells = self._numbers(concept)
            gaps = cells - (now.nearest(cells) if isinstance(now, Between) else now)
            gaps /= np.ptp(np.r_[cells, cells - gaps]) or 1 if len(cells) else 1
        else:
            cells, held = concept.even_cells(), np.array(now.members if isinstance(now, Among) else [now])
            ranks = concept.ranks[held]
            gaps = (concept.ranks - np.clip(concept.ranks, ranks.min(), ranks.max())) / len(cells)
            gaps = gaps if concept.ordered else np.isin(cells, held, invert=True).astype(float)
        allowed = {"up": gaps > 0, "down": gaps < 0, "any": gaps != 0}[concept.change]
        return [Move(concept.name, cell, abs(gap)) for cell, gap in zip(cells[allowed].tolist(), gaps[allowed])]

    def _is_whole(self, concept: Concept) -> bool:
        """By its declaration, or by every case and this answer too."""
        tally, now = self.memory.engine.training.tallies.get(concept.name), self.now[concept.name]
        counted = tally is not None and tally.is_whole and (isinstance(now, Between) or now.is_integer())
        return concept.whole or counted

    def _numbers(self, concept: Number) -> Array:
        tally, now = self.memory.engine.training.tallies.get(concept.name), self.now[concept.name]
        now = now.stand_in if isinstance(now, Between) else now
        usual, span = possible(concept, tally)[0], None
        if tally and tally.span:  # an older file holds the cases' own numbers
            usual, span = rounded_apart(usual), rounded_span(tally.span, concept.range)
        ends = span or concept.range or now + (abs(now) or 1) * np.array(FAR_NUMBERS)
        cells = np.r_[usual, ends, telling_numbers(self.memory.model, concept)]
        cells = np.unique(np.r_[np.floor(cells), np.ceil(cells)] if self._is_whole(concept) else cells)
        return cells[concept.allows(cells)]

    def _cells_after(self, trial: Moves) -> dict[str, Cell]:
        cells: dict[str, Cell] = {}
        for name, cell, _ in trial:
            cells[name] = cells.get(name, self.now[name]) ^ cell if isinstance(self.concepts[name], Several) else cell
        return cells

    def _answers_after(self, trials: Sequence[Moves]) -> tuple[Answers, dict[str, tuple[Array, Array]]]:
        """Also gives, by concept, which trials change it and to what."""
        changes: dict[str, tuple[Array, Array]] = {}
        for row, trial in enumerate(trials):
            for name, cell in self._cells_after(trial).items():
                if name not in changes:
                    changes[name] = np.zeros(len(trials), bool), self.concepts[name].blank(len(trials))
                changes[name][0][row], changes[name][1][row] = True, cell
        answers = self.memory.answers.take(np.zeros(len(trials), np.intp))
        return answers.changed(self.concepts, changes), changes

    def _tried(self, trials: Sequence[Moves]) -> tuple[Array, Array]:
        """Whether each trial gives what is sought, and how near it comes."""
        concept, now = self.concepts[self.goal], self.memory.cells[self.goal]
        answers, changes = self._answers_after(trials)
        later = WorkingMemory(self.memory.engine, answers, strict=False)
        cells = later.cells[self.goal]
        found = concept.known(cells) & ~same_verdicts(self.memory, np.zeros(later.n, np.intp), later, self.goal)
        for name, (cases, column) in changes.items():
            changed = self.concepts[name]
            if changed.ask_if:  # an answer that would be ignored is no part of the change
                found &= ~cases | changed.known(later.cells[name])
            if changed.at_least:
                found &= ~cases | (changed.bits(column).sum(1) >= changed.at_least)
        if isinstance(concept, Number):
            return found, np.nan_to_num(abs(concept.answers(cells) - concept.answers(now)))
        chances = own_chances(later, self.goal, calibrated=False)
        if self.wanted is None:
            return found, -chance_of_value(concept, now, chances)
        return found & concept.bits(cells)[:, self.wanted], chances[:, self.wanted]

    def nearest(self) -> tuple[Counterfactual, ...]:
        trials: list[Moves] = [(move,) for move in self.moves]
        promising: list[Move] = []
        for _ in range(MOST_CHANGES):
            if not trials:
                break
            found, nearness = self._tried(trials)
            if shown := self._shown([trial for trial, flips in zip(trials, found) if flips]):
                return shown
            ranked = [trials[at] for at in np.argsort(-nearness, kind="stable")]
            promising = promising or [move for (move,) in ranked][: self.room // 2]
            # Where no change moves the chances, as with rules, the search must be wide. Otherwise it follows the lead.
            wide = np.ptp(nearness) == 0 or len(ranked[0]) == 1
            trials = self._extended(ranked, promising, self.room if wide else self.room // 4)
        return ()

    def _extended(self, ranked: Sequence[Moves], moves: Sequence[Move], room: int) -> list[Moves]:
        """The best trials, each with one more move. A concept of several values may be moved again."""
        longer: dict[frozenset[Move], Moves] = {}
        for trial in ranked:
            moved = {move.name for move in trial if not isinstance(self.concepts[move.name], Several)}
            fresh = (move for move in moves if move.name not in moved and move not in trial)
            longer |= {frozenset((*trial, move)): (*trial, move) for move in fresh}
            if len(longer) >= room:
                break
        return list(longer.values())

    def _shown(self, found: list[Moves]) -> tuple[Counterfactual, ...]:
        shown: dict[frozenset[str], Counterfactual] = {}
        for trial in sorted(found, key=lambda trial: sum(move.size for move in trial))[:MOST_CHECKED]:
            names = frozenset(move.name for move in trial)
            if names not in shown and (checked := self._checked(self._tightened(trial))):
                shown[names] = checked
            if len(shown) == SHOWN:
                break
        return tuple(shown.values())

    def _tightened(self, trial: Moves) -> Moves:
        """The same changes, with each number the roundest near the point where the verdict turns."""
        for place, move in enumerate(trial):
            if isinstance(concept := self.concepts[move.name], Number):
                numbers = [*self._on_the_way(concept, move.cell), move.cell]
                trials = [(*trial[:place], move._replace(cell=each), *trial[place + 1 :]) for each in numbers]
                trial = trials[int(np.r_[self._tried(trials)[0][:-1], True].argmax())]
        return trial

    def _on_the_way(self, concept: Number, target: float) -> list[float]:
        """Round numbers from the answer towards a target, the nearest first."""
        now = self.now[concept.name]
        now = float(now.nearest(np.array(target))) if isinstance(now, Between) else now
        step = 10.0 ** np.floor(np.log10(abs(target - now) / ROUND_STEPS))
        step = max(step, 1) if self._is_whole(concept) else step
        numbers = np.round(np.linspace(now, target, TIGHTENING_STEPS + 1) / step) * step
        tidy = dict.fromkeys(float(f"{each:.6g}") for each in numbers)
        return [each for each in tidy if (each - now) * (target - now) > 0 and concept.allows(each)]

    def _checked(self, trial: Moves) -> Counterfactual | None:
        """The case by itself, with bad arithmetic an error, as `decide` has it."""
        try:
            later = WorkingMemory(self.memory.engine, self._answers_after([trial])[0])
        except Miscalculation:
            return None
        concept = self.concepts[self.goal]
        if (
            not concept.known(later.cells[self.goal][0])
            or same_verdicts(self.memory, np.zeros(1, np.intp), later, self.goal)[0]
        ):
            return None
        changes = {name: self.concepts[name].answer(cell) for name, cell in self._cells_after(trial).items()}
        outcome = Results(later).of(self.goal)
        return Counterfactual(changes, outcome.answer(0), self._decimals(outcome))

    def _decimals(self, outcome: ConceptResults) -> int | None:
        """Those that a network's number supports; or more, if it would then read as no change."""
        decimals, now = outcome.decimals(0), self.memory.cells[self.goal][0]
        if decimals is None or not outcome.concept.known(now):
            return decimals
        return max(decimals, decimals_to_show(outcome.cells[0] - now))
