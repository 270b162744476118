"""A saved consultation: JSON with the answers in the order that they were given."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...api.base import KnowledgeBase
from ...cases.files import reading
from ...cases.saving import write
from ...knowledge import limits
from ...knowledge.concepts import Answer, plain
from ...knowledge.errors import ExpertError

FORMAT = 2  # raised when an older release could not read the file. 2 added partly known answers and vetoes
_FIELDS: dict[str, tuple[Any, str]] = {  # the version comes first, since a newer one may have other fields
    "consultation": (int | float, "its format's number"),
    "answers": (dict, "a mapping from names to answers"),
}


def _read(path: Path) -> dict[str, Any]:
    with reading(path), path.open("rb") as stream:
        content = stream.read(limits.REQUEST_BYTES)
    try:
        saved = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ExpertError(f"{path} is not a saved consultation: it is not valid JSON ({error})") from None
    for key, (kind, expected) in _FIELDS.items():
        if not isinstance(saved, dict) or not isinstance(saved.get(key), kind):
            raise ExpertError(f"{path} is not a saved consultation: `{key}` should be {expected}")
        if saved["consultation"] > FORMAT:
            raise ExpertError(f"{path} was saved by a newer release\n  help: upgrade expert")
    return saved


def save(path: Path, kb: KnowledgeBase, answers: Mapping[str, Answer], entry: str | None = None) -> None:
    """Replaces no file but a saved consultation. A new file is for its owner alone: the answers may be a patient's."""
    if os.path.isfile(path):
        _read(path)
    saved = {"consultation": FORMAT, "title": kb.title, "fingerprint": kb.fingerprint, "answers": plain(answers)}
    if entry:
        saved["entry"] = entry
    write(path, json.dumps(saved, ensure_ascii=False, indent=2) + "\n", private=True)


def resume(path: Path) -> tuple[Mapping[str, object], object, object]:
    """The answers, the fingerprint of the knowledge base that they were given to, and their id in a journal."""
    saved = _read(path)
    return saved["answers"], saved.get("fingerprint"), saved.get("entry")
