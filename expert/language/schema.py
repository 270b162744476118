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
    WithJsonSchema,
)
from pydantic import with_config as configured
from typing_extensions import TypedDict

from ..knowledge import limits
from ..knowledge.activations import ActivationName
from ..knowledge.evidence import RuleName
from ..knowledge.networks import Method
from ..knowledge.words import as_number, fold
from .source import LARGEST_NUMBER

strict = configured(ConfigDict(extra="forbid"))
_LARGEST_COUNT = 10**9  # fits 32 bits
SHAPE_TAG = "\0"  # starts the steps that `_either` adds to the place of an error, which are no keys of the document


def _either(plain: Any = None, many: Any = None, keyed: Any = None) -> Any:
    """A part that may take several shapes. Its shape picks the type, so that a fault is reported once."""
    given = {"str": plain, "list": many, "dict": keyed}
    shapes = {SHAPE_TAG + name: kind for name, kind in given.items() if kind is not None}
    first, second = (Annotated[kind, Tag(tag)] for tag, kind in shapes.items())

    def shape(part: object) -> str:
        tag = SHAPE_TAG + type(part).__name__
        return tag if tag in shapes else next(iter(shapes))

    return Annotated[first | second, Discriminator(shape)]


def _numeral(part: object) -> object:
    return part if (number := as_number(part)) is None else number


def _or_word(word: str, kind: Any) -> Any:
    """A number, or one word that stands for None."""
    schema = {"anyOf": [{"type": "number"}, {"const": word}]}
    return Annotated[kind | None, BeforeValidator(lambda part: None if part == word else part), WithJsonSchema(schema)]


def _as_list(part: object) -> object:
    if isinstance(part, list | dict):
        return part
    return [part] if part else []


def _list(kind: Any, **bounds: Any) -> Any:
    """A list. One item may stand alone."""
    return Annotated[list[kind], Field(**bounds), BeforeValidator(_as_list, json_schema_input_type=list[kind] | kind)]


def _section(kind: Any) -> Any:
    return Annotated[dict[Name, kind], BeforeValidator(lambda part: part or {})]


_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean", "null"]})
Text = Annotated[str, _SCALAR]
Name = Annotated[str, Field(pattern=r"\S"), _SCALAR]
Number = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER), BeforeValidator(_numeral)]
Positive = Annotated[float, Field(gt=0, le=LARGEST_NUMBER), BeforeValidator(_numeral)]
NotNegative = Annotated[float, Field(ge=0, le=LARGEST_NUMBER), BeforeValidator(_numeral)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_numeral)]
Folded = BeforeValidator(lambda part: fold(part) if isinstance(part, str) else part)
Count = Annotated[int, Field(ge=1, le=_LARGEST_COUNT), BeforeValidator(_numeral)]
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
    watch: Names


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


_ProfileRow: Any = _either(many=list[Text], keyed=dict[Text, Text])
ProfileRows: Any = _either(Name, Annotated[list[_ProfileRow], Field(min_length=1)])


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
    profiles: ProfileRows
    worth: Positive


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
class ProcedureKeys(TypedDict):
    cost: NotNegative
    gives: Names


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
Procedures: Any = _section(ProcedureKeys)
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
    version: Text
    cases: Names
    reading: ReadingKeys
    goals: Names
    scales: Scales
    concepts: Required[Concepts]
    procedures: Procedures
    panels: Panels
    networks: Networks
    fusions: Fusions
    rules: Rules
    scenarios: Annotated[list[ScenarioKeys], BeforeValidator(lambda part: part or [])]


@cache
def adapter() -> TypeAdapter[Any]:
    return TypeAdapter(KnowledgeBaseKeys)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **adapter().json_schema()}
