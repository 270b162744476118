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

from ..api.base import KnowledgeBase
from ..knowledge.errors import ExpertError, needs_extra
from .server import create_app
from .terminal import say

with needs_extra("serve"):
    import uvicorn
    from starlette.middleware.trustedhost import TrustedHostMiddleware

_SETTINGS = "EXPERT_SERVE"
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


def _app(kb: KnowledgeBase | str, origins: Sequence[str], hosts: Sequence[str]) -> Any:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # requests are small, and more cores are used through more workers
    app = create_app(kb, origins)
    if hosts:  # or a page elsewhere could reach the service by pointing its own name at this machine
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=list(hosts))
    return app


def worker_app() -> Any:
    return _app(*json.loads(os.environ[_SETTINGS]))


def run(kb: KnowledgeBase, host: str, port: int, workers: int, origins: Sequence[str], hosts: Sequence[str]) -> None:
    hosts = [_host_name(each) for each in hosts]
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, UnicodeError) as error:
        raise ExpertError(
            f"cannot listen on {host}, port {port}: {error}\n  help: choose another with --port"
        ) from None
    listener.setsockopt(
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )  # connections inherit it; without it each reply waits 40 ms
    address, port = listener.getsockname()[:2]
    shown = f"[{address}]" if ":" in address else address
    local = ipaddress.ip_address(address).is_loopback and ":" not in address
    hosts = [*hosts, host, shown, "localhost"] if local or hosts else []
    say(f"Serving {kb.title or 'the knowledge base'} at http://{shown}:{port}/ (Ctrl-C stops it)", err=True)
    quiet: dict[str, Any] = {"access_log": False, "log_level": "warning", "server_header": False}
    if workers == 1:
        return uvicorn.Server(uvicorn.Config(_app(kb, origins, hosts), **quiet)).run([listener])
    with tempfile.TemporaryDirectory() as folder:  # so that every worker has the very same weights
        kb.save(path := Path(folder, "served.kbz"))
        os.environ[_SETTINGS] = json.dumps([str(path), origins, hosts])
        uvicorn.run(f"{__name__}:worker_app", factory=True, workers=workers, fd=listener.fileno(), **quiet)
