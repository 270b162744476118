"""Which concepts bear on a goal."""

from collections.abc import Iterable

from ..knowledge.expressions import chances_in
from ..knowledge.model import Model, Step


def relevant_concepts(model: Model, goals: Iterable[str]) -> set[str]:
    """The goals, and every concept whose value or whose `chance` they rest on, however indirectly."""
    by_value = {step.name for step in model.upstream(map(Step, goals)) if not step.is_network}
    # `chance` reads a network and not the concept's own step, so such a concept is not upstream.
    by_chance: set[str] = set()
    for name in by_value:
        concept = model.concepts[name]
        by_chance.update(chances_in(concept.ask_if, concept.formula))
        for rule in model.rules_for.get(name, []):
            by_chance.update(rule.chances)
    return by_value | by_chance
