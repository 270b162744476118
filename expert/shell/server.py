"""The HTTP service, as an ASGI app. It keeps no state, and logs and stores no answers."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from ..api.base import KnowledgeBase
from ..api.loading import load
from ..cases.files import PathLike
from ..cases.readers.records import without_repeats
from ..inference.rules.compiler import Miscalculation
from ..inference.verdicts import Decisions
from ..inference.working_memory import WorkingMemory
from ..knowledge import limits
from ..knowledge.errors import ExpertError, needs_extra
from ..knowledge.words import listed, suggestion
from ..wording import sentences
from . import openapi

with needs_extra("serve"):
    from fastapi import FastAPI, Request, Response
    from fastapi.concurrency import run_in_threadpool
    from fastapi.middleware.cors import CORSMiddleware
    from starlette.requests import ClientDisconnect

_JSON = json.JSONEncoder(allow_nan=False, separators=(",", ":"))


class _Refusal(Exception):
    def __init__(self, status: int, error: str, **details: Any) -> None:
        self.status, self.reply = status, {"error": error[:4000], **details}


async def _body(request: Request, fields: Sequence[str]) -> dict[str, Any]:
    too_large = _Refusal(413, f"the body is over the limit of {limits.REQUEST_BYTES:,} bytes")
    declared, content = request.headers.get("content-length", "0"), bytearray()
    if declared.isdecimal() and float(declared) > limits.REQUEST_BYTES:
        raise too_large
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > limits.REQUEST_BYTES:
                raise too_large
        body = json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError, ClientDisconnect) as error:
        raise _Refusal(400, f"the body is not valid JSON: {error}") from None
    if isinstance(body, dict) and (stray := next((key for key in body if key not in fields), None)) is not None:
        raise _Refusal(
            422, f"there is no field `{stray}`; {suggestion(stray, fields) or 'the fields are ' + listed(fields)}"
        )
    if not isinstance(body, dict) or not isinstance(body.get(fields[0]), list if fields[0] == "cases" else dict):
        raise _Refusal(
            422, "the body should be like " + ('{"cases": [{…}, …]}' if fields[0] == "cases" else '{"answers": {…}}')
        )
    return body


def _blame(kb: KnowledgeBase, answers: Mapping[str, Any]) -> dict[str, Any]:
    """The concept whose answer is bad, and its values."""
    for name, answer in answers.items():
        concept = None
        try:
            (concept := kb.engine.model.question(name)).read(answer)
        except ExpertError:
            return {"concept": concept.name, "values": list(concept.names)} if concept else {"concept": name[:200]}
    return {}


def _many(kb: KnowledgeBase, cases: list[Any]) -> dict[str, Any]:
    """Each case is read as `/decide` reads it, so a misspelt name is refused here too."""
    if len(cases) > limits.REQUEST_CASES:
        raise _Refusal(413, f"a request holds at most {limits.REQUEST_CASES:,} cases")
    rows = []
    for number, case in enumerate(cases, 1):
        try:
            rows.append(kb.engine.read(case))
        except ExpertError as error:
            raise _Refusal(
                422, f"case {number}: {error}", **_blame(kb, case) if isinstance(case, dict) else {}
            ) from None
    columns = {name: np.array([row[name] for row in rows], each.dtype) for name, each in kb.questions.items()}
    try:
        return Decisions(WorkingMemory(kb.engine, columns, len(rows))).to_dict()
    except Miscalculation as error:
        raise _Refusal(422, f"case {error.row + 1}: {error}") from None


def _view(kb: KnowledgeBase, answers: Mapping[str, Any], **how: Any) -> dict[str, Any]:
    model, turn = kb.engine.model, kb.consult(answers, **how)
    verdicts = []
    for goal in [model.goal(how["goal"])] if how.get("goal") else model.goals:
        concept, verdict = model.concepts[goal], turn.decision[goal]
        shown: dict[str, Any] = {
            "label": concept.wording,
            "value": "no verdict" if verdict.value is None else concept.call(verdict.value),
            "basis": sentences.basis(verdict),
        }
        shown |= {
            "leaders": sentences.leaders(concept, verdict, 4),
            "remarks": list(sentences.remarks(model, verdict, turn.status == "provisional")),
        }
        if turn.question is None:
            why = kb.explain(answers, goal)
            shown |= {
                "reason": sentences.reason(model, why),
                "how": list(sentences.details(model, why)),
                "what_ifs": sentences.what_ifs(model, goal, why.counterfactuals),
            }
        verdicts.append(shown)
    return {**turn.to_dict(), "standing": sentences.STATUSES[turn.status], "verdicts": verdicts}


def _page() -> tuple[str, str]:
    """The page, and a policy that lets it run its own script and style and reach its own origin, and nothing else."""
    page = files(__package__).joinpath("page.html").read_text("utf-8")
    hashes = {
        tag: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for tag, text in re.findall(r"(?s)<(style|script)>(.*?)</\1>", page)
    }
    own = "".join(f"{tag}-src 'sha256-{digest}'; " for tag, digest in hashes.items())
    return (
        page,
        f"default-src 'none'; {own}connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'self'",
    )


def create_app(kb: KnowledgeBase | PathLike, origins: Sequence[str] = ()) -> FastAPI:
    """An app to run, or to mount in another. `origins` are those whose pages may call it."""
    base = kb if isinstance(kb, KnowledgeBase) else load(kb)
    app = FastAPI(openapi_url=None)  # FastAPI's own documentation pages load scripts from elsewhere
    headers = {"Expert-Fingerprint": base.fingerprint, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    page, policy = _page()

    def reply(content: Any, status: int = 200) -> Response:
        return Response(
            _JSON.encode(content),
            status,
            headers | ({"Connection": "close"} if status == 413 else {}),
            "application/json",
        )

    def post(path: str, work: Callable[..., Any], fields: Sequence[str], quick: bool = False) -> None:
        async def endpoint(request: Request) -> Response:
            try:
                body = await _body(request, fields)
                return reply(work(**body) if quick else await run_in_threadpool(work, **body))
            except _Refusal as refusal:
                return reply(refusal.reply, refusal.status)
            except ExpertError as error:
                return reply(_Refusal(422, str(error), **_blame(base, body.get("answers", {}))).reply, 422)

        app.add_route(path, endpoint, ["POST"])

    def get(path: str, work: Callable[[Request], Response]) -> None:
        async def endpoint(request: Request) -> Response:
            return work(request)

        app.add_route(path, endpoint, ["GET"])

    post("/decide", lambda answers: base.decide(answers).to_dict(), ["answers"], quick=True)
    post("/decide_many", lambda cases: _many(base, cases), ["cases"])
    post("/consult", lambda **body: base.consult(**body).to_dict(), ["answers", "certainty", "goal"])
    post("/explain", lambda **body: base.explain(**body).to_dict(), ["answers", "goal"])
    post("/view", lambda **body: _view(base, **body), ["answers", "certainty", "goal"])
    get("/concepts", lambda _: reply(base.to_dict()))
    get("/health", lambda _: reply({"status": "ok", "fingerprint": base.fingerprint}))
    get("/openapi.json", lambda request: reply(openapi.document(base, request.scope.get("root_path", ""))))
    get("/", lambda _: Response(page, headers=headers | {"Content-Security-Policy": policy}, media_type="text/html"))
    if origins:
        allowed = [origins] if isinstance(origins, str) else [each.rstrip("/") for each in origins]
        app.add_middleware(
            CORSMiddleware, allow_origins=allowed, allow_methods=["GET", "POST"], expose_headers=["Expert-Fingerprint"]
        )
    return app
