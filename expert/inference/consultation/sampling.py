"""How a half-told case might go on, and what each unasked question would tell."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ...knowledge.activations import softmax
from ...knowledge.concepts import Array, Concept, Number, Several
from ..engine import Engine
from ..networks.completions import possible
from ..propagation import own_chances
from ..working_memory import WorkingMemory

DRAWS = 384
LOOKED_AHEAD = 160  # answers


def telling_numbers(engine: Engine, concept: Number) -> Array:
    """A number on each limit that rules and bands set for a concept, and one in each range between them."""
    limits = np.array(engine.model.limits.get(concept.name, []))
    if concept.whole:
        numbers = np.r_[np.floor(limits), np.ceil(limits), np.floor(limits) - 1, np.ceil(limits) + 1]
    else:
        ends = np.unique([*limits, *(concept.range or ())])
        beyond = [ends[0] - abs(ends[0]) / 2 - 1, ends[-1] + abs(ends[-1]) / 2 + 1] if len(ends) else []
        numbers = np.r_[ends, (ends[1:] + ends[:-1]) / 2, beyond]
    return np.unique(numbers[concept.allows(numbers)])


def tolerance(engine: Engine, concept: Concept) -> float:
    """By default, a number from a network may move by a twentieth of its range, and any other not at all."""
    if concept.tolerance is not None or not engine.model.learned(concept.name):
        return concept.tolerance or 0.0
    tally = engine.training.tallies.get(concept.name)
    low, high = (tally and tally.span) or concept.range or (0, 0)
    return (high - low) / 20


def changes(now: WorkingMemory, later: WorkingMemory, goals: Sequence[str], each: int, weighed: bool = True) -> Array:
    """What it would cost to have given the verdicts of `now` in each of its cases' `each` continuations."""
    costs = np.zeros(later.n)
    for concept in map(now.model.concepts.__getitem__, goals):
        before, after = np.repeat(now.cells[concept.name], each), later.cells[concept.name]
        both = concept.known(before) & concept.known(after)
        cost = (concept.known(before) != concept.known(after)) * 1.0
        if isinstance(concept, Number):
            cost[both] = abs(before[both] - after[both]) > tolerance(now.engine, concept) + 1e-12 * abs(before[both])
        elif concept.mistakes and weighed:
            cost[both] = concept.costs[before[both], after[both]]
        else:
            cost[both] = (np.repeat(now.verdicts(concept.name), each) != later.verdicts(concept.name))[both]
        costs = np.maximum(costs, cost)
    return costs


class Sampler:
    """Draws answers from the kinds of case that training found; with no cases, evenly."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.population = engine, engine.training.latent_classes
        self.shares = self.population.shares if self.population else np.ones(1)
        self.answers: dict[str, Array] = {}
        self.chances: dict[str, Array] = {}  # (kinds, answers)
        for name, concept in engine.model.asked.items():
            if self.population and name in self.population.cells:
                cells, chances = self.population.cells[name].astype(concept.dtype), self.population.chances[name]
            else:
                cells = possible(concept, None)[0]
                if isinstance(concept, Number):
                    cells = np.union1d(cells, telling_numbers(engine, concept))
                    cells = cells if len(cells) else np.array([-1.0, 0, 1, 10, 100])
                chances = np.full((len(self.shares), len(cells)), 1 / len(cells))
            self.answers[name], self.chances[name] = cells, chances
        self.grain = max(512, 2 * max(map(len, self.answers.values()), default=0))
        self._quantiles: dict[str, Array] = {}

    def quantiles(self, name: str) -> Array:
        """(kinds × grain,): each kind's answers, each as often as it is likely."""
        if name not in self._quantiles:
            chances = self.chances[name].cumsum(1, float)
            ends = np.rint(chances / chances[:, -1:] * self.grain).astype(int)
            places = np.tile(np.arange(ends.shape[1], dtype=np.min_scalar_type(ends.shape[1])), len(ends))
            self._quantiles[name] = places.repeat(np.diff(ends, prepend=0).ravel())
        return self._quantiles[name]

    @cached_property
    def luck(self) -> dict[str, Array]:
        """Fixed draws for each concept, spread evenly, so that a consultation depends on its answers alone."""
        random = np.random.default_rng(0)
        return {
            name: ((random.permutation(DRAWS) + random.random(DRAWS)) * self.grain / DRAWS).astype(int)
            for name in self.answers
        }

    def kinds(self, run: WorkingMemory, told: Mapping[str, Array | bool]) -> Array:
        """(cases, kinds): the chance of each kind, given the answers that have been told."""
        population = self.population
        if population is None:
            return np.ones((run.n, 1))
        logs = np.log(population.shares) + np.zeros((run.n, 1))
        for name in (name for name in population.cells if name in told):
            chances = population.chances[name].T[population.places(name, run.given[name])]
            logs += np.log(chances + 1e-5) * np.reshape(told[name], (-1, 1))
        shares = softmax(logs)
        leaning = run.leanings.get(population.goal)
        if population.values is None or leaning is None or not leaning.calibrated or leaning.chances is None:
            return shares
        # The counts take the answers to be independent within a kind, and the network does not. Each is half trusted.
        same = population.values[:, None] == population.values
        within = softmax(logs / 4) * 1e-9 + shares
        weighed = (
            within / (within @ same) * leaning.chances[:, np.maximum(population.values, 0)] * (population.values >= 0)
        )
        shares = shares + weighed
        return shares / shares.sum(1, keepdims=True)

    def picks(self, names: Sequence[str], kinds: Array, luck: Sequence[Array] | Array) -> dict[str, Array]:
        starts = kinds * self.grain
        return {name: self.quantiles(name).take(starts + draws) for name, draws in zip(names, luck)}

    def cells(self, picks: Mapping[str, Array]) -> dict[str, Array]:
        return {name: self.answers[name].take(places) for name, places in picks.items()}


