"""Whether a trained network still follows each rule of the theory that it started from, and whether the cases do."""

from collections.abc import Mapping

import numpy as np

from ...inference.networks.network import CompiledNetwork
from ...inference.plan import Key
from ...knowledge.concepts import Array, Columns, Concept
from ...knowledge.networks import Network
from ...knowledge.words import count
from .ablation import CrispTheory, Influence
from .made_up import CaseMaker

# The share of a rule's cases in which the network must follow it.
KEPT_FROM = 0.85  # short of 1, to allow for noise in the cases
WEAKENED_FROM = 0.35  # below this, the network goes against the rule about twice as often as with it
SEED = 1  # not the one for restoring rules, so that a network is not judged on the made-up cases that it was fitted to


def review_rules(
    network: Network, concepts: Mapping[str, Concept], trained: CompiledNetwork, facts: Columns, outcomes: Columns
) -> tuple[str, ...]:
    """For each rule: kept, weakened or overturned, and on what evidence.

    A rule is judged on the cases that it decides. Failing those, it is judged on made-up ones.
    """
    theory = CrispTheory(network, concepts, trained.weights)
    values, is_recorded = theory.recorded(outcomes)
    verdicts = _verdicts(trained, facts)
    made_up, made_for = CaseMaker(network, concepts, facts, np.random.default_rng(SEED)).cases()
    made_up_verdicts = _verdicts(trained, made_up)
    reviews = []
    for place, (real, imagined) in enumerate(zip(theory.influences(facts), theory.influences(made_up))):
        if (tested := real.only(is_recorded)).cases.any():
            reviews.append(_review_tested(tested, verdicts, values))
        else:
            reviews.append(_review_untested(imagined.only(made_for[:, None] == place), made_up_verdicts))
    return tuple(reviews)


def _verdicts(trained: CompiledNetwork, facts: Columns) -> Array:
    """(cases, output nodes): the values that the trained network gives, whether or not a `required` answer is known."""
    n = len(next(iter(facts.values())))
    given: dict[Key, Array] = {each.name: np.zeros(n, each.dtype) for each in trained.required}
    given.update(facts.items())
    return np.hstack([each.concept.bits(each.cells()) for each in trained.run(given, n).values()])


def _review_tested(influence: Influence, verdicts: Array, values: Array) -> str:
    total, against = int(influence.cases.sum()), int(influence.broken_by(values).sum())
    followed = total - int(influence.broken_by(verdicts).sum())
    evidence = f"the network follows it in {followed} of {count(total, 'case')}"
    disagreement = f"{against} ({against / total:.0%})" if against else "none"
    return f"{_fate(followed / total)}: {evidence}; {disagreement} had another outcome"


def _review_untested(influence: Influence, verdicts: Array) -> str:
    followed = 1 - influence.broken_by(verdicts).sum() / max(influence.cases.sum(), 1)
    if followed >= KEPT_FROM:
        return "kept: no case tests it"
    return f"{_fate(followed)}: no case tests it, but the network follows it in only {followed:.0%} of made-up cases"


def _fate(followed: float) -> str:
    if followed >= KEPT_FROM:
        return "kept"
    return "weakened" if followed >= WEAKENED_FROM else "overturned"
