"""The OpenAPI document of one knowledge base, with its own concepts and values."""

from ...api.base import KnowledgeBase
from ...knowledge.model import Model
from .schemas import Schema, closed_object, components, one_of, reference, true_value

VERSION_DIGITS = 12  # of the fingerprint: enough to tell two knowledge bases apart

_ANY_OBJECT = {"type": "object"}
_CERTAINTY = {"type": "number", "minimum": 0, "maximum": 1, "default": 0.99}
_MOST = {
    "type": ["integer", "null"],
    "minimum": 0,
    "description": "Once this many answers are in hand, only what a pending rule or `required` needs is asked.",
}
_HEADERS = {
    "Expert-Fingerprint": {"description": "A hash of the source and the weights.", "schema": {"type": "string"}}
}
_REFUSALS = {"400": "The body is not JSON.", "413": "The body is too large.", "422": "A bad answer or field."}
_JOURNAL_REFUSALS = {
    "403": "The page's origin is not allowed.",
    "503": "The journal cannot be written, and nothing was kept.",
}


def document(kb: KnowledgeBase, root: str, has_journal: bool = False) -> Schema:
    """`root` is the path at which the service is mounted."""
    model = kb.engine.model
    return {
        "openapi": "3.1.0",
        "info": {
            "title": model.title or "A knowledge base",
            "description": model.about,
            "version": kb.fingerprint[:VERSION_DIGITS],
        },
        "servers": [{"url": root or "/"}],
        "paths": _paths(goal=one_of(model.concluded)) | (_journal_paths(model) if has_journal else {}),
        "components": {"schemas": components(model)},
    }


def _paths(goal: Schema) -> Schema:
    answers = reference("Answers")
    deciding = _body("answers", answers)
    deciding_many = _body("cases", {"type": "array", "items": reference("Case")})
    consulting = _body("answers", answers, certainty=_CERTAINTY, goal=goal, most=_MOST)
    explaining = _body("answers", answers, goal=goal)
    return {
        "/decide": _post("The verdict on each goal", deciding, reference("Decision")),
        "/decide_many": _post("The verdicts on many cases, as a list for each field", deciding_many, _ANY_OBJECT),
        "/consult": _post("The next question, or the reason to stop", consulting, reference("Turn")),
        "/explain": _post("Why, and what would change it", explaining, reference("Explanation")),
        "/view": _post("A consultation's step in sentences, as the page shows it", consulting, _ANY_OBJECT),
        "/concepts": _get("The concepts, for drawing a form", reference("KnowledgeBase")),
        "/health": _get("Whether the service is up", reference("Health")),
    }


def _journal_paths(model: Model) -> Schema:
    revised = {"type": "string", "description": "An entry to revise, in place of a new one."}
    recording = _body("answers", reference("Answers"), id=revised)
    refusals = _JOURNAL_REFUSALS | {"404": "No entry has this id."}
    truths = {name: true_value(concept) for name, concept in model.concluded.items()}
    outcome = closed_object({"id": {"type": "string"}, "outcome": closed_object(truths) | {"minProperties": 1}})
    return {
        "/record": _post("Keep a case and its verdicts", recording, reference("Recorded"), refusals),
        "/outcome": _post(
            "Say what turned out to be true",
            outcome | {"required": ["id", "outcome"]},
            reference("Outcome"),
            refusals,
        ),
    }


def _body(required: str, schema: Schema, **optional: Schema) -> Schema:
    return {**closed_object({required: schema, **optional}), "required": [required]}


def _content(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}


def _response(description: str, schema: Schema) -> Schema:
    return {"description": description, "headers": _HEADERS, "content": _content(schema)}


def _get(summary: str, result: Schema) -> Schema:
    return {"get": {"summary": summary, "responses": {"200": _response(summary, result)}}}


def _post(summary: str, body: Schema, result: Schema, more_refusals: dict[str, str] | None = None) -> Schema:
    reasons = _REFUSALS | (more_refusals or {})
    refusals = {status: _response(reason, reference("Error")) for status, reason in reasons.items()}
    return {
        "post": {
            "summary": summary,
            "requestBody": {"required": True, "content": _content(body)},
            "responses": {"200": _response(summary, result), **refusals},
        }
    }
