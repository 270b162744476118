"""Concepts, and the cells that hold what a case says of them.

Each type of concept is a class, which reads its answers, holds them in cells, and puts them on input nodes. A new type
is a new class here, and an entry in `TYPES`.
"""

from .base import (
    INAPPLICABLE,
    OPEN,
    UNKNOWN,
    Answer,
    Array,
    Band,
    Cell,
    Columns,
    Concept,
    Value,
    from_numpy,
    plain,
)
from .number import Number
from .partial import Among, Between, Partial
from .several import NONE_OF_THEM, SEPARATORS, Several
from .word import Word

TYPES: dict[str, type[Concept]] = {each.kind: each for each in (Word, Several, Number)}

__all__ = [
    "INAPPLICABLE",
    "NONE_OF_THEM",
    "OPEN",
    "SEPARATORS",
    "TYPES",
    "UNKNOWN",
    "Among",
    "Answer",
    "Array",
    "Band",
    "Between",
    "Cell",
    "Columns",
    "Concept",
    "Number",
    "Partial",
    "Several",
    "Value",
    "Word",
    "from_numpy",
    "plain",
]
