"""The keys that a document may hold. It is validated against these types, and the JSON Schema is made from them."""

from functools import cache
from typing import Annotated, Any, Literal, Required

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
)
from pydantic import with_config as configured
from typing_extensions import TypedDict

from ..knowledge import limits
from ..knowledge.activations import ActivationName
from ..knowledge.evidence import RuleName
from ..knowledge.networks import Method
from ..knowledge.words import as_number, fold, joined, listed, suggestion
from .source import KEY, Document, Source, Where

strict = configured(ConfigDict(extra="forbid"))


def _either(plain: Any = None, many: Any = None, keyed: Any = None) -> Any:
    """A part that may take several shapes. Its shape picks the type, so that a fault is reported once."""
    shapes = {tag: kind for tag, kind in (("\0str", plain), ("\0list", many), ("\0dict", keyed)) if kind is not None}
    first, second = (Annotated[kind, Tag(tag)] for tag, kind in shapes.items())

    def shape(part: object) -> str:
        return tag if (tag := f"\0{type(part).__name__}") in shapes else next(iter(shapes))

    return Annotated[first | second, Discriminator(shape)]


def _numeral(part: object) -> object:
    return part if (number := as_number(part)) is None else number


def _or_word(word: str, kind: Any) -> Any:
    """A number, or one word that stands for None."""
    schema = {"anyOf": [{"type": "number"}, {"const": word}]}
    return Annotated[kind | None, BeforeValidator(lambda part: None if part == word else part), WithJsonSchema(schema)]


def _list(kind: Any, **bounds: Any) -> Any:
    """A list. One item may stand alone."""
    alone = BeforeValidator(
        lambda part: part if isinstance(part, list | dict) else [part] if part else [],
        json_schema_input_type=list[kind] | kind,
    )
    return Annotated[list[kind], Field(**bounds), alone]


def _section(kind: Any) -> Any:
    return Annotated[dict[Name, kind], BeforeValidator(lambda part: part or {})]


_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean", "null"]})
Text = Annotated[str, _SCALAR]
Name = Annotated[str, Field(pattern=r"\S"), _SCALAR]
Number = Annotated[float, Field(ge=-1e100, le=1e100), BeforeValidator(_numeral)]
Positive = Annotated[float, Field(gt=0, le=1e100), BeforeValidator(_numeral)]
NotNegative = Annotated[float, Field(ge=0, le=1e100), BeforeValidator(_numeral)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_numeral)]
Folded = BeforeValidator(lambda part: fold(part) if isinstance(part, str) else part)
Count = Annotated[int, Field(ge=1, le=10**9), BeforeValidator(_numeral)]
Pair = Annotated[list[Number], Field(min_length=2, max_length=2)]
Names: Any = _list(Name)
SomeNames: Any = _list(Name, min_length=1)
Answer: Any = _either(Text, list[Text])


@strict
class ValueKeys(TypedDict, total=False):
    label: Text
    also: Names
    advice: Text


@strict
class GradeKeys(ValueKeys, total=False):
    code: Required[Number]


_MANY: Any = Field(min_length=1, max_length=limits.VALUES)
_Value: Any = _either(Text, keyed=ValueKeys)
_Grade: Any = _either(Number, keyed=GradeKeys)
Values: Any = _either(many=Annotated[list[Name], _MANY], keyed=Annotated[dict[Name, _Value], _MANY])


@strict
class ConceptKeys(TypedDict, total=False):
    type: Annotated[Literal["number"], Folded]
    values: Values
    scale: Name
    several: bool
    whole: bool
    formula: Name
    of: Name
    bands: Annotated[dict[Name, Text], _MANY]
    label: Text
    also: Names
    question: Text
    help: Text
    ask_if: Name
    ordered: bool
    at_least: Annotated[int, Field(ge=0)]
    range: Pair
    unit: Text
    better: Annotated[Literal["low", "high"], Folded]
    tolerance: NotNegative
    cost: NotNegative
    change: Annotated[Literal["any", "never", "up", "down"], Folded]
    required: bool
    output: Annotated[Literal["single"], Folded]
    otherwise: Answer
    blank: Answer
    mistakes: dict[Name, dict[Name, NotNegative]]


Batch: Any = _or_word("all", Count)
_Threshold: Any = _or_word("learned", Number)
_Layer: Any = _either(
    Annotated[int, Field(ge=1, le=limits.NODES)], Annotated[list[Name], Field(min_length=1, max_length=limits.NODES)]
)
Hidden: Any = _list(_Layer, max_length=limits.LAYERS)
Activations: Any = _either(Annotated[ActivationName, Folded], list[Annotated[ActivationName, Folded]])
Thresholds: Any = _either(_Threshold, list[_Threshold])


@strict
class LearnKeys(TypedDict, total=False):
    method: Required[Annotated[Method, Folded]]
    rate: Positive
    momentum: Annotated[float, Field(ge=0, lt=1)]
    start: Pair
    batch: Batch
    iterations: Count
    epochs: Count
    until_error: NotNegative
    until_signs: bool


