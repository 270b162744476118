"""The OpenAPI document of one knowledge base, with its own concepts and values."""

from typing import Any

from ..api.base import KnowledgeBase
from ..knowledge.concepts import Concept, Number, Word

Schema = dict[str, Any]
TEXT, NUMBER, NULL = {"type": "string"}, {"type": "number"}, {"type": "null"}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, NULL]}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(properties: Schema, required: bool = True, **rest: Any) -> Schema:
    return {"type": "object", "properties": properties, **({"required": list(properties)} if required else {}), **rest}


def _value(concept: Concept, asked: bool) -> Schema:
    schema: Schema
    if isinstance(concept, Number):
        low, high = concept.bounds
        schema = (
            {"type": "integer" if concept.whole else "number", "minimum": low, "maximum": high} if asked else NUMBER
        )
    elif isinstance(concept, Word):
        schema = {**TEXT, "enum": list(concept.names)}
    else:
        schema = {
            **_list({**TEXT, "enum": list(concept.names)}),
            "uniqueItems": True,
            "minItems": concept.at_least * asked,
        }
    return {**_or_null(schema), "description": concept.asking if asked else concept.wording}


def _verdict(concept: Concept) -> Schema:
    by_value = _or_null({"type": "object", "additionalProperties": NUMBER})
    fields = {
        "value": _value(concept, False),
        "confidence": _or_null(NUMBER),
        "probabilities": by_value,
        "outputs": by_value,
        "source": _or_null(TEXT),
    }
    fields |= {**dict.fromkeys(("pending", "missing", "notices"), _list(TEXT)), "advice": _or_null(TEXT)}
    return {
        **_object(fields),
        "properties": {**fields, "belief": by_value, "plausibility": by_value, "conflict": NUMBER},
    }


def document(kb: KnowledgeBase, root: str) -> Schema:
    model = kb.engine.model
    goal, answers, some = {**TEXT, "enum": list(model.concluded)}, {"answers": _ref("Answers")}, {"type": "object"}
    question = _object(
        {"concept": {**TEXT, "enum": list(model.asked)}, "text": TEXT, "values": _list(TEXT), "why": TEXT, "kind": TEXT}
    )
    turn = _object(
        {
            "question": _or_null(question),
            "status": {"enum": ["open", "final", "settled", "provisional"]},
            "decision": _ref("Decision"),
        }
    )
    counterfactual = _object({"changes": some, "value": {}})
    explanation = _object(
        {
            "goal": goal,
            "reason": some,
            "proof": _or_null(some),
            "chain": _list(some),
            "counterfactuals": _list(counterfactual),
        }
    )
    schemas = {
        "Answers": _object(
            {name: _value(each, True) for name, each in model.asked.items()}, False, additionalProperties=False
        ),
        "Decision": _object({name: _verdict(model.concepts[name]) for name in model.goals}),
        "Error": {**_object({"error": TEXT}), "properties": {"error": TEXT, "concept": TEXT, "values": _list(TEXT)}},
    }
    fingerprint = {"Expert-Fingerprint": {"description": "A hash of the source and the weights.", "schema": TEXT}}

    def reply(description: str, schema: Schema) -> Schema:
        return {"description": description, "headers": fingerprint, "content": {"application/json": {"schema": schema}}}

    def get(summary: str, result: Schema) -> Schema:
        return {"get": {"summary": summary, "responses": {"200": reply(summary, result)}}}

    def post(summary: str, fields: Schema, result: Schema) -> Schema:
        body = _object(fields, False, additionalProperties=False) | {"required": list(fields)[:1]}
        errors = {"400": "The body is not JSON.", "413": "The body is too large.", "422": "A bad answer or field."}
        responses = {
            "200": reply(summary, result),
            **{code: reply(text, _ref("Error")) for code, text in errors.items()},
        }
        return {
            "post": {
                "summary": summary,
                "requestBody": {"required": True, "content": {"application/json": {"schema": body}}},
                "responses": responses,
            }
        }

    consulting = {**answers, "certainty": {**NUMBER, "minimum": 0, "maximum": 1, "default": 0.99}, "goal": goal}
    paths = {
        "/decide": post("The verdict on each goal", answers, _ref("Decision")),
        "/decide_many": post(
            "The verdicts on many cases, as a list for each field", {"cases": _list(_ref("Answers"))}, some
        ),
        "/consult": post("The next question, or the reason to stop", consulting, turn),
        "/explain": post("Why, and what would change it", {**answers, "goal": goal}, explanation),
        "/view": post("A consultation's step in sentences, as the page shows it", consulting, some),
        "/concepts": get(
            "The concepts, for drawing a form",
            _object({"title": TEXT, "goals": _list(TEXT), "concepts": some, "fingerprint": TEXT}),
        ),
        "/health": get("Whether the service is up", _object({"status": TEXT, "fingerprint": TEXT})),
    }
    info = {"title": model.title or "A knowledge base", "description": model.about, "version": kb.fingerprint[:12]}
    return {
        "openapi": "3.1.0",
        "info": info,
        "servers": [{"url": root or "/"}],
        "paths": paths,
        "components": {"schemas": schemas},
    }
