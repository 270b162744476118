"""A saved consultation: JSON with the answers in the order that they were given."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from ..api.base import KnowledgeBase
from ..cases.files import reading, write
from ..inference.verdicts import plain
from ..knowledge import limits
from ..knowledge.concepts import Answer
from ..knowledge.errors import ExpertError

FORMAT = 1


def _read(path: Path) -> dict[str, object]:
    with reading(path), path.open("rb") as stream:
        content = stream.read(limits.REQUEST_BYTES)
    try:
        saved = json.loads(content)
        if saved["consultation"] > FORMAT:
            raise ExpertError(f"{path} was saved by a newer release\n  help: upgrade expert")
        return {"answers": dict(saved["answers"]), "fingerprint": saved["fingerprint"]}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ExpertError(f"{path} is not a saved consultation") from None


def save(path: Path, kb: KnowledgeBase, answers: Mapping[str, Answer]) -> None:
    """Replaces no file but a saved consultation. A new file is for its owner alone: the answers may be a patient's."""
    if os.path.exists(path):
        _read(path)
    saved = {"consultation": FORMAT, "title": kb.title, "fingerprint": kb.fingerprint, "answers": plain(answers)}
    write(path, json.dumps(saved, ensure_ascii=False, indent=2) + "\n", private=True)


def resume(path: Path) -> tuple[Mapping[str, object], object]:
    """The answers, and the fingerprint of the knowledge base that they were given to."""
    saved = _read(path)
    return saved["answers"], saved["fingerprint"]  # type: ignore[return-value]
