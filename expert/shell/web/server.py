"""`expert serve`: the service on uvicorn."""

import ipaddress
import json
import os
import re
import socket
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...api.base import KnowledgeBase
from ...knowledge.errors import ExpertError, needs_extra
from ..terminal import prepare, say
from .app import create_app

with needs_extra("serve"):
    import uvicorn
    from starlette.middleware.trustedhost import TrustedHostMiddleware

BACKLOG = 2048  # connections that may wait to be accepted, as in uvicorn's own default
_SETTINGS = "EXPERT_SERVE"  # the environment variable that tells each worker what to serve
_QUIET: dict[str, Any] = {"access_log": False, "log_level": "warning", "server_header": False}
_HOST = re.compile(r"(?:https?://)?(?P<name>\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*\.?|\[[\da-f:.]+\])(?::(?:\d+|\*))?/?")


def _host_name(given: str) -> str:
    """A name as a request's `Host` is compared with it: in ASCII and lower case, with no scheme or port."""
    if found := _HOST.fullmatch(given.strip().lower()):
        with suppress(UnicodeError):
            return found["name"].encode("idna").decode()
    raise ExpertError(
        f"--allow-host takes a host name, not `{given}`\n"
        "  help: give one each time, as `example.org` or `[::1]`; `*.example.org` for a whole domain; or `*` for any"
    )


def _app(kb: KnowledgeBase | str, origins: Sequence[str], hosts: Sequence[str], journal: str | None) -> Any:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # requests are small, and more cores are used through more workers
    app = create_app(kb, origins, journal)
    if hosts:  # or a page elsewhere could reach the service by pointing its own name at this machine
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts))
    return app


def worker_app() -> Any:
    prepare()  # so that a worker too says when the journal cannot be written
    return _app(*json.loads(os.environ[_SETTINGS]))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        raise ExpertError(
            f"cannot listen on {host}, port {port}: {error}\n  help: choose another with --port"
        ) from None
    # Connections inherit this. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    kb: KnowledgeBase,
    *,
    host: str,
    port: int,
    workers: int,
    origins: Sequence[str],
    hosts: Sequence[str],
    journal: str | None = None,
) -> None:
    allowed_hosts = [_host_name(each) for each in hosts]
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    is_ipv6 = listener.family == socket.AF_INET6
    url_host = f"[{address}]" if is_ipv6 else address
    is_local = not is_ipv6 and ipaddress.ip_address(address).is_loopback
    if is_local or allowed_hosts:
        allowed_hosts += [host, url_host, "localhost"]
    say(f"Serving {kb.title or 'the knowledge base'} at http://{url_host}:{port}/ (Ctrl-C stops it)", err=True)
    if workers == 1:
        uvicorn.Server(uvicorn.Config(_app(kb, origins, allowed_hosts, journal), **_QUIET)).run([listener])
        return
    with tempfile.TemporaryDirectory() as folder:
        trained_file = Path(folder, "served.kbz")  # so that every worker has the very same weights
        kb.save(trained_file)
        os.environ[_SETTINGS] = json.dumps([str(trained_file), origins, allowed_hosts, journal])
        uvicorn.run(f"{__name__}:worker_app", factory=True, workers=workers, fd=listener.fileno(), **_QUIET)
