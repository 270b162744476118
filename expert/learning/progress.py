"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # what is being done, and the share of it that is done


def quiet(work: str, done: float) -> None:
    """Shows no progress."""
