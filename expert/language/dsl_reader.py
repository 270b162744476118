"""The DSL to a document like the one that YAML gives."""

from contextlib import suppress
from typing import Any

from ..knowledge.words import as_number
from .quoting import unescape_path
from .source import KEY, Document, Misread, Source, Span, Where
from .syntax import Node, blamed_on_name, keep_whole, parse, quoted_in, unquote

_FLAGS = ("ordered", "required", "whole")
_BANDS = {"band_under": "", "band_up_to": "<= ", "band_beyond": ""}


def read_dsl(source: Source) -> Document:
    reader = _Reader(source)
    try:
        for statement in _uncut(_parsed(source.text), source.text).children:
            getattr(reader, statement.data, reader.setting)(statement)
    except Misread as error:
        source.fault_at(error.span, str(error))
    source.stop_on_faults()
    return reader.document


def _parsed(text: str) -> Node:
    with suppress(Misread):
        return parse(text + "\n", "source")
    names = set(quoted_in(text))  # a value that holds a full-width comma may stand bare in a rule
    try:
        return parse(keep_whole(text, names.__contains__) + "\n", "source")
    except Misread as error:
        raise blamed_on_name(error, text, names) from None


def _uncut(tree: Node, text: str) -> Node:
    """Refuses a word such as `C#`, whose end would be taken for a comment."""
    for node in tree.find_data("word"):
        (word,), end = node.children, node.meta.end_pos
        touches_hash = text.startswith("#", end) and not text.startswith("# ", end)
        if touches_hash and word.type != "STRING" and as_number(word) is None:
            help = "put the whole text in quotes; or, for a comment, put a space before the `#`"
            raise Misread(f"`#` cuts this text short\n  help: {help}", (end, end + 1))
    return tree


def _span(node: Node) -> Span:
    return node.meta.start_pos, node.meta.end_pos


def _word(node: Node) -> str:
    return unquote(node.children[0])


