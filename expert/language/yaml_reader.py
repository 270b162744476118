"""YAML to a document in which every scalar is text, so that `no` and `007` stay as they were written."""

import re
from typing import Any

import yaml

from ..knowledge import limits
from ..knowledge.errors import ExpertError
from .source import KEY, Source, Span, Where

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CUT = re.compile(r" #[^\s#]")
_PROSE = ("title", "about", "question", "help", "label", "advice", "because")
_HELP = {
    "mapping values are not allowed": "put text that holds `: ` in quotes, and indent a mapping's keys alike",
    "',' or '}'": "close the `{`, and inside `{…}` put text that holds `,`, `?` or `:` in quotes",
    "',' or ']'": "close the `[`, and inside `[…]` put text that holds `,`, `?` or `:` in quotes",
    "cannot start any token": "indent with spaces, not tabs, and put text that starts with a sign in quotes",
    "nesting depth": f"nothing may be nested more than {limits.NESTING} deep",
    "tab character": "indent with spaces, not tabs",
    "": "check the indentation, and put text that holds signs in quotes",
}


def read_yaml(source: Source) -> Any:
    reader = _Reader(source)
    try:
        document = reader.document()
    except yaml.MarkedYAMLError as error:
        help = next(help for slip, help in _HELP.items() if slip in str(error.problem))
        start = reader.offset(error.problem_mark)
        source.fault_at((start, start + 1), f"this is not valid YAML: {error.problem}\n  help: {help}")
    except (yaml.YAMLError, UnicodeError):
        start = next((at for at, c in enumerate(source.text) if not (c.isprintable() or c in "\t\n")), 0)
        source.fault_at((start, start + 1), "a control character stands here\n  help: delete it")
    source.stop_on_faults()
    return document


class _Reader:
    """Reads the parser's events, since its own composer has no bound on nesting or on aliases."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = [0, *(match.end() for match in re.finditer("[\n\x85\u2028\u2029]", source.text))]
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.items = self.end = 0

    def offset(self, mark: Any) -> int:
        return self.lines[mark.line] + mark.column if mark.line < len(self.lines) else len(self.source.text)

    def span(self, event: Any) -> Span:
        return self.offset(event.start_mark), self.offset(event.end_mark)

    def document(self) -> Any:
        self.events = yaml.parse(self.source.text, _LOADER)
        documents = [self.node(next(self.events), ()) for e in self.events if isinstance(e, yaml.DocumentStartEvent)]
        if len(documents := [each for each in documents if each != ""]) > 1:
            raise ExpertError(f"{self.source.name} holds several YAML documents\n  help: remove the `---` between them")
        return documents[0] if documents else {}

    def refuse(self, event: Any, message: str) -> None:
        self.source.fault_at(self.span(event), message)
        self.source.stop_on_faults()

    def node(self, event: Any, where: Where) -> Any:
        before, (start, end) = self.items, self.span(event)
        self.items += 1
        value: Any
        if len(where) > limits.NESTING:
            self.refuse(event, f"this is nested more than {limits.NESTING} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                self.refuse(event, f"no anchor `&{event.anchor}` stands before this\n  help: put plain text in quotes")
            value, size = self.anchors[str(event.anchor)]
            self.items += size
        elif event.tag:
            self.refuse(event, "`!` starts a YAML tag, and tags are not read\n  help: put the text in quotes")
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value
            if not event.style and where and where[-1] in _PROSE and _CUT.match(self.source.text, end):
                self.source.fault_at((end + 1, end + 2), "` #` cuts this text short\n  help: put the text in quotes")
        else:
            value = [] if isinstance(event, yaml.SequenceStartEvent) else {}
            while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
                if isinstance(value, list):
                    value.append(self.node(inner, (*where, len(value))))
                else:
                    self.entry(value, inner, where)
                end = self.end
            end = self.span(inner)[1] if event.flow_style else end
        if self.items > limits.SOURCE_ITEMS:
            self.refuse(event, f"with its aliases written out, the source has over {limits.SOURCE_ITEMS:,} items")
        if event.anchor:
            self.anchors[event.anchor] = value, self.items - before
        self.source.spans[where], self.end = (start, end), end
        return value

    def entry(self, mapping: dict[str, Any], key: Any, where: Where) -> None:
        if not isinstance(key, yaml.ScalarEvent):
            self.refuse(key, "a key must be plain text\n  help: put it in quotes")
        if key.value in mapping:
            self.source.fault_at(self.span(key), f"`{key.value}` stands twice\n  help: remove or rename one of them")
        self.source.spans[(*where, key.value, KEY)] = self.span(key)
        mapping[key.value] = self.node(next(self.events), (*where, key.value))
