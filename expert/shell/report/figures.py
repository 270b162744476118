"""Titled tables, for the terminal and the page alike: those of an evaluation, and of fusions, panels and rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...wording import sentences

FAULTS = {"withheld": "answers withheld", "corrupted": "answers corrupted", "knocked_out": "hidden nodes knocked out"}
CONFUSION_VALUES = 40  # a larger confusion matrix cannot be read, and is left out
HEADER_CHARACTERS = 60  # where the values' names take more, the matrix's columns are numbered

Measures = dict[str, Any]  # one goal's part of an evaluation
Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    series: Mapping[str, Sequence[Point]]
    x_title: str
    y_title: str
    log: bool = False  # on both axes


@dataclass(frozen=True)
class Figure:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    chart: Chart | None = None  # which only the page draws


def _percent(share: float | None) -> str:
    return sentences.percent(share, 1)


def score(measure: str, value: float | None) -> str:
    return _percent(value) if measure == "accuracy" or value is None else f"{value:.4g}"


def with_interval(measure: str, result: dict[str, Any]) -> str:
    if not result["cases"]:
        return "–"
    interval = " to ".join(score(measure, end) for end in result["interval"])
    return f"{score(measure, result['score'])} ({interval})"


def figures(measures: Measures) -> Iterator[Figure]:
    yield _baselines(measures)
    if measures.get("values"):
        yield _precision_and_recall(measures)
    if measures.get("confusion") and len(measures["confusion"]) <= CONFUSION_VALUES:
        yield _confusion_matrix(measures)
    if measures.get("calibration"):
        yield _calibration(measures)
    if measures.get("by"):
        yield _subgroups(measures)
    yield _fault_tolerance(measures)
    if measures["consultations"]:
        yield _consultations(measures)


def _baselines(measures: Measures) -> Figure:
    measure = measures["measure"]
    guess = "the majority guess" if measure == "accuracy" else "the median"
    rows = [("this knowledge base", with_interval(measure, measures)), (guess, score(measure, measures["majority"]))]
    if measures["tree"] is not None:
        rows.append(("a decision tree", score(measure, measures["tree"])))
    if measures["no_verdict"]:
        rows.append(("cases with no verdict", str(measures["no_verdict"])))
    return Figure(measure.capitalize(), ("", f"{measure} (95% interval)"), rows)


def _precision_and_recall(measures: Measures) -> Figure:
    rows = [
        (name, str(each["cases"]), _percent(each["precision"]), _percent(each["recall"]))
        for name, each in measures["values"].items()
    ]
    return Figure("Precision and recall", ("value", "cases", "precision", "recall"), rows)


def _confusion_matrix(measures: Measures) -> Figure:
    row_names = list(measures["values"])
    column_names = list(row_names)
    if sum(map(len, row_names)) > HEADER_CHARACTERS:
        column_names = [str(number) for number in range(1, len(row_names) + 1)]
        row_names = [f"{number} {name}" for number, name in zip(column_names, row_names)]
    if measures["no_verdict"]:
        column_names.append("none")
    rows = []
    for name, counts in zip(row_names, measures["confusion"]):
        rows.append([name, *(str(n or "·") for n in counts[: len(column_names)])])
    return Figure("Confusion matrix", ["true \\ said", *column_names], rows)


def _calibration(measures: Measures) -> Figure:
    bins = measures["calibration"]["bins"]
    rows = [(_percent(each["confidence"]), _percent(each["accuracy"]), str(each["cases"])) for each in bins]
    points = [(each["confidence"], each["accuracy"]) for each in bins]
    chart = Chart({"measured": points, "perfect": [(0, 0), (1, 1)]}, x_title="confidence", y_title="accuracy")
    title = f"Calibration: expected error {measures['calibration']['error']:.3f}"
    return Figure(title, ("confidence", "accuracy", "cases"), rows, chart)


def _subgroups(measures: Measures) -> Figure:
    measure = measures["measure"]
    rows = [(name, str(each["cases"]), with_interval(measure, each)) for name, each in measures["by"].items()]
    return Figure("By subgroup", ("group", "cases", measure), rows)


def _fault_tolerance(measures: Measures) -> Figure:
    measure = measures["measure"]
    shares = [sentences.percent(trial["share"]) for trial in measures["faults"]["withheld"]]
    rows = []
    series = {}
    for fault, trials in measures["faults"].items():
        rows.append([FAULTS[fault], *(score(measure, trial["score"]) for trial in trials)])
        points = [(trial["share"], trial["score"]) for trial in trials if trial["score"] is not None]
        series[FAULTS[fault]] = [(0, measures["score"]), *points]
    chart = None if measures["score"] is None else Chart(series, x_title="share", y_title=measure)
    return Figure("Tolerance of faults", ["share of", *shares], rows, chart)


def _consultations(measures: Measures) -> Figure:
    measure = measures["measure"]
    replays = measures["consultations"]
    rows = [
        (
            f"{each['certainty']:g}",
            f"{each['questions']:.1f}",
            score(measure, each["score"]),
            _percent(each["same_as_full"]),
        )
        for each in replays
    ]
    header = ("certainty", "questions", measure, "same as the full verdict")
    return Figure(f"Consultations replayed on {replays[0]['cases']} cases", header, rows)


def knowledge_figures(kb: dict[str, Any]) -> Iterator[Figure]:
    """The fusions, panels and rules in what `structure.describe` gives."""
    for name, fusion in kb["fusions"].items():
        title = f"Fusion {name} concludes {fusion['concludes']} by {fusion['rule'].title()}'s rule"
        rows = [(network, f"{share:.2f}") for network, share in fusion["credibility"].items()]
        yield Figure(title, ("network", "credibility"), rows)
    for name, panel in kb["panels"].items():
        yield _panel(name, panel)
    if kb["rules"]:
        yield Figure("Rules", ("name", "rule"), list(kb["rules"].items()))


def _panel(name: str, panel: dict[str, Any]) -> Figure:
    experts = [f"{expert} ({share:g})" for expert, share in panel["experts"].items()]
    rows = []
    for score_name, indicators in panel["weights"].items():
        for indicator, weights in indicators.items():
            by_expert = [f"{weight:.3f}" for weight in weights["experts"]]
            rows.append([score_name, indicator, *by_expert, f"{weights['fused']:.3f}"])
    return Figure(f"Panel {name}", ["score", "indicator", *experts, "fused"], rows)
