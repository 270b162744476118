"""The trained file, `.kbz`: a zip of the source, plain JSON and raw arrays. docs/formats.md describes it."""

import gc
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from ..knowledge import limits
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.weights import Training
from . import builder, integrity, stored_expressions, stored_training
from .expression_readers import StoredReader, TextReader
from .source import Document, Source, SourceError

FORMAT = 2
_MOST_MEMBERS = 100  # far more than any format has, so that a newer file is still named as newer
_EXPRESSIONS = "expressions.json"


class Contents(NamedTuple):
    """What the fingerprint covers."""

    source: Source
    document: Document  # the source as it was read, so that opening the file needs no YAML parser
    training: Training


class Unpacked(NamedTuple):
    contents: Contents
    expressions: bytes | None  # None where the file holds them only as text, as format 1 does


def damaged(name: str, how: str) -> ExpertError:
    return ExpertError(f"{name} is damaged: {how}\n  help: copy it again, or train it again from its source")


# Writing


def _members(contents: Contents) -> dict[str, bytes]:
    records, arrays = stored_training.write(contents.training)
    return {
        f"source.{contents.source.spelling}": contents.source.text.encode(errors="replace"),
        "document.json": json.dumps(contents.document).encode(),
        "training.json": records,
        "arrays.bin": arrays,
    }


def _digest(members: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(members[name]).digest() for name in sorted(members))).hexdigest()


def _checksum(member: bytes | None) -> str | None:
    return None if member is None else hashlib.sha256(member).hexdigest()


def fingerprint(contents: Contents) -> str:
    return _digest(_members(contents))


def pack(contents: Contents, model: Model) -> bytes:
    members, expressions = _members(contents), stored_expressions.write(model)
    manifest = {"format": FORMAT, "fingerprint": _digest(members), "expressions": _checksum(expressions)}
    if expressions is not None:
        members[_EXPRESSIONS] = expressions
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in {"manifest.json": json.dumps(manifest).encode(), **members}.items():
            undated = zipfile.ZipInfo(name)  # so that equal weights give equal files
            archive.writestr(undated, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


# Opening


def _unzipped(packed: bytes, name: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            entries = archive.infolist()
            if sum(entry.file_size for entry in entries) > limits.TRAINED_BYTES or len(entries) > _MOST_MEMBERS:
                raise ExpertError(
                    f"{name} unpacks to more than the limit of {limits.TRAINED_BYTES:,} bytes in {_MOST_MEMBERS} files"
                )
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise damaged(name, "it has been packed anew in another way")
            # A bounded read, since the sizes that a zip declares may be false.
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError, OverflowError):
        raise damaged(name, "it is truncated or altered, or is no trained file") from None


def unpack(packed: bytes, name: str) -> Unpacked:
    members = _unzipped(packed, name)
    try:
        manifest = json.loads(members.pop("manifest.json"))
        expressions = members.pop(_EXPRESSIONS, None)
        _check_manifest(manifest, members, expressions, name)
        spelling: Any = "kb" if "source.kb" in members else "yaml"
        source = Source(members[f"source.{spelling}"].decode(), name, spelling)
        training = stored_training.read(members["training.json"], members["arrays.bin"])
        return Unpacked(Contents(source, json.loads(members["document.json"]), training), expressions)
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError, OverflowError):
        raise damaged(name, "it is altered, or is no trained file") from None


def _check_manifest(manifest: Any, members: Mapping[str, bytes], expressions: bytes | None, name: str) -> None:
    if manifest["format"] > FORMAT:
        raise ExpertError(
            f"{name} has format {manifest['format']}, from a newer release; this one reads up to {FORMAT}\n"
            "  help: upgrade expert"
        )
    is_whole = manifest["fingerprint"] == _digest(members) and manifest.get("expressions") == _checksum(expressions)
    if not is_whole or manifest["format"] < 1:
        raise damaged(name, "it has been altered since it was saved")


def model_of(contents: Contents, expressions: bytes | None) -> Model:
    """Raises an error, of any kind, if the parts of the file do not fit together."""
    if expressions is None:
        model = _parsed(contents)
    else:
        with _collector_paused():
            model = builder.build(contents.document, contents.source, partial(StoredReader, json.loads(expressions)))
    integrity.check(contents.training, model)
    return model


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rules are many small objects that all stay alive. Searching them for cycles as they are made doubles the time."""
    if not gc.isenabled():  # the program's choice, or another thread's pause
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _parsed(contents: Contents) -> Model:
    """The model, from the text of its expressions. In a file of format 1, a full-width comma is a letter."""
    document, name = contents.document, contents.source.name
    with suppress(SourceError):
        return builder.build(document, Source("", name), partial(TextReader, wide_comma_is_letter=True))
    return builder.build(document, Source("", name))


def check_against_text(contents: Contents, model: Model) -> None:
    """Refuses a file whose stored expressions are not what their text says. This parses each, as opening does not."""
    with suppress(SourceError):
        if _parsed(contents) == model:
            return
    raise damaged(contents.source.name, "its rules and formulas are not what their text says")