class _Reader:
    """A method for each statement of the grammar."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.document: Document = {}

    def get(self, where: Where) -> Any:
        part: Any = self.document
        for key in where:
            part = part[key] if isinstance(key, int) else part.setdefault(key, {})
        return part

    def put(self, where: Where, key: Node, value: Any = None) -> None:
        """Fills one key. `key` is what an error points at; the value is a node, or is given as it is."""
        holder = self.get(where[:-1])
        if where[-1] in holder:
            self.source.fault_at(_span(key), f"`{where[-1]}` stands twice\n  help: remove or rename one of them")
        self.source.spans[(*where, KEY)] = self.source.spans[where] = _span(key)
        holder[where[-1]] = self.plain(value, where) if hasattr(value, "meta") else value

    def add(self, where: Where, node: Node, value: Any) -> Where:
        """Adds to a list."""
        items = self.get(where[:-1]).setdefault(where[-1], [])
        self.source.spans.setdefault(where, _span(node))
        self.source.spans[(*where, len(items))] = _span(node)
        items.append(self.plain(value, (*where, len(items))) if hasattr(value, "meta") else value)
        return *where, len(items) - 1

    def plain(self, node: Node, where: Where) -> Any:
        start, end = self.source.spans[where] = _span(node)
        if len(where) > 10:
            raise Misread("these brackets are nested too deep", (start, end))
        if node.data == "word":
            return _word(node)
        if node.data in ("rule", "expression"):
            return self.source.text[start:end]
        return [self.plain(child, (*where, place)) for place, child in enumerate(node.children)]

    def pairs(self, where: Where, node: Node) -> None:
        for pair in node.children:
            key, value = pair.children
            self.put((*where, _word(key)), key, value)

    def setting(self, node: Node, where: Where = ()) -> None:
        value = "true" if node.data in _FLAGS else node.children[0] if len(node.children) == 1 else node
        self.put((*where, str(node.data)), node, value)

    def cases(self, node: Node) -> None:
        self.setting(node)
        files = (word.children[0] for word in node.children[0].children)
        self.document["cases"] = [unescape_path(file[1:-1]) if file.type == "STRING" else str(file) for file in files]

    def reading(self, node: Node) -> None:
        self.put(("reading",), node, {})
        self.pairs(("reading",), node.children[0])

    def begin(self, section: str, name: Node) -> Where:
        self.put(where := (section, _word(name)), name, {})
        return where

    def value(self, where: Where, node: Node, key: str) -> None:
        """The details of one of the values listed there. `key` is what a value's plain entry meant."""
        name, *details = node.children
        values = self.get(where)
        if _word(name) not in values:
            raise Misread(f"`{_word(name)}` is not among the values above\n  help: list it there first", _span(name))
        if not isinstance(entry := values[_word(name)], dict):
            values[_word(name)] = {key: entry} if entry else {}
        for detail in details:
            self.setting(detail, (*where, _word(name)))

    def scale(self, node: Node) -> None:
        name, grades, *values = node.children
        self.pairs(where := self.begin("scales", name), grades)
        for value in values:
            self.value(where, value, "code")

    def concept(self, node: Node) -> None:
        name, kind, *lines = node.children
        where = self.begin("concepts", name)
        listed = kind.data in ("one_of", "any_of")
        if listed:
            for word in kind.children[0].children:
                self.put((*where, "values", _word(word)), word, "")
        elif kind.children:
            self.put((*where, str(kind.data).removeprefix("on_")), kind, kind.children[0])
        else:
            self.put((*where, "type"), kind, "number")
        if flag := {"any_of": "several", "a_whole_number": "whole"}.get(kind.data):
            self.put((*where, flag), kind, "true")
        for line in lines:
            if line.data == "value":
                if not listed:
                    self.get((*where, "values")).setdefault(_word(line.children[0]), "")
                self.value((*where, "values"), line, "label")
            elif line.data == "mistake":
                said, true, cost = line.children
                self.put((*where, "mistakes", _word(said), _word(true)), true, cost)
                self.source.spans[(*where, "mistakes", _word(said), KEY)] = _span(said)
            elif line.data in _BANDS:
                band, *limit = line.children
                self.put((*where, "bands", _word(band)), line, _BANDS[line.data] + "".join(map(_word, limit)))
            else:
                self.setting(line, where)

    def network(self, node: Node) -> None:
        name, outputs, inputs, *lines = node.children
        where = self.begin("networks", name)
        self.put((*where, "inputs"), inputs, inputs)
        self.put((*where, "outputs"), outputs, outputs)
        for line in lines:
            first, *rest = line.children
            if line.data == "join":
                self.put((*where, "connect", _word(first)), first, rest[0])
            elif line.data == "theory":
                self.add((*where, "theory"), line, first)
            elif line.data == "layer":
                layer = self.add((*where, "weights"), line, {})
                for key, part in zip(("matrix", "thresholds"), line.children):
                    self.put((*layer, key), part, part)
            elif line.data == "learn":
                self.put((*where, "learn"), line, {})
                self.put((*where, "learn", "method"), first, first)
                for pairs in rest:
                    self.pairs((*where, "learn"), pairs)
            elif line.data == "hidden" and [_word(n) for n in first.children if n.data == "word"] == ["none"]:
                self.put((*where, "hidden"), line, [])
            else:
                self.setting(line, where)

    def fusion(self, node: Node) -> None:
        name, concept, *parts = node.children
        where = self.begin("fusions", name)
        self.put((*where, "concludes"), concept, concept)
        for part in parts:
            if part.data == "word":
                self.put((*where, "rule"), part, part)
            else:
                network, *credibility = part.children
                self.put((*where, "sources", _word(network)), network, credibility[0] if credibility else "")

    def panel(self, node: Node) -> None:
        name, experts, *lines = node.children
        where = self.begin("panels", name)
        self.pairs((*where, "experts"), experts)
        self.get((*where, "weights"))
        for line in lines:
            indicator, score, weights = line.children
            self.put((*where, "weights", _word(score), _word(indicator)), indicator, weights)
            self.source.spans[(*where, "weights", _word(score), KEY)] = _span(score)

    def named_rule(self, node: Node) -> None:
        name, *parts = node.children
        where = self.begin("rules", name)
        for key, part in zip(("rule", "because"), parts):
            self.put((*where, key), part, part)

    def scenario(self, node: Node) -> None:
        *given, expect = node.children
        where = self.add(("scenarios",), node, {})
        for part in given:
            if part.data == "word":
                self.put((*where, "name"), part, part)
            else:
                self.pairs((*where, "given"), part)
        self.pairs((*where, "expect"), expect)
