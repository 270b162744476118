"""The calls that exist only with a journal: `/record` and `/outcome`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from ...api import json_forms
from ...api.base import Answers, KnowledgeBase
from ...cases.journal.entries import JournalError, NoSuchEntry
from .endpoints import Endpoint, Refusal, RequiredField

if TYPE_CHECKING:
    from ...api.journal import Journal

log = logging.getLogger("expert")

_ANSWERS = RequiredField("answers", dict, example='{"answers": {…}}')
_OUTCOME = RequiredField("outcome", dict, example='{"id": "…", "outcome": {…}}')


def recording_endpoints(journal: "Journal") -> dict[str, Endpoint]:
    return {
        "/record": Endpoint(partial(_record, journal), _ANSWERS, optional=("id",)),
        "/outcome": Endpoint(partial(_outcome, journal), _OUTCOME, optional=("id",)),
    }


def _record(journal: "Journal", kb: KnowledgeBase, answers: Answers, id: Any = None) -> json_forms.Recorded:
    """With an `id`, that entry is revised, so that a case whose answers have changed does not count twice."""
    with _refusals():
        return {"id": journal.record(kb, answers) if id is None else journal.revise(id, kb, answers).id}


def _outcome(journal: "Journal", kb: KnowledgeBase, outcome: dict[str, Any], id: object = None) -> json_forms.Outcome:
    if not isinstance(id, str):
        raise Refusal(f"the body should be like {_OUTCOME.example}")
    with _refusals():
        entry = journal.outcome(id, outcome)
    return {"id": id, "outcome": entry.outcome, "new_values": entry.new_values}


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except NoSuchEntry as error:
        raise Refusal(str(error), HTTPStatus.NOT_FOUND) from None
    except JournalError as error:
        log.error("%s", error)  # with the path, which is for whoever runs the service
        failure = f"this was not kept, since the journal cannot be written: {error.reason}"
        raise Refusal(failure, HTTPStatus.SERVICE_UNAVAILABLE) from None
