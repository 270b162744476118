"""What the author's profiles say of a verdict: the cells that set it apart from its rivals."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...knowledge.concepts import Array
from ...knowledge.frequencies import frequency
from ...knowledge.model import Step
from ...knowledge.profiles import NO_LEVEL, Column, Profiles, Sign
from ...knowledge.weights import LEAST_CASES_TO_CALIBRATE
from ..engine import Engine
from ..remarks import ProfileContrast
from ..results import Results

MOST_FOR, MOST_AGAINST = 3, 2  # contrasts; the answers themselves are listed besides
CLEAR_RATIO = 1.4  # between two chances; the least step between two of the words, from `often` to `usually`


def chances_are_the_authors(engine: Engine, goal: str) -> bool:
    """Whether the goal rests on profiles that too few cases have tested."""
    model, reports = engine.model, engine.training.reports
    untested = [
        Step(name, is_network=True)
        for name, network in model.networks.items()
        if network.profiles and (name not in reports or reports[name].cases < LEAST_CASES_TO_CALIBRATE)
    ]
    return bool(untested) and not model.upstream([Step(goal)]).isdisjoint(untested)


def contrasts(
    results: Results, goal: str, supporting: Iterable[str], opposing: Iterable[str]
) -> tuple[ProfileContrast, ...]:
    """For one case, from the answers that speak for its verdict and against it. Those for it come first."""
    model, found = results.model, results.of(goal)
    tables = [network.profiles for network in model.networks_for.get(goal, []) if network.profiles]
    if not tables or found.origin[0] is None or found.origin[0].kind != "scores":
        return ()
    for_it = dict.fromkeys([*supporting, *model.concluded])  # a network may read a formula, which is no answer
    in_favour = [each for name in for_it for table in tables for each in _on(name, table, results, favours=True)]
    against = [each for name in opposing for table in tables for each in _on(name, table, results, favours=False)]
    in_favour.sort(key=lambda each: not each.present)  # what a case shows is plainer than what it lacks
    return (*in_favour[:MOST_FOR], *against[:MOST_AGAINST])


def _on(name: str, profiles: Profiles, results: Results, favours: bool) -> Iterator[ProfileContrast]:
    """Each sign of one concept is set beside the likeliest rival that clearly differs in it."""
    found = results.of(profiles.goal)
    verdict = int(found.cells[0])
    standing = np.array(profiles.shares) if found.probabilities is None else np.nan_to_num(found.probabilities[0])
    for sign in (each for each in profiles.signs if each.concept == name):
        level = int(sign.levels(results.model.concepts[name], results.memory.cells[name])[0])
        if level == NO_LEVEL or not sign.columns:
            continue
        chances = np.array(sign.chances)
        ratios = chances[verdict, level] / chances[:, level]
        differs = (ratios if favours else 1 / ratios) >= CLEAR_RATIO
        if not differs.any():
            continue
        rival = int(np.where(differs, standing, -1).argmax())
        gaps = chances[verdict] - chances[rival]
        if column := _telling_column(sign, level, gaps if favours else -gaps, verdict, rival):
            yield ProfileContrast(sign, column, found.concept.names[rival], level in column.levels, favours)


def _telling_column(sign: Sign, level: int, gaps: Array, verdict: int, rival: int) -> Column | None:
    """One that the case shows, if there is one. `gaps` is, by level, how far the favoured value is ahead."""

    def lead(column: Column) -> float:
        gap = float(gaps[list(column.levels)].sum())
        return gap if level in column.levels else -gap

    telling = [
        each
        for each in sign.columns
        if lead(each) > 0 and frequency(each.cells[verdict]) != frequency(each.cells[rival])
    ]
    return max(telling, key=lambda each: (level in each.levels, lead(each)), default=None)
