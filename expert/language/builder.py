"""A validated document to a model. Every fault that can be found is reported at once."""

from dataclasses import replace
from graphlib import CycleError
from typing import TYPE_CHECKING

from ..knowledge.concepts import Answer, Concept, Number
from ..knowledge.errors import ExpertError
from ..knowledge.expressions import chances_in
from ..knowledge.model import Model, Scenario
from ..knowledge.networks import Fusion
from ..knowledge.panels import Panel
from ..knowledge.rules import Rule
from ..knowledge.words import as_number, count, listed, quoted, suggestion
from .concept_builder import build_concept, is_null
from .network_builder import build_network
from .source import KEY, Document, Source, Where

if TYPE_CHECKING:
    from .resolver import Resolver


def read(source: Source) -> tuple[Document, Model]:
    from .schema import validate

    if source.spelling == "kb":
        from .dsl_reader import read_dsl as reader
    else:
        from .yaml_reader import read_yaml as reader
    document = validate(reader(source), source)
    _quote_lone_names(document["concepts"])
    return document, build(document, source)


def _quote_lone_names(concepts: Document) -> None:
    """YAML takes the quotes of `of: "body mass"` for its own, so they are put back."""
    for keys in concepts.values():
        for key in ("formula", "of"):
            if keys.get(key) in concepts:
                from .syntax import as_name

                keys[key] = as_name(keys[key])


def build(document: Document, source: Source) -> Model:
    concepts = {}
    for name, keys in document["concepts"].items():
        with source.at("concepts", name, KEY):
            concepts[name] = build_concept(name, keys, document.get("scales", {}), source)
    if len(concepts) < len(document["concepts"]) or any(
        not isinstance(c, Number) and not c.values for c in concepts.values()
    ):
        source.stop_on_faults()  # whatever uses a broken concept would be blamed for it
    names = Model(concepts)
    before = len(source.faults)
    concepts = {
        name: _with_expressions(each, document["concepts"][name], names, source) for name, each in concepts.items()
    }
    panels = tuple(_panel(name, keys, concepts, names, source) for name, keys in document.get("panels", {}).items())
    model = Model(
        concepts,
        {name: build_network(name, keys, names, source) for name, keys in document.get("networks", {}).items()},
        _rules(document.get("rules", {}), names, source),
        panels=panels,
        title=document.get("title", ""),
        about=document.get("about", ""),
        cases=tuple(document.get("cases", ())),
    )
    whole = len(source.faults) == before
    model = replace(model, fusions=_fusions(document.get("fusions", {}), model, source))
    _check_cycles(model, source)
    if whole:
        _check_steps(model, source)
        goals = []
        for place, name in enumerate(document.get("goals", ())):
            with source.at("goals", place):
                goals.append(model.goal(name))
        scenarios = (_scenario(at, keys, model, source) for at, keys in enumerate(document.get("scenarios", ())))
        model = replace(model, listed_goals=tuple(dict.fromkeys(goals)), scenarios=tuple(scenarios))
    source.stop_on_faults(model)
    return model


def _resolver(text: str, model: Model) -> "Resolver":
    from .resolver import Resolver  # Lark is slow to start, and many knowledge bases hold no expression

    return Resolver(text, model)


def _with_expressions(concept: Concept, keys: Document, names: Model, source: Source) -> Concept:
    for key in ("formula", "of", "ask_if"):
        with source.at("concepts", concept.name, key, text=keys.get(key, "")):
            if key == "ask_if" and key in keys:
                concept = replace(concept, ask_if=_resolver(keys[key], names).as_condition())
            elif key in keys:
                resolver = _resolver(keys[key], names)
                concept = replace(concept, formula=resolver.as_formula(), formula_text=resolver.line)
    return concept


def _rules(entries: Document, names: Model, source: Source) -> tuple[Rule, ...]:
    rules = []
    for name, entry in entries.items():
        keys, inner = (entry, ("rule",)) if isinstance(entry, dict) else ({"rule": entry}, ())
        with source.at("rules", name, *inner, text=keys["rule"]):
            rules.append(_resolver(keys["rule"], names).as_rule(name, keys.get("because", "")))
    return tuple(rules)


def _panel(name: str, keys: Document, concepts: dict[str, Concept], names: Model, source: Source) -> Panel:
    """Also gives each concept that the panel scores its formula."""
    where, before = ("panels", name, "weights"), len(source.faults)
    experts = keys["experts"]
    weights: dict[str, dict[str, tuple[float, ...]]] = {}
    for score, indicators in keys["weights"].items():
        with source.at(*where, score, KEY):
            if (concept := concepts[names.concept(score).name]).kind != "number" or concept.formula:
                raise ExpertError(f"a panel's score is a number with no other formula, and `{score}` is not")
            if any(len(row) != len(experts) for row in indicators.values()):
                raise ExpertError(
                    f"each indicator needs {count(len(experts), 'weight')}\n  help: from {listed(experts)}"
                )
            for expert, total in zip(experts, map(sum, zip(*indicators.values()))):
                if abs(total - 1) > 0.011:
                    raise ExpertError(f"the weights that `{expert}` gives sum to {total:g}\n  help: make them sum to 1")
            weights[concept.name] = {}
            for indicator, row in indicators.items():
                with source.at(*where, score, indicator, KEY):
                    if (found := names.concept(indicator).name) in weights[concept.name]:
                        raise ExpertError(f"`{found}` stands twice")
                    weights[concept.name][found] = tuple(row)
    panel = Panel(name, experts, weights if len(source.faults) == before else {})
    for score in panel.weights:
        with source.at(*where, score, KEY):
            concepts[score] = replace(
                concepts[score], formula=panel.formula(score, concepts), formula_text=f"the weights of panel {name}"
            )
    return panel


