"""What training found, as plain JSON and raw arrays: a trained file's `training.json` and `arrays.bin`."""

import dataclasses
import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.encodings import Encoding, Head
from ..knowledge.weights import (
    Calibration,
    Credibility,
    Discrepancy,
    ErrorQuantiles,
    Familiarity,
    LatentClasses,
    Layer,
    Specialist,
    Tally,
    Training,
    TrainingReport,
    UnseenPair,
    Weights,
)

# A record's name in the file. It is fixed, since the fingerprint is taken over it.
_STORED_AS: dict[type, str] = {
    **{
        kind: kind.__name__
        for kind in (Calibration, Discrepancy, Encoding, Familiarity, Head, Layer, Specialist, Tally, Training, Weights)
    },
    ErrorQuantiles: "ErrorQuantiles",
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
# These are left out where they have their defaults, so that an older file keeps its fingerprint.
_ADDED_FIELDS = (
    "worth",
    "discrepancies",
    "logarithmic",
    "least",
    "whole",
    "value_weights",
    "specialists",
    "familiarities",
    "error_quantiles",
)
_RECORDS = {name: kind for kind, name in _STORED_AS.items()}
_FIELDS = {stored: name for name, stored in _FIELDS_STORED_AS.items()}
_ARRAY_TYPES = ("<f4", "<f8", "<i2", "<i4", "<i8")  # plain numbers; an array of objects could hold any pointer


def write(training: Training) -> tuple[bytes, bytes]:
    """The JSON, and the arrays that it points into."""
    writer = _Writer()
    records = json.dumps(writer.plain(training)).encode()
    return records, writer.arrays.getvalue()


def read(records: bytes, arrays: bytes) -> Training:
    """Whether its parts have the right types and shapes is for `integrity` to say."""
    return _Reader(arrays).built(json.loads(records))


class _Writer:
    def __init__(self) -> None:
        self.arrays = io.BytesIO()

    def plain(self, part: Any) -> Any:
        if dataclasses.is_dataclass(part):
            return self.record(part)
        if isinstance(part, np.ndarray):
            return self.array(part)
        if isinstance(part, Mapping):
            return {"is": "mapping", "items": {key: self.plain(each) for key, each in part.items()}}
        if isinstance(part, tuple):
            return [self.plain(each) for each in part]
        return part.item() if isinstance(part, np.generic) else part

    def record(self, record: Any) -> dict[str, Any]:
        stored = {"is": _STORED_AS[type(record)]}
        for field in dataclasses.fields(record):
            part = getattr(record, field.name)
            if field.name not in _ADDED_FIELDS or not _is_default(part, field):
                stored[_FIELDS_STORED_AS.get(field.name, field.name)] = self.plain(part)
        return stored

    def array(self, array: Array) -> dict[str, Any]:
        if array.dtype == object:  # sets of more values than 64 bits hold
            return {"is": "integers", "items": array.tolist()}
        start, little_endian = self.arrays.tell(), array.astype(array.dtype.newbyteorder("<"))
        self.arrays.write(little_endian.tobytes())
        return {"is": "array", "type": little_endian.dtype.str, "shape": array.shape, "start": start}


def _is_default(part: Any, field: dataclasses.Field[Any]) -> bool:
    default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    return not isinstance(part, np.ndarray) and part == default


class _Reader:
    def __init__(self, arrays: bytes) -> None:
        self.arrays, self.bytes_left = arrays, len(arrays)

    def built(self, part: Any) -> Any:
        if isinstance(part, list):
            return tuple(map(self.built, part))
        if not isinstance(part, dict):
            return part
        match part.pop("is"):
            case "mapping":
                return {key: self.built(each) for key, each in part["items"].items()}
            case "integers":
                return np.array(list(map(int, part["items"])), object)
            case "array":
                return self.array(part["type"], part["shape"], part["start"])
            case kind:
                return _RECORDS[kind](**{_FIELDS.get(key, str(key)): self.built(each) for key, each in part.items()})

    def array(self, dtype: str, shape: list[int], start: int) -> Array:
        if dtype not in _ARRAY_TYPES:
            raise ValueError("an array is of no known type")
        array = np.ndarray(shape, dtype, self.arrays, start)
        self.bytes_left -= array.nbytes
        if self.bytes_left < 0:  # or a small file could ask for any amount of memory
            raise ValueError("the arrays overlap")
        return array.astype(array.dtype.newbyteorder("="))
