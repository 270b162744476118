"""The DSL to a document like the one that YAML gives."""

from contextlib import suppress
from typing import Any

from ..knowledge.words import as_number
from .quoting import quoted_in, unescape_path
from .source import HEADING, KEY, Document, Misread, Source, Span, Where
from .syntax import Node, keep_whole, parse, unquote
from .syntax_errors import blamed_on_name

_FLAGS = ("ordered", "required", "whole")
_BANDS = {"band_under": "", "band_up_to": "<= ", "band_beyond": ""}  # what stands before the limit in YAML
_LISTS_VALUES = ("one_of", "any_of")
_IMPLIED_FLAGS = {"any_of": "several", "a_whole_number": "whole"}
_DEEPEST_KEY = 10  # steps into a document; the deepest that means anything, a typed-in weight, takes 7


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


def _says_none(items: Node) -> bool:
    return [_word(item) for item in items.children if item.data == "word"] == ["none"]


class _Reader:
    """A method for each statement of the grammar."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.document: Document = {}

    def get(self, where: Where) -> Any:
        """The part that stands there. A mapping that is not yet there is made."""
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
        """A node as text, or as lists of text."""
        start, end = self.source.spans[where] = _span(node)
        if len(where) > _DEEPEST_KEY:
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
        """A line that fills the key for which the grammar names it."""
        if node.data in _FLAGS:
            value = "true"
        elif len(node.children) == 1:
            value = node.children[0]
        else:
            value = node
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
        self.source.spans[(*where, HEADING)] = _span(kind)
        self.kind(where, kind)
        for line in lines:
            if line.data == "value":
                if kind.data not in _LISTS_VALUES:  # it rewords a value of the scale or bands
                    self.get((*where, "values")).setdefault(_word(line.children[0]), "")
                self.value((*where, "values"), line, "label")
            elif line.data == "mistake":
                self.mistake((*where, "mistakes"), line)
            elif line.data == "unwatched":
                self.put((*where, "watch"), line, [])
            elif line.data in _BANDS:
                self.band((*where, "bands"), line)
            else:
                self.setting(line, where)

    def kind(self, where: Where, node: Node) -> None:
        """What a concept holds."""
        if node.data in _LISTS_VALUES:
            for word in node.children[0].children:
                self.put((*where, "values", _word(word)), word, "")
        elif node.children:  # a scale, a formula, or what its bands are of
            self.put((*where, str(node.data).removeprefix("on_")), node, node.children[0])
        else:
            self.put((*where, "type"), node, "number")
        if node.data in _IMPLIED_FLAGS:
            self.put((*where, _IMPLIED_FLAGS[node.data]), node, "true")

    def mistake(self, where: Where, node: Node) -> None:
        said, true, cost = node.children
        self.put((*where, _word(said), _word(true)), true, cost)
        self.source.spans[(*where, _word(said), KEY)] = _span(said)

    def band(self, where: Where, node: Node) -> None:
        name, *limit = node.children
        self.put((*where, _word(name)), node, _BANDS[node.data] + "".join(map(_word, limit)))

    def procedure(self, node: Node) -> None:
        name, cost, gives = node.children
        where = self.begin("procedures", name)
        self.put((*where, "cost"), cost, cost)
        self.put((*where, "gives"), gives, gives)

    def network(self, node: Node) -> None:
        name, outputs, inputs, *lines = node.children
        where = self.begin("networks", name)
        self.source.spans[(*where, HEADING)] = _span(inputs)
        self.put((*where, "inputs"), inputs, inputs)
        self.put((*where, "outputs"), outputs, outputs)
        for line in lines:
            first, *rest = line.children
            if line.data == "join":
                self.put((*where, "connect", _word(first)), first, rest[0])
            elif line.data == "theory":
                self.add((*where, "theory"), line, first)
            elif line.data in ("profiles", "profile"):
                self.profiles((*where, "profiles"), line)
            elif line.data == "layer":
                self.layer((*where, "weights"), line)
            elif line.data == "learn":
                self.learn((*where, "learn"), line)
            elif line.data == "hidden" and _says_none(first):
                self.put((*where, "hidden"), line, [])
            else:
                self.setting(line, where)

    def profiles(self, where: Where, node: Node) -> None:
        """A file, or one more row."""
        (part,) = node.children
        if node.data == "profiles":
            (file,) = part.children
            self.put(where, node, unescape_path(file[1:-1]) if file.type == "STRING" else str(file))
        elif isinstance(self.get(where[:-1]).get("profiles"), str):
            raise Misread("these profiles are in a file\n  help: put this row there", _span(node))
        else:
            self.add(where, node, part)

    def layer(self, where: Where, node: Node) -> None:
        layer = self.add(where, node, {})
        for key, part in zip(("matrix", "thresholds"), node.children):
            self.put((*layer, key), part, part)

    def learn(self, where: Where, node: Node) -> None:
        method, *settings = node.children
        self.put(where, node, {})
        self.put((*where, "method"), method, method)
        for pairs in settings:
            self.pairs(where, pairs)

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
