"""JSON lines, and a JSON list of cases."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...knowledge.errors import ExpertError
from ..files import Lines
from ..table import Table
from .job import Job


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For `object_pairs_hook`. By itself, json keeps the last of two like keys, in silence."""
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError(f"`{Counter(key for key, _ in pairs).most_common(1)[0][0]}` stands twice")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=without_repeats)


def _decoded(text: str, place: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise ExpertError(f"{place} is not valid JSON: {error}") from None


def tables(lines: Lines, job: Job) -> Iterator[Table]:
    texts = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    if not texts:
        raise ExpertError(f"{job.origin} is empty")
    if next(iter(texts.values())).lstrip().startswith("["):
        records, numbers = _decoded("".join(lines), job.origin), None
    else:
        records = [_decoded(text, f"{job.origin}, line {number},") for number, text in texts.items()]
        numbers = list(texts)
    yield Table.of_records(records, numbers, origin=job.origin, format=job.format, guess=lines.guess)
