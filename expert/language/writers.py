"""A validated document, spelled as YAML or as the DSL."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from .quoting import quote as quote
from .source import WIDE_COMMA, Document
from .syntax import one_line

_WIDTH = 110
_SETTINGS = ("title", "about", "cases", "reading", "goals")
_KEYWORDS = "if|and|or|then|with|by|because|from|to|thresholds|means|also|advice|concept|rule|network|fusion|scenario"
_PLAIN = re.compile(rf"(?!(?i:{_KEYWORDS})$)[^\s,，()\[\]{{}}\"'“”#:;=\\]+")
_PHRASES = {
    "label": "means",
    "question": "ask",
    "at_least": "at least",
    "rising": "rising with",
    "falling": "falling with",
}
_NONE = {"batch": "all", "thresholds": "learned"}


def spelled(part: Any, key: str = "") -> Any:
    """A part as an author would write it: whole numbers with no point, and a word for None."""
    if isinstance(part, dict):
        return {name: spelled(each, name) for name, each in part.items()}
    if isinstance(part, list):
        return [spelled(each, key) for each in part]
    if isinstance(part, float) and part.is_integer() and abs(part) < 1e15:
        return int(part)
    return _NONE[key] if part is None else part


def flow(part: Any) -> str:
    """One part as one line of YAML."""
    return yaml.dump([part], Dumper=_Dumper, default_flow_style=True, allow_unicode=True, sort_keys=False, width=1e9)[
        1:-2
    ]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        needs_quotes = WIDE_COMMA in data or not data.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def yaml_lines(part: Any, indent: str = "") -> Iterator[str]:
    """Each entry on one line where it fits, else as a block."""
    entries = (
        [(f"{flow(key)}:", each) for key, each in part.items()] if isinstance(part, dict) else [("-", e) for e in part]
    )
    for head, each in entries:
        line = f"{indent}{head} {flow(each)}"
        if isinstance(each, str) and each.isprintable():  # outside brackets, commas need no quotes
            line = f"{indent}{head} {yaml.safe_dump([each], allow_unicode=True, width=1e9)[2:-1]}"
        words = isinstance(each, list) and not any(isinstance(item, dict | list) or " " in str(item) for item in each)
        if not isinstance(each, dict | list) or not each or (len(line) <= _WIDTH and (indent or words)):
            yield line
        elif words:
            yield f"{indent}{head}"
            yield from _wrapped([flow(item) for item in each], f"{indent}  [", f"{indent}   ", "]")
        else:
            yield f"{indent}{head}"
            yield from yaml_lines(each, indent + "  ")


def _wrapped(words: list[str], first: str, indent: str, last: str = "") -> Iterator[str]:
    line = first + words[0]
    for word in words[1:]:
        if len(line) + len(word) > _WIDTH:
            yield line + ","
            line = indent + word
        else:
            line += f", {word}"
    yield line + last


def _tidied(document: Document) -> Document:
    """The document in the shortest of the shapes that mean the same."""
    document = spelled({key: part for key, part in document.items() if part or key == "concepts"})
    for keys in document["concepts"].values():
        if isinstance(keys.get("values"), dict) and not any(keys["values"].values()):
            keys["values"] = list(keys["values"])
        keys |= {key: one_line(keys[key]) for key in ("formula", "of", "ask_if") if key in keys}
    for keys in document.get("networks", {}).values():
        if "theory" in keys:
            keys["theory"] = list(map(one_line, keys["theory"]))
    for name, rule in document.get("rules", {}).items():
        keys = rule if isinstance(rule, dict) else {"rule": rule}
        text = one_line(keys["rule"])
        document["rules"][name] = {"rule": text, "because": keys["because"]} if keys.get("because") else text
    return document


def to_yaml(document: Document) -> str:
    lines: list[str] = []
    for key, part in _tidied(document).items():
        lines += [""] * (bool(lines) and key not in _SETTINGS)
        lines += yaml_lines({key: part[0] if key == "cases" and len(part) == 1 else part})
    return "\n".join(lines) + "\n"


def item(part: Any) -> str:
    """One part in the DSL."""
    if isinstance(part, list):
        return f"[{', '.join(map(item, part))}]"
    text = str(part).lower() if isinstance(part, bool) else str(part)
    return text if _PLAIN.fullmatch(text) else quote(text)


def _items(parts: Any) -> str:
    return "\n".join(
        _wrapped([item(part) for part in (parts if isinstance(parts, list | dict) else [parts])], "", "    ")
    )


def _pairs(pairs: Document) -> str:
    return ", ".join(f"{item(name)} = {item(part)}" for name, part in pairs.items())


def _details(values: Any) -> Iterator[str]:
    for name, details in values.items() if isinstance(values, dict) else ():
        keys = details if isinstance(details, dict) else {"label": details} if isinstance(details, str) else {}
        if said := [f"{_PHRASES.get(key, key)} {_items(part)}" for key, part in keys.items() if part and key != "code"]:
            yield f"  value {item(name)} {' '.join(said)}"


def _scale(name: str, grades: Document) -> Iterator[str]:
    yield f"scale {item(name)} is {_pairs({n: g['code'] if isinstance(g, dict) else g for n, g in grades.items()})}"
    yield from _details(grades)


def _concept(name: str, keys: Document) -> Iterator[str]:
    if "bands" in keys:
        kind = f"is a band of {keys['of']}"
    elif "scale" in keys:
        kind = f"is on scale {item(keys['scale'])}"
    elif "values" in keys:
        kind = f"is {'any' if keys.get('several') else 'one'} of {_items(keys['values'])}"
    else:
        kind = f"= {keys['formula']}" if "formula" in keys else f"is a {'whole ' * keys.get('whole', 0)}number"
    yield f"concept {item(name)} {kind}"
    for key, part in keys.items():
        match key:
            case "values":
                yield from _details(part)
            case "bands":
                for band, limit in part.items():
                    reach = f"{'up to' if '=' in limit else 'under'} {item(limit.lstrip('<= '))}" if limit else "beyond"
                    yield f"  band {item(band)} {reach}"
            case "mistakes":
                costs = ((said, true, cost) for said, truths in part.items() for true, cost in truths.items())
                yield from (f"  saying {item(said)} for {item(true)} costs {cost}" for said, true, cost in costs)
            case "range":
                yield f"  from {part[0]} to {part[1]}"
            case "ask_if":
                yield f"  ask if {part}"
            case "otherwise" | "blank":
                yield f"  {key} {item(part)}"
            case "ordered" | "required" if part:
                yield f"  {key}"
            case "whole" if part and "formula" in keys:
                yield "  whole"
            case _ if key not in ("type", "scale", "formula", "of") and not isinstance(part, bool) and part != []:
                yield f"  {_PHRASES.get(key, key)} {_items(part)}"


def _network(name: str, keys: Document) -> Iterator[str]:
    yield f"network {item(name)} concludes {_items(keys['outputs'])} from {_items(keys['inputs'])}"
    for key, part in keys.items():
        match key:
            case "connect":
                yield from (f"  connect {item(upper)} to {_items(lowers)}" for upper, lowers in part.items())
            case "theory":
                yield from (f"  theory {rule}" for rule in part)
            case "weights":
                for layer in part:
                    thresholds = f" thresholds {item(layer['thresholds'])}" if "thresholds" in layer else ""
                    yield f"  layer {item(layer['matrix'])}{thresholds}"
            case "learn":
                settings = _pairs({key: value for key, value in part.items() if key != "method"})
                yield f"  learn by {part['method']}" + (f" with {settings}" if settings else "")
            case "hidden":
                yield f"  hidden {_items(part or 'none')}"
            case "activation" | "thresholds":
                yield f"  {key} {item(part)}"
            case "rising" | "falling" if part:
                yield f"  {_PHRASES[key]} {_items(part)}"


def _fusion(name: str, keys: Document) -> Iterator[str]:
    sources = keys["sources"] if isinstance(keys["sources"], dict) else dict.fromkeys(keys["sources"], "")
    fused = ", ".join(item(network) + (f" with {item(given)}" if given else "") for network, given in sources.items())
    yield f"fusion {item(name)} concludes {item(keys['concludes'])} from {fused} by {keys.get('rule', 'dempster')}"


def _panel(name: str, keys: Document) -> Iterator[str]:
    yield f"panel {item(name)} of {_pairs(keys['experts'])}"
    for score, indicators in keys["weights"].items():
        yield from (f"  weigh {item(each)} in {item(score)} as {_items(row)}" for each, row in indicators.items())


def _rule(name: str, rule: Any) -> Iterator[str]:
    yield f"rule {item(name)}: {rule['rule'] if isinstance(rule, dict) else rule}"
    if isinstance(rule, dict):
        yield f"  because {quote(rule['because'])}"


def _scenario(keys: Document) -> Iterator[str]:
    yield f"scenario {quote(keys['name'])}" if keys.get("name") else "scenario"
    yield from (f"  {part} {_pairs(keys[part])}" for part in ("given", "expect") if keys.get(part))


def to_dsl(document: Document) -> str:
    document = _tidied(document)
    blocks = [
        [f"{key} {(_pairs if key == 'reading' else _items)(document[key])}" for key in _SETTINGS if key in document]
    ]
    writers = {"scales": _scale, "concepts": _concept, "panels": _panel, "networks": _network, "fusions": _fusion}
    for section, writer in {**writers, "rules": _rule}.items():
        blocks.append([line for name, keys in document.get(section, {}).items() for line in writer(name, keys)])
    blocks.append([line for keys in document.get("scenarios", ()) for line in _scenario(keys)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
