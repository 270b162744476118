"""The nearest changes to a case that give another verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...knowledge.concepts import Answer, Array, Cell, Concept, Number, Several, Word
from ..consultation.sampling import changes, telling_numbers
from ..networks.completions import possible
from ..propagation import chance_of_value, own_chances
from ..rules.compiler import Miscalculation
from ..verdicts import Decision, plain
from ..working_memory import WorkingMemory

MOST_CHANGES = 6
SHOWN = 3
TRIALS = 100_000  # cells in the cases that one round tries


@dataclass(frozen=True)
class Counterfactual:
    changes: dict[str, Answer]
    value: Answer

    def to_dict(self) -> dict[str, Any]:
        return {"changes": plain(self.changes), "value": plain(self.value)}


class Move(NamedTuple):
    name: str
    cell: Cell
    size: float  # from 0 to 1


Moves = tuple[Move, ...]


class Search:
    """Tries every single change, then the most promising ones together. `wanted` is a value's index."""

    def __init__(self, run: WorkingMemory, goal: str, names: Sequence[str], wanted: int | None = None) -> None:
        self.run, self.goal, self.wanted, self.concepts = run, goal, wanted, run.model.concepts
        self.moves = [
            move for name in names for move in self._moves(self.concepts[name]) if self.concepts[name].change != "never"
        ]
        self.room = int(np.clip(TRIALS // max(len(run.given), 1), 200, 3000))

    def _moves(self, concept: Concept) -> list[Move]:
        now = self.run.cells[concept.name].tolist()[0]
        if isinstance(concept, Several):
            flipped = (now ^ 1 << value for value in range(len(concept.values)))
            return [Move(concept.name, cell, 1) for cell in flipped if cell.bit_count() >= concept.at_least]
        if isinstance(concept, Word):
            cells = np.arange(len(concept.values))
            gaps = (concept.ranks - concept.ranks[now]) / len(cells) if concept.ordered else (cells != now) * 1.0
        else:
            assert isinstance(concept, Number)
            tally = self.run.engine.training.tallies.get(concept.name)
            usual = possible(concept, tally)[0]
            ends = (tally and tally.span) or concept.range or now + (abs(now) or 1) * np.array([-1, -0.9, -0.5, 1, 9])
            cells = np.unique(np.r_[usual, ends, telling_numbers(self.run.engine, concept)])
            cells = np.unique(cells.round()) if concept.whole else cells
            cells = cells[concept.allows(cells)]
            gaps = (cells - now) / (np.ptp(np.r_[cells, now]) or 1)
        allowed = gaps > 0 if concept.change == "up" else gaps < 0 if concept.change == "down" else gaps != 0
        return [Move(concept.name, cell, abs(gap)) for cell, gap in zip(cells[allowed].tolist(), gaps[allowed])]

    def _tried(self, trials: Sequence[Moves]) -> tuple[Array, Array]:
        """Whether each trial gives what is sought, and how near it comes."""
        concept, now = self.concepts[self.goal], self.run.cells[self.goal]
        columns = {
            name: self.run.given[name].repeat(len(trials)) for name in {move.name for trial in trials for move in trial}
        }
        for row, trial in enumerate(trials):
            for name, cell, _ in trial:
                columns[name][row] = cell
        later = self.run.varied(columns, len(trials))
        cells = later.cells[self.goal]
        found = concept.known(cells) & (changes(self.run, later, [self.goal], len(trials), weighed=False) > 0)
        for name, column in columns.items():
            if self.concepts[name].ask_if:
                found &= (column == self.run.given[name]) | self.concepts[name].known(later.cells[name])
        if isinstance(concept, Number):
            return found, np.nan_to_num(abs(cells - now))
        chances = own_chances(later, self.goal, calibrated=False)
        if self.wanted is None:
            return found, -chance_of_value(concept, now, chances)
        return found & concept.bits(cells)[:, self.wanted], chances[:, self.wanted]

    def nearest(self) -> tuple[Counterfactual, ...]:
        trials: list[Moves] = [(move,) for move in self.moves]
        moves: list[Move] = []
        for _ in range(MOST_CHANGES):
            if not trials:
                break
            found, nearness = self._tried(trials)
            if shown := self._shown([trial for trial, flips in zip(trials, found) if flips]):
                return shown
            ranked = [trials[at] for at in np.argsort(-nearness, kind="stable")]
            moves = moves or [move for (move,) in ranked][: self.room // 2]
            longer: dict[frozenset[Move], Moves] = {}
            # Where no change moves the chances, as with rules, the search must be wide. Otherwise it follows the lead.
            room = self.room if np.ptp(nearness) == 0 or len(ranked[0]) == 1 else self.room // 4
            for trial in ranked:
                names = {move.name for move in trial}
                longer |= {frozenset((*trial, move)): (*trial, move) for move in moves if move.name not in names}
                if len(longer) >= room:
                    break
            trials = list(longer.values())
        return ()

    def _shown(self, found: list[Moves]) -> tuple[Counterfactual, ...]:
        shown: dict[frozenset[str], Counterfactual] = {}
        for trial in sorted(found, key=lambda trial: sum(move.size for move in trial))[:200]:
            names = frozenset(move.name for move in trial)
            if names not in shown and (checked := self._checked(self._tightened(trial))):
                shown[names] = checked
            if len(shown) == SHOWN:
                break
        return tuple(shown.values())

    def _tightened(self, trial: Moves) -> Moves:
        """The same changes, with each number the roundest near the point where the verdict turns."""
        for place, move in enumerate(trial):
            concept = self.concepts[move.name]
            if isinstance(concept, Number):
                now = float(self.run.cells[move.name][0])
                step = 10.0 ** np.floor(np.log10(abs(move.cell - now) / 8))
                step = max(step, 1) if concept.whole else step
                between = [float(f"{each:.6g}") for each in np.round(np.linspace(now, move.cell, 81) / step) * step]
                numbers = [
                    each
                    for each in dict.fromkeys(between)
                    if (each - now) * (move.cell - now) > 0 and concept.allows(each)
                ]
                trials = [
                    (*trial[:place], move._replace(cell=each), *trial[place + 1 :]) for each in (*numbers, move.cell)
                ]
                trial = trials[int(np.r_[self._tried(trials)[0][:-1], True].argmax())]
        return trial

    def _checked(self, trial: Moves) -> Counterfactual | None:
        """What `decide` gives, which is what is printed."""
        engine = self.run.engine
        cells = (
            engine.read({})
            | {name: each.tolist()[0] for name, each in self.run.given.items()}
            | {name: cell for name, cell, _ in trial}
        )
        try:
            value = Decision(engine, cells)[self.goal].value
        except Miscalculation:
            return None
        made = {name: self.concepts[name].answer(cell) for name, cell, _ in trial}
        same = value is None or value == self.concepts[self.goal].answer(self.run.cells[self.goal][0])
        return None if same else Counterfactual(made, value)
