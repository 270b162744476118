"""The trained file, `.kbz`: a zip of the source, plain JSON and raw arrays. docs/formats.md describes it."""

import dataclasses
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..knowledge import limits
from ..knowledge.encodings import Encoding, Head
from ..knowledge.errors import ExpertError
from ..knowledge.weights import (
    Calibration,
    Credibility,
    LatentClasses,
    Layer,
    Tally,
    Training,
    TrainingReport,
    UnseenPair,
    Weights,
)
from .source import Document, Source

FORMAT = 1
# A record's name in the file. It is fixed, since the fingerprint is taken over it.
_STORED_AS: dict[type, str] = {
    **{kind: kind.__name__ for kind in (Calibration, Encoding, Head, Layer, Tally, Training, Weights)},
    TrainingReport: "Account",
    LatentClasses: "Population",
    UnseenPair: "Stranger",
    Credibility: "Trust",
}
_FIELDS_STORED_AS = {
    "reports": "accounts",
    "credibilities": "trusts",
    "latent_classes": "population",
    "unseen_pairs": "strangers",
    "risk_factor": "caution",
    "by_network": "credibility",
}
_ADDED_FIELDS = ("whole",)  # left out where they have their defaults, so that an older file keeps its fingerprint
_RECORDS = {name: kind for kind, name in _STORED_AS.items()}
_FIELDS = {stored: name for name, stored in _FIELDS_STORED_AS.items()}
_TYPES = ("<f4", "<f8", "<i2", "<i4", "<i8")


class Contents(NamedTuple):
    source: Source
    document: Document  # the source as it was read, so that opening the file needs no parser
    training: Training


def _members(contents: Contents) -> dict[str, bytes]:
    arrays = io.BytesIO()

    def plain(part: Any) -> Any:
        if dataclasses.is_dataclass(part):
            return {
                "is": _STORED_AS[type(part)],
                **{
                    _FIELDS_STORED_AS.get(field.name, field.name): plain(getattr(part, field.name))
                    for field in dataclasses.fields(part)
                    if field.name not in _ADDED_FIELDS or getattr(part, field.name) != field.default
                },
            }
        if isinstance(part, np.ndarray) and part.dtype == object:
            return {"is": "integers", "items": part.tolist()}
        if isinstance(part, np.ndarray):
            start, little = arrays.tell(), part.astype(part.dtype.newbyteorder("<"))
            arrays.write(little.tobytes())
            return {"is": "array", "type": little.dtype.str, "shape": part.shape, "start": start}
        if isinstance(part, Mapping):
            return {"is": "mapping", "items": {key: plain(each) for key, each in part.items()}}
        return (
            [plain(each) for each in part]
            if isinstance(part, tuple)
            else part.item()
            if isinstance(part, np.generic)
            else part
        )

    training = json.dumps(plain(contents.training)).encode()
    source = {f"source.{contents.source.spelling}": contents.source.text.encode(errors="replace")}
    return {
        **source,
        "document.json": json.dumps(contents.document).encode(),
        "training.json": training,
        "arrays.bin": arrays.getvalue(),
    }


def _digest(members: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(members[name]).digest() for name in sorted(members))).hexdigest()


def fingerprint(contents: Contents) -> str:
    return _digest(_members(contents))


def pack(contents: Contents) -> bytes:
    members = _members(contents)
    manifest = json.dumps({"format": FORMAT, "fingerprint": _digest(members)}).encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in {"manifest.json": manifest, **members}.items():
            archive.writestr(
                zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED
            )  # no date: equal weights, equal files
    return packed.getvalue()


def damaged(name: str, how: str) -> ExpertError:
    return ExpertError(f"{name} is damaged: {how}\n  help: copy it again, or train it again from its source")


def _unzipped(packed: bytes, name: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            entries = archive.infolist()
            if sum(entry.file_size for entry in entries) > limits.TRAINED_BYTES or len(entries) > 100:
                raise ExpertError(
                    f"{name} unpacks to more than the limit of {limits.TRAINED_BYTES:,} bytes in 100 files"
                )
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise damaged(name, "it has been packed anew in another way")
            # A bounded read, since the sizes that a zip declares may be false.
            return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError, OverflowError):
        raise damaged(name, "it is truncated or altered, or is no trained file") from None


def unpack(packed: bytes, name: str) -> Contents:
    members = _unzipped(packed, name)
    try:
        manifest = json.loads(members.pop("manifest.json"))
        if manifest["format"] > FORMAT:
            raise ExpertError(
                f"{name} has format {manifest['format']}, from a newer release; this one reads up to {FORMAT}\n"
                "  help: upgrade expert"
            )
        if manifest["fingerprint"] != _digest(members) or manifest["format"] < 1:
            raise damaged(name, "it has been altered since it was saved")
        spelling: Any = "kb" if "source.kb" in members else "yaml"
        source = Source(members[f"source.{spelling}"].decode(), name, spelling)
        return Contents(
            source,
            json.loads(members["document.json"]),
            _Unpacker(members["arrays.bin"]).built(json.loads(members["training.json"])),
        )
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError, OverflowError):
        raise damaged(name, "it is altered, or is no trained file") from None


class _Unpacker:
    def __init__(self, arrays: bytes) -> None:
        self.arrays, self.left = arrays, len(arrays)

    def built(self, part: Any) -> Any:
        if not isinstance(part, dict):
            return tuple(map(self.built, part)) if isinstance(part, list) else part
        match part.pop("is"):
            case "mapping":
                return {key: self.built(each) for key, each in part["items"].items()}
            case "integers":
                return np.array(list(map(int, part["items"])), object)
            case "array":
                array = np.ndarray(part["shape"], _TYPES[_TYPES.index(part["type"])], self.arrays, part["start"])
                self.left -= array.nbytes
                if self.left < 0:
                    raise ValueError("the arrays overlap")
                return array.astype(array.dtype.newbyteorder("="))
            case kind:
                return _RECORDS[kind](**{_FIELDS.get(key, str(key)): self.built(each) for key, each in part.items()})