def _fusions(entries: Document, model: Model, source: Source) -> dict[str, Fusion]:
    fusions: dict[str, Fusion] = {}
    for name, keys in entries.items():
        sources = keys["sources"] if isinstance(keys["sources"], dict) else dict.fromkeys(keys["sources"], "")
        with source.at("fusions", name, "concludes"):
            concept = model.concept(keys["concludes"])
            if isinstance(concept, Number) or concept.single or concept.name in fusions:
                raise ExpertError(
                    f"a fusion needs a concept of its own, with an output node a value; `{concept.name}` is not"
                )
            networks = [network.name for network in model.networks_for.get(concept.name, [])]
            credibility = {}
            for place, (network, given) in enumerate(sources.items()):
                with source.at("fusions", name, "sources", network if isinstance(keys["sources"], dict) else place):
                    if network not in networks:
                        help = suggestion(network, networks) or f"put `{concept.name}` among its `outputs`"
                        raise ExpertError(f"`{network}` is no network that concludes `{concept.name}`\n  help: {help}")
                    credibility[network] = _credibility(given, model)
            if len(credibility) == len(sources) and (left := [each for each in networks if each not in sources]):
                raise ExpertError(f"`{name}` leaves out {quoted(left)}\n  help: add each network of `{concept.name}`")
            fusions[concept.name] = Fusion(name, concept.name, credibility, keys.get("rule", "dempster"))
    return fusions


def _credibility(given: str, model: Model) -> float | None:
    """A number; or None, to be learned; or an indicator's fused weight, as a share of the greatest beside it."""
    if given in ("", "learned"):
        return None
    if (number := as_number(given)) is not None and 0 <= number <= 1:
        return number
    for weights in (weights for panel in model.panels for weights in panel.fused.values() if given in weights):
        return weights[given] / max(weights.values())
    raise ExpertError(f"`{given}` is no credibility\n  help: give 0 to 1, `learned`, or a concept that a panel weighs")


def _check_cycles(model: Model, source: Source) -> None:
    try:
        model.order  # noqa: B018
    except CycleError as error:
        steps = error.args[1]
        names = [step.name for step in steps if not step.is_network]
        rules = [rule for name in names for rule in model.rules_for.get(name, []) if set(rule.reads) & set(names)]
        where: Where = ("rules", rules[0].name, KEY) if rules else ("concepts", names[0], KEY)
        path = " → ".join(f"network {step.name}" if step.is_network else step.name for step in steps)
        help = "nothing may rest on itself; to test a network's own leaning, use `chance(…)`"
        source.fault(where, f"these form a cycle: {path}", help)


def _check_steps(model: Model, source: Source) -> None:
    if not model.concluded:
        source.fault(("concepts", KEY), "nothing is concluded", "add a network, a rule or a formula")
    for name, concept in model.concepts.items():
        where, networks = ("concepts", name), model.networks_for.get(name, [])
        if len(networks) > 1 and name not in model.fusions and not source.faults:
            problem = f"networks {quoted(network.name for network in networks)} all conclude `{name}`"
            source.fault(("networks", networks[1].name, "outputs"), problem, "join them with a fusion")
        if concept.formula and (networks or name in model.rules_for):
            source.fault((*where, KEY), f"`{name}` has a formula, so no rule or network may conclude it")
        if concept.otherwise is not None and (networks or name not in model.rules_for):
            source.fault((*where, "otherwise", KEY), "`otherwise` is for a concept that rules alone conclude")
    readers = [(("rules", rule.name), rule.chances) for rule in model.rules]
    readers += [(("concepts", name), chances_in(each.ask_if, each.formula)) for name, each in model.concepts.items()]
    for where, chances in readers:
        for name in chances:
            if not (networks := model.networks_for.get(name, [])) or not all(each.own_recipe for each in networks):
                help = f"let a network with no `learn` or `weights` conclude `{name}`"
                source.fault(where, f"`chance` reads a calibrated network, and `{name}` has none", help)


def _scenario(place: int, keys: Document, model: Model, source: Source) -> Scenario:
    parts: dict[str, dict[str, Answer]] = {"given": {}, "expect": {}}
    for part, answers in parts.items():
        for name, answer in keys.get(part, {}).items():
            with source.at("scenarios", place, part, name, KEY):
                concept = model.concepts[model.goal(name)] if part == "expect" else model.question(name)
                with source.at("scenarios", place, part, name):
                    answers[concept.name] = None if is_null(answer, concept) else concept.answer(concept.read(answer))
    return Scenario(keys.get("name") or f"scenario {place + 1}", parts["given"], parts["expect"])
