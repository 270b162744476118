"""A document's fusions of networks, and its panels, which fuse the weights that experts give."""

from dataclasses import replace

from ..knowledge.concepts import Concept, Number
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.networks import Fusion
from ..knowledge.panels import Panel
from ..knowledge.words import as_number, count, listed, quoted, suggestion
from .source import KEY, Document, Source, Where

_SUM_TOLERANCE = 0.011  # lets weights be rounded to two places, as in three of 0.33


def build_panel(name: str, keys: Document, concepts: dict[str, Concept], names: Model, source: Source) -> Panel:
    """Also gives each of the `concepts` that the panel scores its formula."""
    where, faults_before = ("panels", name, "weights"), len(source.faults)
    weights = {}
    for score, indicators in keys["weights"].items():
        with source.at(*where, score, KEY):
            concept = concepts[names.concept(score).name]
            if not isinstance(concept, Number) or concept.formula:
                raise ExpertError(f"a panel's score is a number with no other formula, and `{score}` is not")
            _check_weights(list(indicators.values()), keys["experts"])
            weights[concept.name] = _by_concept(indicators, names, source, (*where, score))
    panel = Panel(name, keys["experts"], weights if len(source.faults) == faults_before else {})
    for score in panel.weights:
        with source.at(*where, score, KEY):
            formula = panel.formula(score, concepts)
            concepts[score] = replace(concepts[score], formula=formula, formula_text=f"the weights of panel {name}")
    return panel


def _check_weights(rows: list[list[float]], experts: dict[str, float]) -> None:
    """There is a row for each indicator, and a column for each expert."""
    if any(len(row) != len(experts) for row in rows):
        raise ExpertError(f"each indicator needs {count(len(experts), 'weight')}\n  help: from {listed(experts)}")
    for expert, column in zip(experts, zip(*rows)):
        if abs(sum(column) - 1) > _SUM_TOLERANCE:
            raise ExpertError(f"the weights that `{expert}` gives sum to {sum(column):g}\n  help: make them sum to 1")


def _by_concept(indicators: Document, names: Model, source: Source, where: Where) -> dict[str, tuple[float, ...]]:
    weights = {}
    for indicator, row in indicators.items():
        with source.at(*where, indicator, KEY):
            name = names.concept(indicator).name
            if name in weights:
                raise ExpertError(f"`{name}` stands twice")
            weights[name] = tuple(row)
    return weights


def build_fusions(entries: Document, model: Model, source: Source) -> dict[str, Fusion]:
    """By the concept that each concludes."""
    fusions: dict[str, Fusion] = {}
    for name, keys in entries.items():
        with source.at("fusions", name, "concludes"):
            concept = model.concept(keys["concludes"])
            if isinstance(concept, Number) or concept.single or concept.name in fusions:
                raise ExpertError(
                    f"a fusion needs a concept of its own, with an output node a value; `{concept.name}` is not"
                )
            credibilities = _credibilities(name, keys["sources"], concept.name, model, source)
            fusions[concept.name] = Fusion(name, concept.name, credibilities, keys.get("rule", "dempster"))
    return fusions


def _credibilities(
    fusion: str, sources: list[str] | dict[str, str], goal: str, model: Model, source: Source
) -> dict[str, float | None]:
    networks = [network.name for network in model.networks_for.get(goal, [])]
    given = sources if isinstance(sources, dict) else dict.fromkeys(sources, "")
    credibilities = {}
    for place, (network, text) in enumerate(given.items()):
        with source.at("fusions", fusion, "sources", network if isinstance(sources, dict) else place):
            if network not in networks:
                help = suggestion(network, networks) or f"put `{goal}` among its `outputs`"
                raise ExpertError(f"`{network}` is no network that concludes `{goal}`\n  help: {help}")
            credibilities[network] = _credibility(text, model)
    left_out = [network for network in networks if network not in given]
    if left_out and len(credibilities) == len(given):  # a misspelt one is not also reported as left out
        raise ExpertError(f"`{fusion}` leaves out {quoted(left_out)}\n  help: add each network of `{goal}`")
    return credibilities


def _credibility(given: str, model: Model) -> float | None:
    """A number; or None, to be learned; or an indicator's fused weight, as a share of the greatest beside it."""
    if given in ("", "learned"):
        return None
    if (number := as_number(given)) is not None and 0 <= number <= 1:
        return number
    for panel in model.panels:
        for weights in panel.fused.values():
            if given in weights:
                return weights[given] / max(weights.values())
    raise ExpertError(f"`{given}` is no credibility\n  help: give 0 to 1, `learned`, or a concept that a panel weighs")
