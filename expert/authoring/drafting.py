"""A first knowledge base, read off a table. Every guess is said aloud, for the author to confirm."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import Any

from ..cases.table import Table
from ..knowledge.errors import ExpertError
from ..knowledge.words import count, fold, listed, printable, quoted
from ..language.source import Document
from .columns import FEW, ColumnProfile

COMMENT_WIDTH = 116
# What is put in a column that is otherwise left blank -> what the blank says.
_OPPOSITE_OF_TICK = {
    **dict.fromkeys(("yes", "x", "✓", "✔", "√", "checked", "ticked"), "no"),
    "y": "n",
    "true": "false",
    "1": "0",
    "present": "absent",
    "是": "否",
    "有": "无",
    "sim": "não",
    "sì": "no",
    "si": "no",
    "sí": "no",
    "oui": "non",
    "ja": "nein",
    "بله": "خیر",
}


@dataclass
class Draft:
    document: Document = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def draft(table: Table, goals: list[str], given: Document | None = None, literal: bool = False) -> Draft:
    """`given` holds concepts that need no guess. With `literal`, every column of numbers is a number, and is kept."""
    _check_readable(table)
    places = [table.place(goal) for goal in goals]
    concepts: Document = {}
    notes: list[str] = []
    for place in [*(at for at in range(len(table.names)) if at not in places), *places]:
        column = ColumnProfile(table, place, place in places)
        name = column.name
        if known := (given or {}).get(name, _number(column) if literal and column.numeric else None):
            concepts[name] = known
        elif (reason := column.why_useless()) and not _is_ticks(column):
            if column.is_goal:
                raise ExpertError(f"`{name}` cannot be the goal: it {reason}")
            notes.append(f"left out {f'`{name}`' if name else f'column {place + 1}'}: it {reason}")
        elif name in concepts:
            raise ExpertError(f"`{name}` stands twice in {table.origin}\n  help: remove or rename one")
        else:
            concepts[name] = _concept(column, notes)
    outputs = [table.names[place].strip() for place in places]
    if len(concepts) == len(outputs):
        raise ExpertError("\n  ".join([f"{table.origin} has no column to learn {quoted(outputs)} from", *notes]))
    if numeric := [name for name, keys in concepts.items() if "type" in keys]:
        notes.append(f"read as numbers: {quoted(numeric)}; give `values` to any that holds codes")
    network = {"inputs": [name for name in concepts if name not in outputs], "outputs": outputs}
    title = listed(outputs).replace("_", " ")
    return Draft({"title": title[:1].upper() + title[1:], "concepts": concepts, "networks": {"main": network}}, notes)


def _check_readable(table: Table) -> None:
    if not len(table):
        raise ExpertError(f"{table.origin} has no cases")
    if table.guess and table.guess.doubtful:  # there are no declared words yet that would show a wrong guess
        raise ExpertError(
            f"{table.origin} is not UTF-8, and has too little text to tell its encoding; it might be "
            f"{table.guess.encoding}\n  help: name it with --encoding, such as cp1252, gb18030 or shift_jis; "
            "or save the file as UTF-8"
        )


def as_comments(notes: list[str]) -> str:
    lines = [line for note in notes for line in textwrap.wrap(printable(note), COMMENT_WIDTH, subsequent_indent="  ")]
    return "".join(f"# {line}\n" for line in lines) + "\n" if lines else ""


def _is_ticks(column: ColumnProfile) -> bool:
    """Whether it holds `yes` or the like where something is so, and is empty elsewhere."""
    one_word = len(column.spellings) == 1 and fold(column.spellings[0][0]) in _OPPOSITE_OF_TICK
    return bool(column.name) and one_word and column.blanks[""] > 0 and not column.lists


def _number(column: ColumnProfile) -> dict[str, Any]:
    return {"type": "number", "unit": column.unit} if column.unit else {"type": "number"}


def _concept(column: ColumnProfile, notes: list[str]) -> dict[str, Any]:
    name = column.name
    if marks := [word for word in column.blanks if word]:
        notes.append(f"`{name}`: read {quoted(marks)} as blank")
    if _is_ticks(column):
        tick = column.spellings[0][0]
        opposite = _OPPOSITE_OF_TICK[fold(tick)]
        notes.append(f"`{name}`: took its empty cells to mean `{opposite}`; if they mean unknown, remove `blank`")
        return {"values": [opposite, tick], "blank": opposite}
    if column.is_goal and column.blanks:
        notes.append(f"{count(column.blanks.total(), 'case')} with a blank `{name}` will be skipped")
    if column.named_as_identifier and len(column.spellings) > FEW and not column.is_goal:
        notes.append(f"kept `{name}`, since its values repeat; if it only names a person or a thing, remove it")
    if not _is_amount(column):
        return _words(column, notes)
    if column.ranges:
        notes.append(f"`{name}`: read {quoted(sorted(column.ranges), most=3)} as partly known numbers")
    if column.stray:
        notes.append(
            f"`{name}`: read as a number, though it holds the stray text {quoted(column.stray)}; mend "
            "those cells, or use --bad-cells unknown"
        )
    return _number(column)


def _is_amount(column: ColumnProfile) -> bool:
    if not column.numeric or column.codes:
        return False
    if column.stray or column.ranges or (column.unit and len(column.spellings) > 2):
        return True
    classes = column.is_goal and column.whole and len(column.spellings) <= FEW
    return len(column.spellings) != 2 and not classes


def _like_partly_known(values: list[str]) -> list[str]:
    """Those that only name other values, as `g or a` does. Of two values, `not b` is just the other one."""
    plain = set(values) if len(values) > 2 else set()
    return [
        value
        for value in values
        if (parts := value.removeprefix("not ").split(" or ")) != [value] and plain >= set(parts)
    ]


def _words(column: ColumnProfile, notes: list[str]) -> dict[str, Any]:
    name, values = column.name, [each[0] for each in column.spellings]
    values.sort(key=lambda word: (column.amounts.get(word, math.inf), fold(word), word))
    if column.numeric:
        what = "codes" if column.codes else f"only the numbers {listed(values)}"
        notes.append(f"`{name}`: read as words, since it holds {what}")
    elif column.amounts and (others := [*column.stray, *sorted(column.ranges)]):
        notes.append(f"`{name}`: read as words, since it holds {quoted(others[:3])} among its numbers")
    if vague := [] if column.lists else _like_partly_known(values):
        notes.append(f"`{name}`: kept {quoted(vague, most=3)} among its values; remove any that means partly known")
    if column.case_matters:
        notes.append(f"`{name}`: kept apart values that differ only in letter case; remove any that is a slip")
    notes += [f"`{name}`: took {quoted(each)} as one value" for each in column.spellings if len(each) > 1]
    return {"values": values, "several": True} if column.lists else {"values": values}
