"""A document as the DSL."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ..quoting import quote
from ..source import Document
from .layout import SETTINGS, tidied, wrapped

_KEYWORDS = "if|and|or|then|with|by|because|from|to|thresholds|means|also|advice|concept|rule|network|fusion|scenario"
_PLAIN = re.compile(rf"(?!(?i:{_KEYWORDS})$)[^\s,，()\[\]{{}}\"'“”#:;=\\]+")
_PHRASES = {
    "label": "means",
    "question": "ask",
    "at_least": "at least",
    "rising": "rising with",
    "falling": "falling with",
}
ANSWER_KEYS = ("otherwise", "blank")  # each holds one answer, so a list of values stands in brackets
_IN_FIRST_LINE = ("type", "scale", "formula", "of", "several")  # the keys that say what a concept holds


def item(part: Any) -> str:
    """One part in the DSL."""
    if isinstance(part, list):
        return f"[{', '.join(map(item, part))}]"
    text = str(part).lower() if isinstance(part, bool) else str(part)
    return text if _PLAIN.fullmatch(text) else quote(text)


def _items(parts: Any) -> str:
    """One part, or a list or a mapping's keys with commas between."""
    if not isinstance(parts, list | dict):
        return item(parts)
    return "\n".join(wrapped([item(part) for part in parts], first="", indent="    "))


def _pairs(pairs: Document) -> str:
    return ", ".join(f"{item(name)} = {item(part)}" for name, part in pairs.items())


def phrase(key: str) -> str:
    """The words that stand for a key."""
    return _PHRASES.get(key, key)


def setting(key: str, part: Any) -> str:
    """The statement for one top-level key that is not a section."""
    return f"{key} {_pairs(part) if isinstance(part, dict) else _items(part)}"


def _details(values: list[str] | Document) -> Iterator[str]:
    """A line for each value that has more to it than a name and a code."""
    if isinstance(values, list):
        return
    for name, details in values.items():
        keys = {"label": details} if isinstance(details, str) else details
        if not isinstance(keys, dict):
            continue
        said = [f"{phrase(key)} {_items(part)}" for key, part in keys.items() if part and key != "code"]
        if said:
            yield f"  value {item(name)} {' '.join(said)}"


def _scale(name: str, grades: Document) -> Iterator[str]:
    codes = {grade: keys["code"] if isinstance(keys, dict) else keys for grade, keys in grades.items()}
    yield f"scale {item(name)} is {_pairs(codes)}"
    yield from _details(grades)


def _concept(name: str, keys: Document) -> Iterator[str]:
    yield f"concept {item(name)} {_what_it_holds(keys)}"
    for key, part in keys.items():
        is_said_above = key in _IN_FIRST_LINE or (key == "whole" and "formula" not in keys)
        if not is_said_above:
            yield from _trait(key, part)


def _what_it_holds(keys: Document) -> str:
    if "bands" in keys:
        return f"is a band of {keys['of']}"
    if "scale" in keys:
        return f"is on scale {item(keys['scale'])}"
    if "values" in keys:
        how_many = "any" if keys.get("several") else "one"
        return f"is {how_many} of {_items(keys['values'])}"
    if "formula" in keys:
        return f"= {keys['formula']}"
    return "is a whole number" if keys.get("whole") else "is a number"


def _trait(key: str, part: Any) -> Iterator[str]:
    """The lines for one key of a concept."""
    match key:
        case "values":
            yield from _details(part)
        case "bands":
            yield from (f"  band {item(band)} {_reach(limit)}" for band, limit in part.items())
        case "mistakes":
            costs = ((said, true, cost) for said, truths in part.items() for true, cost in truths.items())
            yield from (f"  saying {item(said)} for {item(true)} costs {cost}" for said, true, cost in costs)
        case "range":
            yield f"  from {part[0]} to {part[1]}"
        case "ask_if":
            yield f"  ask if {part}"
        case "watch" if not part:
            yield "  unwatched"
        case _ if key in ANSWER_KEYS:
            yield f"  {key} {item(part)}"
        case _ if part is True:
            yield f"  {key}"
        case _ if part is not False and part != []:
            yield f"  {phrase(key)} {_items(part)}"


