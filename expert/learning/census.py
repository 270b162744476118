"""The counts that a knowledge base keeps of its cases: which answers are usual, and which go together."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..cases.folds import Cases
from ..knowledge.activations import softmax
from ..knowledge.concepts import Array, Concept, Number, Several, Word
from ..knowledge.weights import LatentClasses, Tally, UnseenPair

RANGES = 16
MOST_SETS = 64  # of several values
MOST_KINDS = 96
CASES_A_KIND = 15
SAMPLE = 6000


def tally(concept: Concept, cells: Array, limits: Iterable[float] = ()) -> tuple[Tally, Array]:
    """Also gives the edges between a number's ranges, among which are `limits`."""
    known = cells[concept.known(cells)]
    if isinstance(concept, Word):
        return Tally(np.arange(len(concept.values)), np.bincount(known, minlength=len(concept.values))), np.empty(0)
    distinct, counts = np.unique(known, return_counts=True)
    if isinstance(concept, Several) or not len(known):
        usual = np.sort(np.argsort(-counts, kind="stable")[:MOST_SETS])
        return Tally(distinct[usual], counts[usual]), np.empty(0)
    ordered, span = np.sort(known), (float(distinct[0]), float(distinct[-1]))
    if len(distinct) > RANGES:
        shares = [0.01, 0.03, *np.linspace(0, 1, RANGES - 3)[1:-1], 0.97, 0.99]
        ends = np.searchsorted(ordered, [*np.quantile(ordered, shares, method="lower"), *limits, np.inf], "right")
        counts = np.diff(np.unique([0, *ends]))
    ends = counts.cumsum()
    return Tally(ordered[ends - 1 - counts // 2], counts, span), (ordered[ends[:-1] - 1] + ordered[ends[:-1]]) / 2


def strangers(concepts: Iterable[Concept], cases: Cases) -> tuple[UnseenPair, ...]:
    """Pairs of answers that no case has, though many would by chance."""
    words = [each for each in concepts if isinstance(each, Word) and len(each.values) <= 30 and not each.ask_if][:200]
    if len(words) < 2:
        return ()
    owners = [(each.name, value) for each in words for value in range(len(each.values))]
    together = np.zeros((len(owners), len(owners)))
    for start in range(0, cases.n, SAMPLE):
        bits = np.hstack([each.bits(cases.columns[each.name][start : start + SAMPLE]) for each in words]).astype(
            np.float32
        )
        together += bits.T @ bits
    expected = np.triu(np.outer(together.diagonal(), together.diagonal()) / cases.n * (together == 0))
    pairs = [(-expected[a, b], a, b) for a, b in np.argwhere(expected >= 15) if owners[a][0] != owners[b][0]]
    return tuple(UnseenPair(*owners[a], *owners[b]) for _, a, b in sorted(pairs)[:100])


class Census:
    """Sorts cases into kinds by expectation maximisation. Where a goal has values, each kind holds just one of them."""

    def __init__(
        self,
        concepts: Mapping[str, Concept],
        cases: Cases,
        limits: Mapping[str, list[float]],
        goal: Concept | None,
        random: np.random.Generator,
    ) -> None:
        counted = {name: tally(each, cases.columns[name], limits.get(name, ())) for name, each in concepts.items()}
        counted = {name: each for name, each in counted.items() if each[0].counts.any()}
        cells = {
            name: np.append(each.cells, concepts[name].marks.unknown).astype(concepts[name].dtype)
            for name, (each, _) in counted.items()
        }
        edges = {name: edges for name, (_, edges) in counted.items() if isinstance(concepts[name], Number)}
        self.blank = LatentClasses(np.ones(1), cells, {}, edges, goal.name if goal else "")
        self.rows = random.permutation(cases.n)[:SAMPLE]
        self.ends = np.cumsum([0, *map(len, cells.values())])
        self.answers = np.zeros((len(self.rows), self.ends[-1]), np.float32)
        for name, start in zip(cells, self.ends):
            self.answers[np.arange(len(self.rows)), start + self.blank.places(name, cases.columns[name][self.rows])] = 1
        classes = cases.columns[goal.name][self.rows] if goal else np.zeros(len(self.rows), int)
        values, member, sizes = np.unique(classes, return_inverse=True, return_counts=True)
        kinds = np.clip(
            np.minimum(sizes // CASES_A_KIND, MOST_KINDS * np.sqrt(sizes) / np.sqrt(sizes).sum()), 1, None
        ).astype(int)
        self.values, self.kind_of = np.repeat(values, kinds), np.repeat(np.arange(len(values)), kinds)
        self.members = np.zeros((len(self.rows), kinds.sum()), np.float32)  # (cases, kinds)
        for value, (first, k) in enumerate(zip(kinds.cumsum() - kinds, kinds)):
            own = np.flatnonzero(member == value)
            self.members[own, first : first + k] = self._sorted(self.answers[own], k)

    def _chances(self, counts: Array, prior: Array, strength: float) -> Array:
        """Counts as chances, drawn towards `prior` as if by so many cases."""
        return (counts + strength * prior) / (counts[..., : self.ends[1]].sum(-1, keepdims=True) + strength)

    def _sorted(self, answers: Array, k: int) -> Array:
        members = softmax(answers @ answers[:k].T)  # the cases are in random order, so the first k are fair seeds
        usual = answers.mean(0) + 1e-4
        for _ in range(8 * (k > 1)):
            chances = self._chances(members.T @ answers, usual, 2)
            members = softmax(answers @ np.log(chances).T + np.log(members.sum(0) + 1))
        return members

    def population(self, without: Array | None = None) -> LatentClasses:
        """`without` are cases that are left out of the counts."""
        members = self.members if without is None else self.members * ~np.isin(self.rows, without)[:, None]
        counts, sizes = members.T @ self.answers, np.diff(self.ends)
        even = np.repeat(1 / (sizes - 1), sizes)
        even[self.ends[1:] - 1] = 0  # no blank is expected where the cases have none
        by_value = np.add.reduceat(counts, np.searchsorted(self.kind_of, np.unique(self.kind_of)))
        chances = self._chances(
            counts, self._chances(by_value, self._chances(counts.sum(0), even, 2), 1)[self.kind_of], 3
        )
        parts = dict(zip(self.blank.cells, np.split(chances.astype(np.float32), self.ends[1:-1], 1)))
        shares = members.sum(0) + 0.1
        return replace(
            self.blank, shares=shares / shares.sum(), chances=parts, values=self.values if self.blank.goal else None
        )
