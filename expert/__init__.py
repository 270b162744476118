"""A neural expert-system shell. docs/python.md is the reference for these names."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .knowledge.errors import ExpertError

if TYPE_CHECKING:
    from . import cases as cases
    from .api.authoring import check as check
    from .api.authoring import convert as convert
    from .api.authoring import diff as diff
    from .api.authoring import draft as draft
    from .api.authoring import evaluate as evaluate
    from .api.authoring import rules as rules
    from .api.authoring import tune as tune
    from .api.base import KnowledgeBase as KnowledgeBase
    from .api.consultations import Explanation as Explanation
    from .api.consultations import Question as Question
    from .api.consultations import Turn as Turn
    from .api.estimator import ExpertClassifier as ExpertClassifier
    from .api.journal import Journal as Journal
    from .api.loading import load as load
    from .api.loading import loads as loads
    from .api.loading import train as train
    from .api.partitions import decide_partitions as decide_partitions
    from .api.tables import filled as filled
    from .api.tables import read_table as read_table
    from .api.verdicts import Decision as Decision
    from .api.verdicts import Decisions as Decisions
    from .api.verdicts import Verdict as Verdict
    from .api.verdicts import Verdicts as Verdicts
    from .cases.table import Table as Table
    from .cases.writers import write_table as write_table
    from .inference.evidence.combination import Evidence as Evidence
    from .inference.evidence.combination import combine as combine
    from .knowledge.concepts import Concept as Concept
    from .shell.web.app import create_app as create_app

_HOMES = {
    "api.base": ["KnowledgeBase"],
    "api.loading": ["load", "loads", "train"],
    "api.authoring": ["check", "convert", "diff", "draft", "evaluate", "rules", "tune"],
    "api.journal": ["Journal"],
    "api.tables": ["filled", "read_table"],
    "api.partitions": ["decide_partitions"],
    "api.estimator": ["ExpertClassifier"],
    "cases.table": ["Table"],
    "cases.writers": ["write_table"],
    "api.consultations": ["Explanation", "Question", "Turn"],
    "inference.evidence.combination": ["Evidence", "combine"],
    "api.verdicts": ["Decision", "Decisions", "Verdict", "Verdicts"],
    "knowledge.concepts": ["Concept"],
    "shell.web.app": ["create_app"],
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = [
    "ExpertError",
    *(name for name in _HOME_OF if name not in ("ExpertClassifier", "create_app")),
]  # those need extras

logging.getLogger("expert").addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name == "cases":
        return import_module(".cases", __name__)
    if name not in _HOME_OF:
        raise AttributeError(f"module 'expert' has no attribute '{name}'")
    globals()[name] = found = getattr(import_module(f".{_HOME_OF[name]}", __name__), name)
    return found


def __dir__() -> list[str]:
    return __all__
