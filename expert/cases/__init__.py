"""Reading and writing tables of cases, and assembling training sets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .assembling import clean, drop, move, patterns, shuffle, split, stats
    from .labelling import label

__all__ = ["clean", "drop", "label", "move", "patterns", "shuffle", "split", "stats"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'expert.cases' has no attribute '{name}'")
    return getattr(import_module(".labelling" if name == "label" else ".assembling", __name__), name)
