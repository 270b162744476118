"""The HTTP service, as an ASGI app. It logs no answers, and stores only what `/record` and `/outcome` are sent."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from functools import partial
from http import HTTPStatus
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from ...api import json_forms
from ...api.base import KnowledgeBase
from ...api.loading import load
from ...cases.files import PathLike
from ...cases.readers.records import without_repeats
from ...knowledge import limits
from ...knowledge.errors import needs_extra
from . import openapi
from .endpoints import ENDPOINTS, Endpoint, Refusal
from .recording import recording_endpoints

if TYPE_CHECKING:
    from ...api.journal import Journal

with needs_extra("serve"):
    from fastapi import FastAPI, Request, Response
    from fastapi.concurrency import run_in_threadpool
    from fastapi.middleware.cors import CORSMiddleware
    from starlette.requests import ClientDisconnect

FINGERPRINT_HEADER = "Expert-Fingerprint"
_JSON = json.JSONEncoder(allow_nan=False, separators=(",", ":"))


def create_app(kb: KnowledgeBase | PathLike, origins: Sequence[str] = (), journal: PathLike | None = None) -> FastAPI:
    """An app to run, or to mount in another. `origins` are those whose pages may call it.

    With a `journal`, or the path of one, it also has `/record` and `/outcome`.
    """
    allowed = [origins] if isinstance(origins, str) else [each.rstrip("/") for each in origins]
    service = _Service(kb if isinstance(kb, KnowledgeBase) else load(kb), allowed, has_journal=journal is not None)
    app = FastAPI(openapi_url=None)  # FastAPI's own documentation pages load scripts from elsewhere
    for path, endpoint in ENDPOINTS.items():
        app.add_route(path, partial(service.post, endpoint), ["POST"])
    if journal is not None:
        for path, endpoint in recording_endpoints(_writable(journal)).items():
            app.add_route(path, partial(service.post_to_journal, endpoint), ["POST"])
    app.add_route("/concepts", service.concepts, ["GET"])
    app.add_route("/health", service.health, ["GET"])
    app.add_route("/openapi.json", service.openapi, ["GET"])
    app.add_route("/", service.page, ["GET"])
    if origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=allowed, allow_methods=["GET", "POST"], expose_headers=[FINGERPRINT_HEADER]
        )
    return app


def _writable(path: PathLike) -> "Journal":
    from ...api.journal import Journal

    journal = path if isinstance(path, Journal) else Journal(path)
    journal.check_writable()
    return journal


class _Service:
    def __init__(self, kb: KnowledgeBase, origins: Sequence[str], has_journal: bool) -> None:
        self._kb = kb
        self._origins = origins
        self._has_journal = has_journal
        self._headers = {
            FINGERPRINT_HEADER: kb.fingerprint,
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }
        self._page = files(__package__).joinpath("page.html").read_text("utf-8")
        self._page_headers = self._headers | {"Content-Security-Policy": _security_policy(self._page)}

    async def post(self, endpoint: Endpoint, request: Request) -> Response:
        try:
            body = await _read_json(request)
            if endpoint.quick:
                return self._reply(endpoint.call(self._kb, body))
            return self._reply(await run_in_threadpool(endpoint.call, self._kb, body))
        except Refusal as refusal:
            return self._reply(refusal.reply, refusal.status)

    async def post_to_journal(self, endpoint: Endpoint, request: Request) -> Response:
        """CORS only hides the reply from another origin's page, which could still fill the journal."""
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if is_foreign and "*" not in self._origins and request.headers.get("origin") not in self._origins:
            error = json_forms.Error(error="a page from this origin may not write to the journal")
            return self._reply(error, HTTPStatus.FORBIDDEN)
        return await self.post(endpoint, request)

    async def concepts(self, request: Request) -> Response:
        return self._reply(self._kb.to_dict() | ({"journal": True} if self._has_journal else {}))

    async def health(self, request: Request) -> Response:
        return self._reply(json_forms.Health(status="ok", fingerprint=self._kb.fingerprint))

    async def openapi(self, request: Request) -> Response:
        return self._reply(openapi.document(self._kb, request.scope.get("root_path", ""), self._has_journal))

    async def page(self, request: Request) -> Response:
        return Response(self._page, headers=self._page_headers, media_type="text/html")

    def _reply(self, content: Any, status: HTTPStatus = HTTPStatus.OK) -> Response:
        headers = self._headers
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            headers = headers | {"Connection": "close"}  # so that the rest of the body need not be read
        return Response(_JSON.encode(content), status.value, headers, "application/json")


async def _read_json(request: Request) -> Any:
    declared_length = request.headers.get("content-length", "")
    if declared_length.isdecimal():
        _check_length(float(declared_length))  # `int` refuses thousands of digits
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            _check_length(len(content))
        return json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError, ClientDisconnect) as error:
        raise Refusal(f"the body is not valid JSON: {error}", HTTPStatus.BAD_REQUEST) from None


def _check_length(length: float) -> None:
    if length > limits.REQUEST_BYTES:
        error = f"the body is over the limit of {limits.REQUEST_BYTES:,} bytes"
        raise Refusal(error, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _security_policy(page: str) -> str:
    """Lets the page run its own script and style and reach its own origin, and nothing else."""
    directives = ["default-src 'none'"]
    for tag, text in re.findall(r"(?s)<(style|script)>(.*?)</\1>", page):
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        directives.append(f"{tag}-src 'sha256-{digest}'")
    directives += [
        "connect-src 'self'",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'self'",
    ]
    return "; ".join(directives)
