"""A neural expert-system shell. docs/python.md is the reference for these names."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .knowledge.errors import ExpertError

if TYPE_CHECKING:
    from .api.base import KnowledgeBase as KnowledgeBase
    from .api.loading import load as load
    from .api.loading import loads as loads
    from .api.loading import train as train

_HOMES = {
    "api.base": ["KnowledgeBase"],
    "api.loading": ["load", "loads", "train"],
    "api.authoring": ["draft"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = ["ExpertError", *_HOME_OF]

logging.getLogger("expert").addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'expert' has no attribute '{name}'")
    globals()[name] = found = getattr(import_module(f".{_HOME_OF[name]}", __name__), name)
    return found


def __dir__() -> list[str]:
    return __all__
