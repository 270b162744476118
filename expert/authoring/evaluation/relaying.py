"""Python's warnings, brought back from worker processes, so that the caller hears them however the work is shared."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..workers import Workers

Raised = tuple[str, type[Warning], str, int]  # the text, its category, and the file and line that it came from


def relayed(workers: Workers, title: str, work: Callable[..., Any], tasks: Sequence[Sequence[Any]]) -> Iterator[Any]:
    """As `Workers.map`."""
    already_shown: dict[Any, Any] = {}
    for result, raised in workers.map(title, _with_warnings, [(work, *task) for task in tasks]):
        for text, category, file, line in raised:
            warnings.warn_explicit(text, category, file, line, registry=already_shown)
        yield result


def _with_warnings(work: Callable[..., Any], *arguments: Any) -> tuple[Any, list[Raised]]:
    if threading.current_thread() is not threading.main_thread():  # catching warnings is not safe across threads
        return work(*arguments), []
    with warnings.catch_warnings(record=True) as caught:
        result = work(*arguments)
    return result, [(str(each.message), each.category, each.filename, each.lineno) for each in caught]
