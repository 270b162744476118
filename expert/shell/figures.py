"""An evaluation as titled tables, for the terminal and the report alike."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..wording.sentences import percent

FAULTS = {"withheld": "answers withheld", "corrupted": "answers corrupted", "knocked_out": "hidden nodes knocked out"}


class Figure(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def score(measure: str, value: float | None) -> str:
    return percent(value, 1) if measure == "accuracy" or value is None else f"{value:.4g}"


def with_interval(measure: str, found: dict[str, Any]) -> str:
    if not found["cases"]:
        return "–"
    return f"{score(measure, found['score'])} ({' to '.join(score(measure, end) for end in found['interval'])})"


def figures(found: dict[str, Any]) -> Iterator[Figure]:
    measure = found["measure"]
    rows = [
        ["this knowledge base", with_interval(measure, found)],
        ["the majority guess" if measure == "accuracy" else "the median", score(measure, found["majority"])],
    ]
    rows += [["a decision tree", score(measure, found["tree"])]] * (found["tree"] is not None)
    rows += [["cases with no verdict", str(found["no_verdict"])]] * bool(found["no_verdict"])
    yield Figure(measure.capitalize(), ["", f"{measure} (95% interval)"], rows)
    if values := found.get("values"):
        rows = [
            [name, str(each["cases"]), percent(each["precision"], 1), percent(each["recall"], 1)]
            for name, each in values.items()
        ]
        yield Figure("Precision and recall", ["value", "cases", "precision", "recall"], rows)
    if (matrix := found.get("confusion")) and len(matrix) <= 40:
        short = sum(map(len, values or ())) > 60
        names = [f"{place} {name}" if short else name for place, name in enumerate(values or (), 1)]
        header = [str(place) if short else name for place, name in enumerate(names, 1)] + ["none"] * bool(
            found["no_verdict"]
        )
        rows = [[name, *(str(n or "·") for n in row[: len(header)])] for name, row in zip(names, matrix)]
        yield Figure("Confusion matrix", ["true \\ said", *header], rows)
    if calibration := found.get("calibration"):
        rows = [
            [percent(each["confidence"], 1), percent(each["accuracy"], 1), str(each["cases"])]
            for each in calibration["bins"]
        ]
        yield Figure(
            f"Calibration: expected error {calibration['error']:.3f}", ["confidence", "accuracy", "cases"], rows
        )
    if groups := found.get("by"):
        yield Figure(
            "By subgroup",
            ["group", "cases", measure],
            [[name, str(each["cases"]), with_interval(measure, each)] for name, each in groups.items()],
        )
    faults = found["faults"]
    rows = [[FAULTS[fault], *(score(measure, each["score"]) for each in points)] for fault, points in faults.items()]
    yield Figure("Tolerance of faults", ["share of", *(percent(each["share"]) for each in faults["withheld"])], rows)
    if replays := found["consultations"]:
        rows = [
            [
                f"{each['certainty']:g}",
                f"{each['questions']:.1f}",
                score(measure, each["score"]),
                percent(each["same_as_full"], 1),
            ]
            for each in replays
        ]
        yield Figure(
            f"Consultations replayed on {replays[0]['cases']} cases",
            ["certainty", "questions", measure, "same as the full verdict"],
            rows,
        )
