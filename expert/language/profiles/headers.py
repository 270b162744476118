"""The header of a column of profiles: `noise=whine`, `leak`, or `temperature > 80`."""

import math
import re
from typing import NamedTuple

from ...knowledge.concepts import Concept, Number, Word
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.networks import Network
from ...knowledge.numerals import quantity
from ...knowledge.profiles import SHARE, Cut
from ...knowledge.words import suggestion

_OPERATOR = re.compile(r"(<=|>=|!=|==|[≤≥≠<>=＝＜＞])")
_PLAIN_OPERATORS = {"==": "=", "＝": "=", "≤": "<=", "≥": ">=", "≠": "!=", "＜": "<", "＞": ">"}
_YES = ("yes", "y", "present", "1")  # the value that a concept's name alone stands for


class Parts(NamedTuple):
    name: str
    operator: str = ""
    rest: str = ""


class Heading(NamedTuple):
    """What a column is about: a value, or one side of a cut."""

    concept: str
    value: int | None = None
    cut: Cut | None = None
    above: bool = False


def parts_of(header: str) -> Parts:
    parts = Parts(*(part.strip() for part in _OPERATOR.split(header, maxsplit=1)))
    return parts._replace(operator=_PLAIN_OPERATORS.get(parts.operator, parts.operator))


def read_heading(header: str, network: Network, names: Model) -> Heading:
    name, operator, rest = Parts(header) if names.vocabulary.find(header) else parts_of(header)
    if operator.startswith(("<", ">")) and _OPERATOR.search(rest.lstrip("<>=")):
        help = "give each limit its own column, as in `heat > 60` and `heat > 90`; they cut the number into bands"
        raise ExpertError(f"a column has one comparison\n  help: {help}")
    concept = _input(name, network, names)
    if isinstance(concept, Number):
        return _comparison(concept, operator, rest)
    example = f"give a value its own column, as in `{concept.name}={concept.names[0]}`"
    if operator == "=" and rest:
        return Heading(concept.name, value=concept.index(rest))
    if operator:
        raise ExpertError(f"`{header}` does not name a value of `{concept.name}`\n  help: {example}")
    yes = [value for word in _YES for value in concept.vocabulary.find(word)]
    if not (yes and isinstance(concept, Word) and len(concept.values) == 2):
        raise ExpertError(f"`{concept.name}` is not a yes-or-no concept\n  help: {example}")
    return Heading(concept.name, value=yes[0])


def _input(name: str, network: Network, names: Model) -> Concept:
    if not names.vocabulary.find(name):
        near = suggestion(name, [SHARE, *network.inputs])
        help = near or "add it to `concepts` and to the network's `inputs`, or remove the column"
        raise ExpertError(f"there is no concept `{name}`\n  help: {help}")
    concept = names.concept(name)
    if concept.name not in network.inputs:
        help = "add it to `inputs`, or remove the column"
        raise ExpertError(f"`{concept.name}` is not an input of `{network.name}`\n  help: {help}")
    return concept


def _comparison(concept: Number, operator: str, rest: str) -> Heading:
    found = quantity(rest) if operator in ("<", "<=", ">", ">=") else None
    limit = found.amount() if found else None
    if found is None or limit is None or not math.isfinite(limit):
        help = f"compare it with one number by <, <=, > or >=, as in `{concept.name} > 80`"
        raise ExpertError(f"`{concept.name}` is a number, so its column needs a limit\n  help: {help}")
    divisor = concept.divisor(found.unit)
    if divisor is None or (found.ambiguous and "," in found.numeral):
        help = concept.hint(rest) or concept.expected
        raise ExpertError(f"`{rest}` is not a limit for `{concept.name}`\n  help: {help}")
    cut = Cut(limit / divisor, upper_has_it=operator in (">=", "<"))
    low, high = concept.bounds
    if not (low < cut.limit <= high if cut.upper_has_it else low <= cut.limit < high):
        help = f"{concept.expected}; move the limit, or widen its `range`"
        raise ExpertError(f"every `{concept.name}` is on the same side of {rest}\n  help: {help}")
    return Heading(concept.name, cut=cut, above=operator.startswith(">"))
