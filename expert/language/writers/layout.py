"""What the two spellings share: a document in its plainest shape, and lists that run over several lines."""

from collections.abc import Iterator
from typing import Any

from ..profiles.grid import as_lists
from ..quoting import one_line
from ..source import Document, self_contained

WIDTH = 110  # of a line; a wrapped list may pass it by a comma and a bracket
SETTINGS = ("title", "about", "version", "cases", "reading", "goals")  # the top-level keys that are not sections
_WORDS_FOR_NONE = {"batch": "all", "thresholds": "learned"}
_LONGEST_WHOLE = 1e15  # past this, a float's last digits are not the author's


def spelled(part: Any, key: str = "") -> Any:
    """A part as an author would write it: whole numbers with no point, and a word for None."""
    if isinstance(part, dict):
        return {name: spelled(each, name) for name, each in part.items()}
    if isinstance(part, list):
        return [spelled(each, key) for each in part]
    if isinstance(part, float) and part.is_integer() and abs(part) < _LONGEST_WHOLE:
        return int(part)
    return _WORDS_FOR_NONE[key] if part is None else part


def wrapped(words: list[str], first: str, indent: str, last: str = "") -> Iterator[str]:
    """Words with commas between. `first` opens the first line, `indent` each other, and `last` ends the list."""
    line = first + words[0]
    for word in words[1:]:
        if len(line) + len(word) > WIDTH:
            yield line + ","
            line = indent + word
        else:
            line += f", {word}"
    yield line + last


def tidied(document: Document) -> Document:
    """The document in the shortest of the shapes that mean the same."""
    document = spelled({key: part for key, part in self_contained(document).items() if part or key == "concepts"})
    for keys in document["concepts"].values():
        if isinstance(keys.get("values"), dict) and not any(keys["values"].values()):
            keys["values"] = list(keys["values"])
        keys |= {key: one_line(keys[key]) for key in ("formula", "of", "ask_if") if key in keys}
    for keys in document.get("networks", {}).values():
        if "theory" in keys:
            keys["theory"] = list(map(one_line, keys["theory"]))
        if isinstance(keys.get("profiles"), list):
            keys["profiles"] = as_lists(keys["profiles"])
    for name, rule in document.get("rules", {}).items():
        keys = rule if isinstance(rule, dict) else {"rule": rule}
        text = one_line(keys["rule"])
        document["rules"][name] = {"rule": text, "because": keys["because"]} if keys.get("because") else text
    return document
