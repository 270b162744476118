"""The root of every error that a user can cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExpertError(Exception):
    """A fault in a knowledge base, a table or an answer. The message names the cause."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        help = (
            f"run `pip install '.[{extra}]'` in the project's folder, or `pip install 'expert[{extra}] @ "
            "git+URL'` with its URL"
        )
        raise ExpertError(
            f"this needs the `{extra}` extra, and {error.name} is not installed\n  help: {help}"
        ) from None