@strict
class LayerKeys(TypedDict, total=False):
    matrix: Required[Annotated[list[list[Number]], Field(min_length=1, max_length=limits.NODES)]]
    thresholds: list[Number]


@strict
class NetworkKeys(TypedDict, total=False):
    inputs: Required[SomeNames]
    outputs: Required[SomeNames]
    hidden: Hidden
    activation: Activations
    thresholds: Thresholds
    rising: Names
    falling: Names
    connect: dict[Name, SomeNames]
    learn: LearnKeys
    weights: Annotated[list[LayerKeys], Field(min_length=1, max_length=limits.LAYERS)]
    theory: Names


Sources: Any = _either(many=Annotated[list[Name], _MANY], keyed=Annotated[dict[Name, Text], _MANY])


@strict
class FusionKeys(TypedDict, total=False):
    concludes: Required[Name]
    sources: Required[Sources]
    rule: Annotated[RuleName, Folded]


@strict
class PanelKeys(TypedDict):
    experts: Annotated[dict[Name, Share], _MANY]
    weights: dict[Name, Annotated[dict[Name, list[Share]], _MANY]]


@strict
class RuleKeys(TypedDict, total=False):
    rule: Required[Name]
    because: Text


@strict
class ScenarioKeys(TypedDict, total=False):
    name: Text
    given: dict[Name, Answer]
    expect: Required[Annotated[dict[Name, Answer], _MANY]]


Scales: Any = _section(Annotated[dict[Name, _Grade], _MANY])
Concepts: Any = _section(ConceptKeys)
Networks: Any = _section(NetworkKeys)
Fusions: Any = _section(FusionKeys)
Panels: Any = _section(PanelKeys)
Rules: Any = _section(_either(Name, keyed=RuleKeys))


@strict
class ReadingKeys(TypedDict, total=False):
    sheet: Name
    encoding: Name
    separator: Text
    header: Count
    decimal: Annotated[Literal["point", "comma"], Folded]
    dates: Annotated[Literal["dmy", "mdy"], Folded]


@strict
class KnowledgeBaseKeys(TypedDict, total=False):
    title: Text
    about: Text
    cases: Names
    reading: ReadingKeys
    goals: Names
    scales: Scales
    concepts: Required[Concepts]
    panels: Panels
    networks: Networks
    fusions: Fusions
    rules: Rules
    scenarios: Annotated[list[ScenarioKeys], BeforeValidator(lambda part: part or [])]


@cache
def _adapter() -> TypeAdapter[Any]:
    return TypeAdapter(KnowledgeBaseKeys)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_adapter().json_schema()}


_KEYS_UNDER = {
    "reading": ReadingKeys,
    "concepts": ConceptKeys,
    "scales": GradeKeys,
    "networks": NetworkKeys,
    "fusions": FusionKeys,
    "panels": PanelKeys,
    "rules": RuleKeys,
    "scenarios": ScenarioKeys,
    "values": ValueKeys,
    "learn": LearnKeys,
    "weights": LayerKeys,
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
        return _adapter().validate_python(raw)
    except ValidationError as invalid:
        errors = [(tuple(key for key in e["loc"] if not str(key).startswith("\0")), e) for e in invalid.errors()]
    misspelt = {where[:-1] for where, error in errors if error["type"] == "extra_forbidden"}
    for where, error in errors[:100]:
        if error["type"] == "extra_forbidden":
            _unknown_key(where, error["input"], source)
        elif error["type"] != "missing":
            _wrong_value(where, error, source)
        elif where[:-1] not in misspelt:
            source.fault(where, f"`{where[-1]}` is missing", "add it")
    if any(error["type"] != "extra_forbidden" for _, error in errors):
        source.stop_on_faults()
    return _adapter().validate_python(_without(raw, [where for where, _ in errors]))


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


def _unknown_key(where: Where, value: object, source: Source) -> None:
    section = where[2] if len(where) > 3 and where[0] != "scales" else where[0]
    keys = (KnowledgeBaseKeys if len(where) == 1 else _KEYS_UNDER[str(section)]).__annotations__
    comma = "inside `{…}` a comma ends the text, so put it in quotes" if value == "" else ""
    help = suggestion(str(where[-1]), keys) or joined(comma, f"the keys here are {listed(keys, most=30)}")
    source.fault((*where, KEY), f"`{where[-1]}` is not a key that is known here", help)


def _wrong_value(where: Where, error: Any, source: Source) -> None:
    expected = _EXPECTED.get(error["type"], "something else").format(**error.get("ctx", {})).replace("'", "`")
    name = next((f"`{key}`" for key in reversed(where) if isinstance(key, str) and key != "[key]"), "a knowledge base")
    found = f", not `{error['input']}`" if isinstance(error["input"], str) and 0 < len(error["input"]) < 60 else ""
    hint = "as in `{values: [yes, no]}` or `{type: number}`" if where[:-1] == ("concepts",) else ""
    near = suggestion(str(error["input"]), expected.split("`")[1::2]) if error["type"] == "literal_error" else ""
    source.fault(where, f"{name} should be {expected}{found}", hint or near)
