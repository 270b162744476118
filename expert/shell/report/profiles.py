"""A network's profiles as JSON, and as tables for the terminal and the page."""

from collections.abc import Iterator, Mapping
from typing import Any

from ...knowledge.concepts import Concept
from ...knowledge.profiles import Profiles
from ...knowledge.weights import Discrepancy, TrainingReport
from ...knowledge.words import count
from ...wording.profiles import how_often, level_name
from ...wording.shares import percent
from .layout import Figure

WHOLE_UP_TO = 1200  # cells, a few screens; of a larger table, a corner is shown
VALUES_SHOWN, SIGNS_SHOWN = 8, 40  # in that corner: about a screenful
MOST_DISCREPANCIES = 20  # likewise

Description = dict[str, Any]


def describe(profiles: Profiles, concepts: Mapping[str, Concept], report: TrainingReport | None) -> Description:
    found_worth = report.worth if report else None
    return {
        "goal": profiles.goal,
        "shares": dict(zip(concepts[profiles.goal].names, profiles.shares)),
        "cells": {column.header: list(column.cells) for sign in profiles.signs for column in sign.columns},
        "worth": profiles.worth or found_worth,
        "worth_given": profiles.worth is not None,
        "cases": report.cases if report else 0,
        "discrepancies": [_discrepancy(each, profiles, concepts) for each in (report.discrepancies if report else ())],
    }


def _discrepancy(found: Discrepancy, profiles: Profiles, concepts: Mapping[str, Concept]) -> Description:
    sign = profiles.signs[found.sign]
    cells = [column.cells[found.value] for column in sign.columns if column.levels == (found.level,)]
    return {
        "value": concepts[profiles.goal].names[found.value],
        "sign": level_name(concepts[sign.concept], sign, found.level),
        "cell": cells[0] if cells else None,  # None where no one column is about this level
        "expected": sign.chances[found.value][found.level],
        "observed": found.share,
        "cases": found.cases,
    }


def figures(profiles: Description, everything: bool) -> Iterator[Figure]:
    yield _table(profiles, everything)
    if found := profiles["discrepancies"]:
        shown = found if everything else found[:MOST_DISCREPANCIES]
        header = (profiles["goal"], "sign", "the author", "the cases", "difference", "out of")
        rest = f" --all prints all {len(found):,}." if len(shown) < len(found) else ""
        caption = f"The clearest come first. Mend the table, or the cases.{rest}"
        yield Figure("Where the cases disagree with the author", header, list(map(_row, shown)), caption=caption)


def _table(profiles: Description, everything: bool) -> Figure:
    """It is turned on its side, since most tables have more signs than values."""
    values, signs = list(profiles["shares"]), list(profiles["cells"])
    caption = _worth(profiles)
    if not everything and len(values) * len(signs) > WHOLE_UP_TO:
        caption += f" --all prints all {count(len(values), 'value')} and {count(len(signs), 'sign')}."
        values, signs = values[:VALUES_SHOWN], signs[:SIGNS_SHOWN]
    rows = [["share", *(percent(profiles["shares"][value], 1) for value in values)]]
    rows += [[sign, *profiles["cells"][sign][: len(values)]] for sign in signs]
    return Figure(f"Profiles of {profiles['goal']}", ["sign", *values], rows, caption=f"A blank is rarely. {caption}")


def _worth(profiles: Description) -> str:
    if profiles["worth"] is None:
        return "What a row is worth will be found from the cases."
    why = "as the author says" if profiles["worth_given"] else "by how well the cases agree with the table"
    cases = "case" if profiles["worth"] == 1 else "cases"
    return f"A row is worth {round(profiles['worth'], 1):g} {cases}, {why}."


def _row(found: Description) -> list[str]:
    expected = percent(found["expected"])
    said = expected if found["cell"] is None else how_often(found["cell"])
    points = round(100 * found["observed"]) - round(100 * found["expected"])
    author = expected if said == expected else f"{said} ({expected})"
    observed, cases = percent(found["observed"]), count(found["cases"], "case")
    return [found["value"], found["sign"], author, observed, f"{points:+} points", cases]