def _reach(limit: str) -> str:
    """How far a band goes."""
    if not limit:
        return "beyond"
    number = item(limit.lstrip("<= "))
    return f"up to {number}" if "=" in limit else f"under {number}"


def _procedure(name: str, keys: Document) -> Iterator[str]:
    yield f"procedure {item(name)} costs {item(keys['cost'])} and gives {_items(keys['gives'])}"


def _with(words: str, more: str) -> str:
    return f"{words} with {more}" if more else words


def _network(name: str, keys: Document) -> Iterator[str]:
    yield f"network {item(name)} concludes {_items(keys['outputs'])} from {_items(keys['inputs'])}"
    for key, part in keys.items():
        match key:
            case "connect":
                yield from (f"  connect {item(upper)} to {_items(lowers)}" for upper, lowers in part.items())
            case "theory":
                yield from (f"  theory {rule}" for rule in part)
            case "profiles":
                yield from _profiles(part)
            case "weights":
                yield from map(_layer, part)
            case "learn":
                settings = {key: value for key, value in part.items() if key != "method"}
                yield "  " + _with(f"learn by {part['method']}", _pairs(settings))
            case "hidden":
                yield f"  hidden {_items(part or 'none')}"
            case "activation" | "thresholds" | "worth":
                yield f"  {key} {item(part)}"
            case "rising" | "falling" if part:
                yield f"  {phrase(key)} {_items(part)}"


def _layer(keys: Document) -> str:
    thresholds = f" thresholds {item(keys['thresholds'])}" if "thresholds" in keys else ""
    return f"  layer {item(keys['matrix'])}{thresholds}"


def _profiles(part: str | list[list[str]]) -> list[str]:
    return [f"  profiles {item(part)}"] if isinstance(part, str) else [f"  profile {_items(row)}" for row in part]


def _fusion(name: str, keys: Document) -> Iterator[str]:
    sources = keys["sources"] if isinstance(keys["sources"], dict) else dict.fromkeys(keys["sources"], "")
    fused = ", ".join(_with(item(network), given and item(given)) for network, given in sources.items())
    yield f"fusion {item(name)} concludes {item(keys['concludes'])} from {fused} by {keys.get('rule', 'dempster')}"


def _panel(name: str, keys: Document) -> Iterator[str]:
    yield f"panel {item(name)} of {_pairs(keys['experts'])}"
    for score, indicators in keys["weights"].items():
        yield from (f"  weigh {item(each)} in {item(score)} as {_items(row)}" for each, row in indicators.items())


def _rule(name: str, rule: Any) -> Iterator[str]:
    keys = rule if isinstance(rule, dict) else {"rule": rule}
    yield f"rule {item(name)}: {keys['rule']}"
    if "because" in keys:
        yield f"  because {quote(keys['because'])}"


def _scenario(keys: Document) -> Iterator[str]:
    yield f"scenario {quote(keys['name'])}" if keys.get("name") else "scenario"
    yield from (f"  {part} {_pairs(keys[part])}" for part in ("given", "expect") if keys.get(part))


_SECTIONS: dict[str, Callable[[str, Any], Iterator[str]]] = {
    "scales": _scale,
    "concepts": _concept,
    "procedures": _procedure,
    "panels": _panel,
    "networks": _network,
    "fusions": _fusion,
    "rules": _rule,
}


def to_dsl(document: Document) -> str:
    document = tidied(document)
    blocks = [[setting(key, document[key]) for key in SETTINGS if key in document]]
    for section, writer in _SECTIONS.items():
        blocks.append([line for name, keys in document.get(section, {}).items() for line in writer(name, keys)])
    blocks.append([line for keys in document.get("scenarios", ()) for line in _scenario(keys)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
