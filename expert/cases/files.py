"""Opening files, and turning their bytes into text."""

import io
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, NamedTuple

from ..knowledge.errors import ExpertError

SAMPLE_BYTES = 4_000_000  # the encoding is guessed from so many; more would set the peak of memory when streaming
BLOCK_BYTES = 1 << 16
DOUBTFUL = 0.05  # on made-up tables in eight encodings, chardet was wrong only below this confidence
PathLike = str | os.PathLike[str]
log = logging.getLogger("expert")


class Guess(NamedTuple):
    """An encoding other than Unicode's, which the bytes cannot prove."""

    encoding: str
    confidence: float

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL

    @property
    def help(self) -> str:
        return f"its encoding was guessed to be {self.encoding}; if the text looks wrong, give --encoding"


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


def encoding_of(sample: bytes, name: str, given: str | None = None) -> tuple[str, Guess | None]:
    """The encoding to read with, and the guess if it is one. A guess is reported."""
    if given is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), given)
        except LookupError:
            raise ExpertError(f"there is no encoding `{given}`\n  help: try utf-8, cp1252 or gb18030") from None
        return given, None
    import chardet

    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=SAMPLE_BYTES)
    encoding = found["encoding"] or "ascii"
    if encoding == "ascii":
        return "utf-8", None
    if encoding.lower().startswith("utf"):
        return encoding, None
    log.warning("%s: guessed that its encoding is %s", name, encoding)
    return encoding, Guess(encoding, found["confidence"])


class Lines:
    """A text file's lines. Each pass over them keeps its own place, so one may look ahead while another waits."""

    def __init__(self, stream: IO[bytes], origin: str, encoding: str | None) -> None:
        self.stream = stream
        self.encoding, self.guess = encoding_of(stream.read(SAMPLE_BYTES), origin, encoding)

    def __iter__(self) -> Iterator[str]:
        text = io.TextIOWrapper(io.BufferedReader(_Cursor(self.stream), BLOCK_BYTES), self.encoding, newline="")
        return chain([text.readline().removeprefix("\ufeff")], text)


class _Cursor(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.place = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self.stream.seek(self.place)
        block = self.stream.read(len(buffer))
        buffer[: len(block)] = block
        self.place += len(block)
        return len(block)