class Prospects:
    """A fixed sample of the ways in which the open concepts of one case might turn out."""

    def __init__(
        self,
        sampler: Sampler,
        run: WorkingMemory,
        told: Sequence[str],
        open: Sequence[str],
        goals: Sequence[str],
        blanks: bool = True,
    ) -> None:
        """Without `blanks`, what could not be said is taken to have an answer, though the cases often left it blank."""
        self.sampler, self.run, self.goals = sampler, run, goals
        self.shares = sampler.kinds(run, dict.fromkeys(told, True))[0]
        favoured = np.sqrt(self.shares) / np.sqrt(self.shares).sum()  # unlikely kinds are what changes a verdict
        kinds = np.searchsorted(favoured.cumsum()[:-1], (np.arange(DRAWS) + 0.5) / DRAWS)
        self.weights = (self.shares / np.maximum(np.bincount(kinds, minlength=len(favoured)), 1))[kinds]
        self.weights /= self.weights.sum()
        self.picks = sampler.picks(open, kinds, [sampler.luck[name] for name in open])
        for name, picks in () if blanks else self.picks.items():
            if not run.model.concepts[name].known(sampler.answers[name][-1]):
                np.copyto(
                    picks,
                    sampler.luck[name] % (len(sampler.answers[name]) - 1),
                    "unsafe",
                    picks == len(sampler.answers[name]) - 1,
                )
        self.later = run.varied(sampler.cells(self.picks), DRAWS)
        self.changes = changes(run, self.later, goals, DRAWS)

    @property
    def risk(self) -> float:
        """The chance that the verdict changes, each change weighed by its cost."""
        return float(self.weights @ self.changes) * (
            self.sampler.population.risk_factor if self.sampler.population else 1
        )

    def outcomes(self, goal: str) -> Array:
        """A small number for each draw's verdict. An amount is sorted into fifths."""
        concept, cells = self.run.model.concepts[goal], self.later.cells[goal]
        if isinstance(concept, Number) and len(np.unique(cells)) > 5:
            cells = np.searchsorted(np.sort(cells)[DRAWS // 5 :: DRAWS // 5], cells)
        return np.minimum(np.unique(cells, return_inverse=True)[1], 40)

    def joint(self, names: Sequence[str], goal: str) -> Array:
        """(names, answers, outcomes): the chance of each answer with each verdict. Many answers are pooled into ten."""
        outcomes = self.outcomes(goal)
        sizes = np.array([[len(self.sampler.answers[name])] for name in names])
        pools = np.array([self.picks[name] for name in names], np.intp) * np.minimum(sizes, 10) // sizes
        k = outcomes.max() + 1
        index = (np.arange(len(names))[:, None] * 10 + pools) * k + outcomes
        return np.bincount(index.ravel(), np.tile(self.weights, len(names)), len(names) * 10 * k).reshape(-1, 10, k)

    def information(self, names: Sequence[str]) -> Array:
        """What each question would tell of the verdicts that the whole case will get, in nats."""
        sampled = np.sum([_mutual_information(self.joint(names, goal)) for goal in self.goals], axis=0)
        order = np.argsort(-sampled, kind="stable")
        best = order[
            : max(2, np.searchsorted(np.cumsum([len(self.sampler.answers[names[at]]) for at in order]), LOOKED_AHEAD))
        ]
        if goals := [goal for goal in self.goals if goal in self.run.leanings and self.run.leanings[goal].calibrated]:
            sampled /= 2
            sampled[best] += self._looking_ahead([names[at] for at in best], goals)
        return sampled

    def _looking_ahead(self, names: Sequence[str], goals: Sequence[str]) -> Array:
        """The same from the networks' own chances after each answer, which have no sampling noise."""
        answers = [self.sampler.answers[name] for name in names]
        ends = np.cumsum([0, *map(len, answers)])
        columns = {name: self.run.model.concepts[name].blank(ends[-1]) for name in names}
        for name, cells, start in zip(names, answers, ends):
            columns[name][start : start + len(cells)] = cells
        ahead = self.run.varied(columns, ends[-1])
        likely = np.concatenate([self.shares @ self.sampler.chances[name] for name in names])[:, None]
        told = np.zeros(len(names))
        for goal in goals:
            chances = own_chances(ahead, goal, calibrated=False)
            chances = np.c_[chances, 1 - chances] if isinstance(ahead.model.concepts[goal], Several) else chances
            mean = np.add.reduceat(likely * chances, ends[:-1])
            told += _entropy(mean).sum(1) - np.add.reduceat(likely * _entropy(chances), ends[:-1]).sum(1)
        return told


def _entropy(chances: Array) -> Array:
    return -chances * np.log(np.maximum(chances, 1e-300))


def _mutual_information(joint: Array) -> Array:
    return np.maximum(_entropy(joint.sum(1)).sum(1) + _entropy(joint.sum(2)).sum(1) - _entropy(joint).sum((1, 2)), 0)
