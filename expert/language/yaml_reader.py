"""YAML to a document in which every scalar is text, so that `no` and `007` stay as they were written."""

import re
from typing import Any

import yaml

from ..knowledge import limits
from ..knowledge.errors import ExpertError
from ..knowledge.words import as_number
from .source import KEY, NULLS, Source, Span, Where
from .yaml_typing import LOADER, as_yaml, unmasked

_MERGE = "\0merge"  # stands in a Where for the key `<<`
_CUT = re.compile(r" #[^\s#]\w*")  # a comment has a space after its `#`, and `ward #3` has none
_OPEN_QUOTE = re.compile(r"""(?:"[^"]*"|“[^”]*”|(?<!\w)'[^']*'|\b'|[^"“'])*+["“']""")
_NO_BREAK_SPACE = re.compile(r"(?m)^ *(?:-|\w+:)?[\xa0\u3000]")  # in the indentation, or after a key
_ODD_SPACE = "a no-break or full-width space, which YAML takes for a letter; type a plain one"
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
        start = reader.offset(error.problem_mark)
        help = _help(str(error.problem), source.text, start)
        source.fault_at((start, start + 1), f"this is not valid YAML: {error.problem}\n  help: {help}")
    except (yaml.YAMLError, UnicodeError):
        start = _first_control_character(source.text)
        source.fault_at((start, start + 1), "a control character stands here\n  help: delete it")
    source.stop_on_faults()
    return document


def _first_control_character(text: str) -> int:
    places = (place for place, letter in enumerate(text) if not letter.isprintable() and letter not in "\t\n")
    return next(places, 0)


def _help(problem: str, text: str, start: int) -> str:
    """`start` is where the parser stopped."""
    if pasted := _NO_BREAK_SPACE.search(text, 0, start + 2):
        line = text.count("\n", 0, pasted.end()) + 1
        return f"line {line} has {_ODD_SPACE}"
    if re.fullmatch(r"[\"']\w", text[max(start - 1, 0) : start + 1]):
        return """quotes inside quotes must differ, as in `'if "blood pressure" > 140 then …'`"""
    return next(help for slip, help in _HELP.items() if slip in problem)


class _Null(str):
    """An unquoted `null`. Where it stands decides whether it is nothing, or a value of that name."""


def _is_merged(where: Where) -> bool:
    """Whether this is what a `<<` names, or one of a list that it names."""
    return where[-1:] == (_MERGE,) or (where[-2:-1] == (_MERGE,) and isinstance(where[-1], int))


def _merged_into(where: Where) -> Where:
    """Where a part ends up, once each `<<` or `<<: […]` above it is merged."""
    steps = zip(("", *where), where)
    return tuple(key for above, key in steps if key != _MERGE and not (above == _MERGE and isinstance(key, int)))


def _is_wording(where: Where) -> bool:
    """Whether the author's own words or an answer stand here, and not a rule, a keyword or a reference."""
    match where:
        case ("concepts", _, "values" | "also" | "unit" | "otherwise" | "blank", *_) | ("scales", _, _, "also", *_):
            return True
        case ("scenarios", _, "name" | "given" | "expect", *_) | ("reading", "sheet"):
            return True
    return False


def _without_nulls(mapping: dict[str, Any], where: Where) -> dict[str, Any]:
    """A key of the language that is null is left out. A name of the author's stays, with nothing said of it."""
    match where:
        case ("scenarios", _, "given" | "expect"):  # an answer, which may be a value named null
            return mapping
        case ("concepts", _):  # so may these two
            return {
                key: part
                for key, part in mapping.items()
                if key in ("otherwise", "blank") or not isinstance(part, _Null)
            }
        case (
            ("scales" | "concepts" | "procedures" | "networks" | "fusions" | "panels" | "rules",)
            | ("scales", _)
            | (_, _, "values" | "bands" | "sources" | "experts")
        ):
            return {key: "" if isinstance(part, _Null) else part for key, part in mapping.items()}
    return {key: part for key, part in mapping.items() if not isinstance(part, _Null)}


