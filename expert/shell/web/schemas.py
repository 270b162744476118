"""The JSON Schemas of one knowledge base's answers and results.

pydantic makes those of the results from their types. They are then narrowed to this knowledge base's own concepts.
"""

import copy
from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from ...api import json_forms
from ...knowledge.concepts import Concept, Number, Several, Word
from ...knowledge.model import Model

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
_RESULTS = (
    json_forms.Turn,
    json_forms.Explanation,
    json_forms.KnowledgeBase,
    json_forms.Health,
    json_forms.Recorded,
    json_forms.Outcome,
    json_forms.Error,
)
_NULL = {"type": "null"}
_PAIR = {"minItems": 2, "maxItems": 2}
_PAIRED_FIELDS = (
    ("Verdict", "bounds"),
    ("Verdict", "interval"),
    ("Link", "bounds"),
    ("Question", "range"),
    ("ListedConcept", "range"),
)
_PARTLY_KNOWN_WORD = {
    "type": "string",
    "pattern": "^not .|. or .",
    "description": "Partly known: `g or a`, `not b`, or `not a or b` for neither.",
}
_PARTLY_KNOWN_NUMBER = {
    "type": "string",
    "pattern": "^[<>≤≥].|. to .",
    "description": "Partly known: `<0.01`, `>= 60`, or `40 to 50` with both ends.",
}
_VETO = {
    "type": "string",
    "pattern": "^not .",
    "description": "What this goal is known not to be: `not v`, or `not v or w` for neither.",
}


def reference(name: str) -> Schema:
    return {"$ref": _REFERENCE.format(model=name)}


def one_of(names: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(names)}


def closed_object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def components(model: Model) -> dict[str, Schema]:
    """By name: each type of `json_forms`, and `Decision`, `Answers` and `Case`."""
    schemas = _result_schemas()
    for form, field in _PAIRED_FIELDS:
        as_list, _null = schemas[form]["properties"][field]["anyOf"]
        as_list |= _PAIR
    schemas["Question"]["properties"]["concept"] = one_of(model.asked)
    schemas["Link"]["properties"]["concept"] = one_of(model.concluded)
    schemas["Explanation"]["properties"]["goal"] = one_of(model.concluded)
    schemas["Turn"]["properties"]["decision"] = reference("Decision")

    verdicts = {goal: _verdict(schemas["Verdict"], model.concepts[goal]) for goal in model.goals}
    schemas["Decision"] = {"type": "object", "properties": verdicts, "required": list(verdicts)}

    questions = {name: _answer(concept) for name, concept in model.asked.items()}
    vetoes = {goal: _VETO for goal in model.goals if isinstance(model.concluded.get(goal), Word)}
    schemas["Answers"] = closed_object(questions | vetoes)
    schemas["Case"] = closed_object(questions)  # a row of a table, which holds no veto
    return schemas


class _WithoutFieldTitles(GenerateJsonSchema):
    """A field's title would only repeat its name."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _result_schemas() -> dict[str, Schema]:
    _, definitions = TypeAdapter.json_schemas(
        [(form, "serialization", TypeAdapter(form)) for form in _RESULTS],
        ref_template=_REFERENCE,
        schema_generator=_WithoutFieldTitles,
    )
    return definitions["$defs"]


def _verdict(any_verdict: Schema, goal: Concept) -> Schema:
    verdict = copy.deepcopy(any_verdict)
    del verdict["title"]  # or a generator of clients would give every goal's verdict one name
    fields = verdict["properties"]
    if isinstance(goal, Number):
        value = {"type": "number"}  # a network's estimate need not be whole, or within the range
        verdict["required"] += ["bounds", "interval"]
    else:
        value = goal.schema()
        del fields["bounds"], fields["interval"]
    fields["value"] = {"anyOf": [value, _NULL], "description": goal.wording}
    return verdict


def true_value(concluded: Concept) -> Schema:
    """What an outcome may say of a concept."""
    is_number = isinstance(concluded, Number)
    new_value = {"type": "number" if is_number else "string", "description": "Kept, though the source lacks it."}
    return {"anyOf": [concluded.schema(), new_value, _NULL], "description": concluded.wording}


def _answer(question: Concept) -> Schema:
    forms = [question.schema()]
    if isinstance(question, Word):
        forms.append(_PARTLY_KNOWN_WORD)
    elif isinstance(question, Number):
        forms.append(_PARTLY_KNOWN_NUMBER)
    elif isinstance(question, Several):
        forms[0]["minItems"] = question.at_least
    return {"anyOf": [*forms, _NULL], "description": question.asking}
