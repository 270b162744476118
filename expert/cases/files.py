"""Bytes to text, and writing that leaves the old file whole until the new one is."""

import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..knowledge.errors import ExpertError

SAMPLE_BYTES = 4_000_000  # the encoding is guessed from so many; more would set the peak of memory when streaming
PathLike = str | os.PathLike[str]


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turns a failure to open or decode into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise ExpertError(f"cannot read {name}: {error.strerror or error}") from None
    except UnicodeError as error:
        raise ExpertError(
            f"{name} is not text in the encoding it seems to have ({error})\n  help: give --encoding"
        ) from None


def as_text(stream: IO[bytes], encoding: str | None = None) -> io.TextIOWrapper:
    if encoding is None:
        import chardet

        sample = stream.read(SAMPLE_BYTES)
        stream.seek(0)
        found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_BYTES)["encoding"]
        encoding = "utf-8" if found in ("ascii", None) else found
    try:
        return io.TextIOWrapper(stream, encoding, newline="")
    except LookupError:
        raise ExpertError(f"there is no encoding `{encoding}`\n  help: try utf-8, cp1252 or gb18030") from None


@contextmanager
def replacing(path: PathLike, private: bool = False) -> Iterator[IO[bytes]]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe is written to, never replaced
            with open(path, "wb") as stream:
                yield stream
            return
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExpertError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        if os.path.exists(draft):
            draft.unlink()


def write(path: PathLike, content: str | bytes, private: bool = False) -> None:
    with replacing(path, private) as stream:
        stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