class _Reader:
    """Reads the parser's events, since its own composer has no bound on nesting or on aliases."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines = [0, *(match.end() for match in re.finditer("[\n\x85\u2028\u2029]", source.text))]
        self.anchors: dict[str, tuple[Any, int]] = {}  # each one's value, and its count of items
        self.items = 0  # so far, with every alias written out
        self.end = 0  # of the last part that was read
        self.hashed: set[str] = set()  # such as `bay #2`, from each scalar that holds a ` #`
        self.commented: list[tuple[str, int]] = []  # the same from a scalar and its comment, and where they meet

    def offset(self, mark: Any) -> int:
        return self.lines[mark.line] + mark.column if mark.line < len(self.lines) else len(self.source.text)

    def span(self, event: Any) -> Span:
        return self.offset(event.start_mark), self.offset(event.end_mark)

    def document(self) -> Any:
        self.events = yaml.parse(as_yaml(self.source.text, self.span), LOADER)
        starts = (event for event in self.events if isinstance(event, yaml.DocumentStartEvent))
        roots = [self.node(next(self.events), ()) for _ in starts]
        documents = [root for root in roots if root != ""]
        if len(documents) > 1:
            raise ExpertError(f"{self.source.name} holds several YAML documents\n  help: remove the `---` between them")
        for words, end in self.commented:
            if words in self.hashed:
                self.cut_short(end)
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
            value = self.alias(event)
        elif event.tag:
            self.refuse(event, "`!` starts a YAML tag, and tags are not read\n  help: put the text in quotes")
        elif isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event, where)
        else:
            value, end = self.collection(event, where)
        if self.items > limits.SOURCE_ITEMS:
            self.refuse(event, f"with its aliases written out, the source has over {limits.SOURCE_ITEMS:,} items")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = value, self.items - before
        self.source.spans[where], self.end = (start, end), end
        if isinstance(value, dict) and not _is_merged(where):  # a merged one keeps its nulls, which hide later keys
            return _without_nulls(value, _merged_into(where))
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            self.refuse(event, f"no anchor `&{event.anchor}` stands before this\n  help: put plain text in quotes")
        value, size = self.anchors[event.anchor]
        self.items += size
        return value

    def scalar(self, event: Any, where: Where) -> str:
        text, end = unmasked(event.value), self.span(event)[1]
        if " #" in text:
            self.hashed.update(re.findall(r"(?<!\w)\w+ #\w+", text))
        if event.style:
            return text
        if comment := _CUT.match(self.source.text, end):
            self.check_comment(text, comment, _merged_into(where))
        return _Null(text) if text in NULLS else text

    def check_comment(self, text: str, comment: re.Match[str], where: Where) -> None:
        """Refuses a `#comment` that may be the rest of the text before it."""
        if text in (*NULLS, "true", "false"):
            return
        is_prose = bool(where) and where[-1] in _PROSE
        if is_prose or (_is_wording(where) and as_number(text) is None) or _OPEN_QUOTE.match(text):
            self.cut_short(comment.start())
        else:
            self.commented.append((re.split(r"\W", text)[-1] + comment[0], comment.start()))

    def cut_short(self, end: int) -> None:
        help = "put the whole text in quotes; or, for a comment, put a space after the `#`"
        self.source.fault_at((end + 1, end + 2), f"` #` cuts this text short\n  help: {help}")

    def collection(self, event: Any, where: Where) -> tuple[Any, int]:
        """A list or a mapping, and where it ends."""
        value: Any = [] if isinstance(event, yaml.SequenceStartEvent) else {}
        while not isinstance(inner := next(self.events), yaml.CollectionEndEvent):
            if isinstance(value, list):
                value.append(self.node(inner, (*where, len(value))))
            else:
                self.entry(value, inner, where)
        end = self.span(inner)[1] if event.flow_style else self.end
        if isinstance(value, dict):
            value = self.merged(value, where)
        return value, end

    def entry(self, mapping: dict[str, Any], key: Any, where: Where) -> None:
        if not isinstance(key, yaml.ScalarEvent):
            self.refuse(key, "a key must be plain text\n  help: put it in quotes")
        if not key.style and ":\xa0" in key.value:
            self.refuse(key, f"this key runs on past its colon\n  help: it has {_ODD_SPACE}")
        name = _MERGE if key.value == "<<" and not key.style else str(self.scalar(key, (*where, KEY)))
        if name in mapping:
            self.source.fault_at(self.span(key), f"`{key.value}` stands twice\n  help: remove or rename one of them")
        self.source.spans[(*where, name, KEY)] = self.span(key)
        mapping[name] = self.node(next(self.events), (*where, name))

    def merged(self, mapping: dict[str, Any], where: Where) -> dict[str, Any]:
        """Puts what `<<` names in its place. The mapping's own keys win, then those of the first one named."""
        if _MERGE not in mapping:
            return mapping
        others = mapping[_MERGE] if isinstance(mapping[_MERGE], list) else [mapping[_MERGE]]
        if not all(isinstance(other, dict) for other in others):
            help = "write `<<: *name` or `<<: [*one, *two]`; a name that is `<<` goes in quotes"
            self.source.fault((*where, _MERGE, KEY), "`<<` merges a mapping, or a list of them", help)
            self.source.stop_on_faults()
        inherited: dict[str, Any] = {}
        for other in others:
            inherited |= {key: part for key, part in other.items() if key not in inherited}
        whole: dict[str, Any] = {}
        for key, part in mapping.items():
            whole |= inherited if key == _MERGE else {key: part}
        return whole | {key: part for key, part in mapping.items() if key != _MERGE}
