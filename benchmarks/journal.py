"""`/record` from two workers, and what a kill in mid-run loses: python benchmarks/journal.py [SECONDS]."""

import asyncio
import json
import sqlite3
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from common import header, row
from interfaces import EXPERT, load, serving

import expert

WORKERS = 2
CONNECTIONS = 16
TARGET = 300  # entries a second
# The least that such a service could do: no decision, and one commit for each request, as durable as ours.
BARE = """
import os, secrets, sqlite3, fastapi
app = fastapi.FastAPI()
db = sqlite3.connect(os.path.join(os.path.dirname(__file__), "bare.db"), 10, isolation_level=None)
db.execute("PRAGMA synchronous = FULL")
@app.post("/record")
async def record(request: fastapi.Request):
    db.execute("INSERT INTO entries VALUES (?, ?)", (id := secrets.token_hex(16), await request.body()))
    return {"id": id}
"""


def bodies(name):
    """The answers of some consultations, cut short at each question."""
    kb, found = expert.load(name), []
    for pick in range(4):
        answers = {}
        while question := kb.consult(answers).question:
            answers = answers | {question.concept: question.values[pick % len(question.values)]}
            found.append({"answers": answers})
    return found


def bare_service(folder):
    with closing(sqlite3.connect(folder / "bare.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE entries (id TEXT UNIQUE, answers)")
    (folder / "bare.py").write_text(BARE)
    command = [sys.executable, "-m", "uvicorn", "bare:app", "--app-dir", folder, "--log-level", "warning"]
    return serving(*command, "--workers", WORKERS, "--port")


async def acknowledged_before_kill(port, server, body, duration):
    """The ids that clients had been given when every process of the service was killed."""
    content, ids = json.dumps(body), []
    request = f"POST /record HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(content)}\r\n\r\n{content}".encode()

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                writer.write(request)
                await reader.readuntil(b"\r\n\r\n")
                ids.append(json.loads(await reader.readuntil(b"}"))["id"])
        writer.close()

    async def kill():
        await asyncio.sleep(duration)
        for process in [server, *server.children(recursive=True)]:
            process.kill()

    await asyncio.gather(kill(), *(client() for _ in range(CONNECTIONS)))
    return ids


def rate(port, requests, duration):
    asyncio.run(load(port, "/record", requests, duration / 2, CONNECTIONS))  # until both workers are up
    return asyncio.run(load(port, "/record", requests, duration, CONNECTIONS))


def journal(duration=10):
    header(
        f"entries a second (target {TARGET})", "bare SQLite", "`/record`", "errors", "acknowledged", "lost to kill -9"
    )
    for name in ("city-medical", "soybean"):
        requests = bodies(name)
        with tempfile.TemporaryDirectory() as folder:
            with bare_service(Path(folder)) as (port, _):
                bare, _ = rate(port, requests, duration)
            file = Path(folder, "advice.db")
            with serving(EXPERT, "serve", name, "--journal", file, "--workers", WORKERS, "--port") as (port, server):
                own, errors = rate(port, requests, duration)
                ids = asyncio.run(acknowledged_before_kill(port, server, requests[-1], duration / 2))
            lost = set(ids) - set(expert.Journal(file))
        row(name, f"{bare:.0f}", f"{own:.0f}", errors, len(ids), len(lost))
        assert ids and not lost


if __name__ == "__main__":
    journal(*map(float, sys.argv[1:]))
