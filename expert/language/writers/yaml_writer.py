"""A document as YAML."""

from collections.abc import Iterator
from typing import Any

import yaml

from ..source import WIDE_COMMA, Document
from .layout import SETTINGS, WIDTH, tidied, wrapped

_NEVER_WRAP = 1e9  # as PyYAML's width


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        needs_quotes = WIDE_COMMA in data or not data.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", data, '"' if needs_quotes else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def to_yaml(document: Document) -> str:
    lines: list[str] = []
    for key, part in tidied(document).items():
        if lines and key not in SETTINGS:
            lines.append("")
        is_lone_file = key == "cases" and len(part) == 1
        lines += _entry(f"{flow(key)}:", part[0] if is_lone_file else part, indent="")
    return "\n".join(lines) + "\n"


def flow(part: Any) -> str:
    """One part as one line of YAML, fit to stand inside brackets."""
    in_list = yaml.dump(
        [part], Dumper=_Dumper, default_flow_style=True, allow_unicode=True, sort_keys=False, width=_NEVER_WRAP
    )
    return in_list.removeprefix("[").removesuffix("]\n")


def _after_key(part: Any) -> str:
    """One part as the rest of a line. Outside brackets, commas need no quotes."""
    if isinstance(part, str) and part.isprintable():
        return yaml.safe_dump([part], allow_unicode=True, width=_NEVER_WRAP).removeprefix("- ").removesuffix("\n")
    return flow(part)


def _is_list_of_words(part: Any) -> bool:
    return isinstance(part, list) and not any(isinstance(item, dict | list) or " " in str(item) for item in part)


def _entry(head: str, part: Any, indent: str) -> Iterator[str]:
    """On one line where it fits, else as a block. A section is always a block. `head` is a key and colon, or a dash."""
    line = f"{indent}{head} {_after_key(part)}"
    has_items = isinstance(part, dict | list) and len(part) > 0
    is_section = not indent and not _is_list_of_words(part)
    if not has_items or (len(line) <= WIDTH and not is_section):
        yield line
        return
    yield f"{indent}{head}"
    if _is_list_of_words(part):
        yield from wrapped([flow(item) for item in part], first=f"{indent}  [", indent=f"{indent}   ", last="]")
    elif head == "profiles:" and isinstance(part, list):
        yield from (f"{indent}  - {flow(row)}" for row in part)  # a line a row, however long
    elif isinstance(part, list):
        for item in part:
            yield from _entry("-", item, indent + "  ")
    else:
        for key, item in part.items():
            yield from _entry(f"{flow(key)}:", item, indent + "  ")
