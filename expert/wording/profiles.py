"""Profiles in their author's own words."""

from ..inference.remarks import ProfileContrast
from ..knowledge.concepts import Answer, Concept, Number
from ..knowledge.frequencies import amount, word_for
from ..knowledge.model import Model
from ..knowledge.profiles import Column, Sign
from ..knowledge.words import numeral

AUTHORS_OWN = "The chances are the author's own: too few cases have tested them."
PERCENT_DECIMALS = 1


def how_often(cell: str) -> str:
    """A word, or a percentage."""
    return word_for(cell) or f"{numeral(round(100 * (amount(cell) or 0), PERCENT_DECIMALS))}%"


def level_name(concept: Concept, sign: Sign, level: int) -> str:
    """As a header would have it."""
    if sign.member is not None:
        return f"{concept.name} {'has' if level else 'lacks'} {concept.names[sign.member]}"
    if not isinstance(concept, Number):
        return f"{concept.name}={concept.names[level]}"
    ends = []
    if level > 0:
        limit, included = sign.cuts[level - 1]
        ends.append(f"{'>=' if included else '>'} {numeral(limit)}")
    if level < len(sign.cuts):
        limit, excluded = sign.cuts[level]
        ends.append(f"{'<' if excluded else '<='} {numeral(limit)}")
    return f"{concept.name} {' and '.join(ends)}"


def _sign_in_words(concept: Concept, sign: Sign, column: Column) -> str:
    """As in `noise whine`, `leak` or `temperature over 80 °C`."""
    if isinstance(concept, Number):
        if column.levels[0] == 0:
            limit, excluded = sign.cuts[column.levels[-1]]
            side = "under" if excluded else "at most"
        else:
            limit, included = sign.cuts[column.levels[0] - 1]
            side = "at least" if included else "over"
        return f"{concept.wording} {side} {concept.say(limit)}"
    value = column.levels[0] if sign.member is None else sign.member
    if sign.member is None and len(concept.values) == 2 and concept.vocabulary.find("yes") == [value]:
        return concept.wording
    return f"{concept.wording} {concept.call(concept.names[value])}"


def _clause(cell: str, verb: str) -> str:
    return f"{word_for(cell)} {verb}" if word_for(cell) else f"{verb} {how_often(cell)} of the time"


def contrast(model: Model, goal: str, value: Answer, remark: ProfileContrast) -> str:
    concept, column = model.concepts[goal], remark.column
    sign = _sign_in_words(model.concepts[remark.sign.concept], remark.sign, column)
    own, rivals = (column.cells[concept.names.index(str(each))] for each in (value, remark.rival))
    said = (
        f"{concept.call(value)} {_clause(own, f'has {sign}')}; {concept.call(remark.rival)} {_clause(rivals, 'does')}."
    )
    opening = "By the profiles," if remark.favours else "Yet by the profiles,"
    return f"{opening} {said}" if remark.present else f"{opening} {said} This case does not."
