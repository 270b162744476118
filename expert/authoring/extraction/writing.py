"""Extracted rules, written as the source of a knowledge base."""

import re
from collections.abc import Iterable, Sequence

from ...knowledge.concepts import Concept, Number, Word
from ...knowledge.procedures import Procedure
from ...knowledge.words import numeral
from ...language.source import Document
from ...language.writers import quote
from .selectors import Selector
from .sequential_covering import NO_CLASS, CoveringRule

# What a concept keeps from its source: how it is asked and read, but not how it was concluded.
KEPT_KEYS = (
    "type",
    "values",
    "scale",
    "several",
    "whole",
    "label",
    "also",
    "question",
    "help",
    "ordered",
    "range",
    "unit",
    "cost",
)
_NEEDS_NO_QUOTES = re.compile(r"(?!(?i:if|then|and|or|not|is|in|has|lacks|at|with)$)[^\W\d]\w*")


def conditions(rule: CoveringRule) -> list[str]:
    """The parts that `and` joins. The selectors of one word concept make one part."""
    by_concept: dict[str, list[Selector]] = {}
    for selector in rule.selectors:
        by_concept.setdefault(selector.concept.name, []).append(selector)
    parts = []
    for own in by_concept.values():
        if own[0].verb in ("is", "is not"):
            parts.append(_membership(own[0].concept, own))
        else:
            parts += map(_condition, own)
    return parts


def rule_document(
    source: Document,
    procedures: Iterable[Procedure],
    inputs: Sequence[str],
    goal: Concept,
    rules: Sequence[CoveringRule],
    default: int,
) -> Document:
    """The rules, with the goal and those of the inputs that they test, all as the source describes them."""
    tested = {selector.concept.name for rule in rules for selector in rule.selectors}
    names = [name for name in inputs if name in tested]
    concepts = {name: _as_asked(source["concepts"][name]) for name in (*names, goal.name)}
    if default != NO_CLASS:
        concepts[goal.name]["otherwise"] = goal.names[default]
    used_scales = {keys.get("scale") for keys in concepts.values()}
    return {
        "title": f"{source.get('title', goal.wording)}, as rules",
        "about": "",
        "scales": {name: grades for name, grades in source.get("scales", {}).items() if name in used_scales},
        "concepts": concepts,
        "procedures": _procedures(procedures, names),
        "rules": {f"rule_{number}": _text(rule, goal) for number, rule in enumerate(rules, 1)},
    }


def _procedures(procedures: Iterable[Procedure], asked: Sequence[str]) -> Document:
    """Those that give any of these answers."""
    kept = {}
    for procedure in procedures:
        if gives := [name for name in procedure.gives if name in asked]:
            kept[procedure.name] = {"cost": procedure.cost, "gives": gives}
    return kept


def _as_asked(keys: Document) -> Document:
    kept = {key: part for key, part in keys.items() if key in KEPT_KEYS}
    if "bands" in keys:
        return kept | {"values": list(keys["bands"]), "ordered": True}
    if "formula" in keys:
        return kept | {"type": "number"}
    return kept


def _text(rule: CoveringRule, goal: Concept) -> str:
    verb = "is" if isinstance(goal, Word) else "has"
    return f"if {' and '.join(conditions(rule))} then {_word(goal.name)} {verb} {_word(goal.names[rule.value])}"


def _membership(concept: Concept, selectors: Sequence[Selector]) -> str:
    """The shortest way to say which values pass all of these `is` and `is not` tests."""
    passing = []
    failing = []
    for value, word in enumerate(concept.names):
        if all((each.operand == value) == (each.verb == "is") for each in selectors):
            passing.append(_word(word))
        else:
            failing.append(_word(word))
    name = _word(concept.name)
    if len(passing) == 1:
        return f"{name} is {passing[0]}"
    if len(failing) == 1:
        return f"{name} is not {failing[0]}"
    return f"{name} in ({', '.join(passing)})"


def _condition(selector: Selector) -> str:
    concept = selector.concept
    start = f"{_word(concept.name)} {selector.verb}"
    if selector.operand is None:
        return start
    if isinstance(concept, Number):
        return f"{start} {numeral(selector.operand)}"
    return f"{start} {_word(concept.names[int(selector.operand)])}"


def _word(text: str) -> str:
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else quote(text)
