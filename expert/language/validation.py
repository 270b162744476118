"""A document checked against the schema, with each fault in an author's words."""

from typing import Any

from pydantic import ValidationError

from ..knowledge.words import joined, listed, suggestion
from . import schema
from .source import KEY, MOST_FAULTS, Document, Source, Where

_MOST_KEYS_LISTED = 30  # enough for all of a concept's
_LONGEST_ECHO = 60  # a wrong value of this length is not repeated in the message
_KEYS_UNDER = {
    "reading": schema.ReadingKeys,
    "concepts": schema.ConceptKeys,
    "scales": schema.GradeKeys,
    "networks": schema.NetworkKeys,
    "fusions": schema.FusionKeys,
    "panels": schema.PanelKeys,
    "procedures": schema.ProcedureKeys,
    "rules": schema.RuleKeys,
    "scenarios": schema.ScenarioKeys,
    "values": schema.ValueKeys,
    "learn": schema.LearnKeys,
    "weights": schema.LayerKeys,
}
_EXPECTED = {
    "dict_type": "keys with values, as in `{{key: value}}`",
    "list_type": "a list, as in `[a, b]`",
    "string_type": "plain text; put it in quotes if it holds `: ` or starts with a bracket",
    "string_pattern_mismatch": "some text",
    "float_parsing": "a number",
    "float_type": "a number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "int_from_float": "a whole number",
    "bool_parsing": "`true` or `false`",
    "bool_type": "`true` or `false`",
    "literal_error": "{expected}",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "less than {lt:g}",
    "less_than_equal": "at most {le:,g}",
    "too_short": "at least {min_length} long",
    "too_long": "at most {max_length:,} long",
}


def validate(raw: object, source: Source) -> Document:
    """The document with its numbers and flags converted. An unknown key is noted as a fault and left out."""
    try:
        return schema.adapter().validate_python(raw)
    except ValidationError as invalid:
        errors = [(_place_of(error), error) for error in invalid.errors()]
    misspelt = {where[:-1] for where, error in errors if error["type"] == "extra_forbidden"}
    for where, error in errors[:MOST_FAULTS]:
        if error["type"] == "extra_forbidden":
            _unknown_key(where, error["input"], source)
        elif error["type"] != "missing":
            _wrong_value(where, error, source)
        elif where[:-1] not in misspelt:
            source.fault(where, f"`{where[-1]}` is missing", "add it")
    if any(error["type"] != "extra_forbidden" for _, error in errors):
        source.stop_on_faults()
    return schema.adapter().validate_python(_without(raw, [where for where, _ in errors]))


def _place_of(error: Any) -> Where:
    return tuple(key for key in error["loc"] if not str(key).startswith(schema.SHAPE_TAG))


def _without(part: Any, places: list[Where]) -> Any:
    """A copy that lacks these keys. The part itself is left whole, since an alias may share it with another place."""
    inner: dict[str | int, list[Where]] = {}
    for where in places:
        inner.setdefault(where[0], []).append(where[1:])
    part = part.copy()
    for key, rest in inner.items():
        if () in rest:
            del part[key]
        else:
            part[key] = _without(part[key], rest)
    return part


def _keys_beside(where: Where) -> list[str]:
    """The keys that may stand where this one does."""
    match where:
        case (_,):
            holder: Any = schema.KnowledgeBaseKeys
        case (section, _, inner, _, *_) if section != "scales":  # such as a key of a network's `learn`
            holder = _KEYS_UNDER[str(inner)]
        case _:
            holder = _KEYS_UNDER[str(where[0])]
    return list(holder.__annotations__)


def _unknown_key(where: Where, value: object, source: Source) -> None:
    keys = _keys_beside(where)
    comma = "inside `{…}` a comma ends the text, so put it in quotes" if value == "" else ""
    known = f"the keys here are {listed(keys, most=_MOST_KEYS_LISTED)}"
    help = suggestion(str(where[-1]), keys) or joined(comma, known)
    source.fault((*where, KEY), f"`{where[-1]}` is not a key that is known here", help)


def _wrong_value(where: Where, error: Any, source: Source) -> None:
    expected = _EXPECTED.get(error["type"], "something else").format(**error.get("ctx", {})).replace("'", "`")
    named = [f"`{key}`" for key in where if isinstance(key, str) and key != "[key]"]
    message = f"{named[-1] if named else 'a knowledge base'} should be {expected}"
    given = error["input"]
    if isinstance(given, str) and 0 < len(given) < _LONGEST_ECHO:
        message += f", not `{given}`"
    help = ""
    if where[:-1] == ("concepts",):
        help = "as in `{values: [yes, no]}` or `{type: number}`"
    elif where[:1] == ("networks",) and where[2:] == ("profiles",):
        message, help = "`profiles` should be a file's name, or a list of rows", "start each row with `- `"
    elif error["type"] == "literal_error":
        choices = expected.split("`")[1::2]
        help = suggestion(str(given), choices)
    source.fault(where, message, help)
