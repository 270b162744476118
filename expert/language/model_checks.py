"""Faults that show only once a model's steps are put together."""

from graphlib import CycleError

from ..knowledge.concepts import Concept
from ..knowledge.expressions import chances_in
from ..knowledge.model import Model, Step
from ..knowledge.words import quoted
from .source import KEY, Source, Where


def check_cycles(model: Model, source: Source) -> None:
    try:
        model.order  # noqa: B018
    except CycleError as error:
        steps: list[Step] = error.args[1]
        path = " → ".join(f"network {step.name}" if step.is_network else step.name for step in steps)
        help = "nothing may rest on itself; to test a network's own view, use `chance(…)`"
        source.fault(_blamed_for_cycle(steps, model), f"these form a cycle: {path}", help)


def _blamed_for_cycle(steps: list[Step], model: Model) -> Where:
    """The first rule that is part of it, or else its first concept."""
    names = [step.name for step in steps if not step.is_network]
    in_cycle = set(names)
    for name in names:
        for rule in model.rules_for.get(name, []):
            if not in_cycle.isdisjoint(rule.reads):
                return "rules", rule.name, KEY
    return "concepts", names[0], KEY


def check_steps(model: Model, source: Source) -> None:
    if not model.concluded:
        source.fault(("concepts", KEY), "nothing is concluded", "add a network, a rule or a formula")
    for concept in model.concepts.values():
        _check_what_concludes(concept, model, source)
    for rule in model.rules:
        for name in rule.chances:
            _check_chance(name, model, source, ("rules", rule.name))
    for concept in model.concepts.values():
        for name in chances_in(concept.ask_if, concept.formula):
            _check_chance(name, model, source, ("concepts", concept.name))


def _check_what_concludes(concept: Concept, model: Model, source: Source) -> None:
    name = concept.name
    networks, has_rules = model.networks_for.get(name, []), name in model.rules_for
    if len(networks) > 1 and name not in model.fusions and not source.faults:  # a fault may have cost it its fusion
        problem = f"networks {quoted(network.name for network in networks)} all conclude `{name}`"
        source.fault(("networks", networks[1].name, "outputs"), problem, "join them with a fusion")
    if concept.formula and (networks or has_rules):
        source.fault(("concepts", name, KEY), f"`{name}` has a formula, so no rule or network may conclude it")
    if concept.otherwise is not None and (networks or not has_rules):
        source.fault(("concepts", name, "otherwise", KEY), "`otherwise` is for a concept that rules alone conclude")
    if concept.watch is not None and name in model.asked:
        problem = f"`watch` is for a goal, and `{name}` is asked"
        source.fault(("concepts", name, "watch", KEY), problem, "move it to the concept that is concluded")


def _check_chance(name: str, model: Model, source: Source, where: Where) -> None:
    networks = model.networks_for.get(name, [])
    if not networks or not all(network.own_recipe for network in networks):
        help = f"let a network with no `learn` or `weights` conclude `{name}`"
        source.fault(where, f"`chance` reads a calibrated network, and `{name}` has none", help)
