"""Titled tables, for the terminal and the page alike: those of an evaluation, and of fusions, panels and rules."""

from collections.abc import Iterator
from typing import Any

from ...knowledge.words import count
from ...wording import sentences
from .consultations import consultation_figures
from .layout import Chart, Figure, Measures, amount, area, percent, score, with_interval, without_empty_columns

FAULTS = {"withheld": "answers withheld", "corrupted": "answers corrupted", "knocked_out": "hidden nodes knocked out"}
BASELINES = {"majority": "the majority guess", "cheapest": "the cheapest single verdict", "tree": "a decision tree"}
CONFUSION_VALUES = 40  # a larger confusion matrix cannot be read, and is left out
HEADER_CHARACTERS = 60  # where the values' names take more, the matrix's columns are numbered


def figures(measures: Measures) -> Iterator[Figure]:
    yield _baselines(measures)
    if measures["coverage"]:
        yield _coverage(measures)
    if measures["mistake_cost"] is not None:
        yield _mistake_costs(measures)
    if measures.get("values"):
        yield _precision_and_recall(measures)
    if measures.get("confusion") and len(measures["confusion"]) <= CONFUSION_VALUES:
        yield _confusion_matrix(measures)
    if measures.get("calibration"):
        yield _calibration(measures)
    if measures.get("by"):
        yield _subgroups(measures)
        if measures.get("values"):
            yield _verdict_rates(measures)
    yield _fault_tolerance(measures)
    if measures["within_tolerance"] is not None:
        yield _unmoved_by_faults(measures)
    if measures["consultations"]:
        yield from consultation_figures(measures)


def _baselines(measures: Measures) -> Figure:
    measure = measures["measure"]
    guess = "the majority guess" if measure == "accuracy" else "the median"
    header = ["", f"{measure} (95% interval)"]
    rows = [["this knowledge base", with_interval(measure, measures)], [guess, score(measure, measures["majority"])]]
    if measures["tree"] is not None:
        rows.append(["a decision tree", score(measure, measures["tree"])])
    if "rmse" in measures:
        header.append("root mean square error")
        of_baselines = measures["baseline_rmse"]
        for row, error in zip(rows, [measures["rmse"], of_baselines["majority"], of_baselines.get("tree")]):
            row.append(amount(error))
    if measures["no_verdict"]:
        rows.append(["cases with no verdict", str(measures["no_verdict"]), ""][: len(header)])
    caption = ""
    if measures["within_tolerance"] is not None:
        share, tolerance = percent(measures["within_tolerance"]), amount(measures["tolerance"])
        caption = f"In {share} of the cases, the verdict is within its tolerance ({tolerance}) of the truth."
    return Figure(measure.capitalize(), header, rows, caption=caption)


def _coverage(measures: Measures) -> Figure:
    trials = {"none": measures["coverage"]}
    trials |= {sentences.percent(each["share"]): each["coverage"] for each in measures["faults"]["withheld"]}
    rows = [(name, percent(each["inside"]), amount(each["width"])) for name, each in trials.items() if each]
    caption = "A verdict's interval is meant to hold the truth nine times in ten, however much is known."
    return Figure("Prediction intervals", (FAULTS["withheld"], "truths inside", "mean width"), rows, caption=caption)


def _mistake_costs(measures: Measures) -> Figure:
    rows = [("this knowledge base", amount(measures["mistake_cost"]))]
    rows += [(BASELINES[name], amount(cost)) for name, cost in measures["baseline_costs"].items()]
    return Figure("Cost of mistakes", ("", "mean for a case"), rows)


def _precision_and_recall(measures: Measures) -> Figure:
    header = ["value", "cases", "precision", "recall"]
    rows = [
        [name, str(each["cases"]), percent(each["precision"]), percent(each["recall"])]
        for name, each in measures["values"].items()
    ]
    if not (auc := measures["auc"]):
        return Figure("Precision and recall", header, rows)
    rows = [[*row, area(each)] for row, each in zip(rows, auc["values"].values())]
    some = "" if auc["cases"] == measures["cases"] else f", on the {count(auc['cases'], 'case')} with probabilities"
    caption = f"AUC is {area(auc['overall'])} overall{some}. It is 1 for a perfect ranking, and 0.5 for a guess."
    return Figure("Precision and recall, and AUC", [*header, "AUC"], rows, caption=caption)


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
    rows = [(percent(each["confidence"]), percent(each["accuracy"]), str(each["cases"])) for each in bins]
    points = [(each["confidence"], each["accuracy"]) for each in bins]
    chart = Chart({"measured": points, "perfect": [(0, 0), (1, 1)]}, x_title="confidence", y_title="accuracy")
    title = f"Calibration: expected error {measures['calibration']['error']:.3f}"
    return Figure(title, ("confidence", "accuracy", "cases"), rows, chart)


def _subgroups(measures: Measures) -> Figure:
    measure = measures["measure"]
    rows = [
        {
            "group": name,
            "cases": str(each["cases"]),
            measure: with_interval(measure, each),
            "within tolerance": percent(each["within_tolerance"]),
        }
        for name, each in measures["by"].items()
    ]
    return without_empty_columns("By subgroup", rows)


def _verdict_rates(measures: Measures) -> Figure:
    groups = measures["by"]
    header = ["group", "cases", *(f"said {name}" for name in measures["values"])]
    rows = [[name, str(each["size"]), *map(percent, each["verdicts"].values())] for name, each in groups.items()]
    if any(each["undecided"] for each in groups.values()):
        header.append("no verdict")
        rows = [[*row, percent(each["undecided"])] for row, each in zip(rows, groups.values())]
    return Figure("Rate of each verdict, by subgroup", header, rows)


def _fault_header(measures: Measures) -> list[str]:
    return ["share of", *(sentences.percent(trial["share"]) for trial in measures["faults"]["withheld"])]


def _fault_tolerance(measures: Measures) -> Figure:
    measure = measures["measure"]
    rows = []
    series = {}
    for fault, trials in measures["faults"].items():
        rows.append([FAULTS[fault], *(score(measure, trial["score"]) for trial in trials)])
        points = [(trial["share"], trial["score"]) for trial in trials if trial["score"] is not None]
        series[FAULTS[fault]] = [(0, measures["score"]), *points]
    chart = None if measures["score"] is None else Chart(series, x_title="share", y_title=measure)
    return Figure("Tolerance of faults", _fault_header(measures), rows, chart)


def _unmoved_by_faults(measures: Measures) -> Figure:
    rows = [
        [FAULTS[fault], *(percent(trial["same_as_full"]) for trial in trials)]
        for fault, trials in measures["faults"].items()
    ]
    caption = "A number that moves by no more than its tolerance is the same."
    return Figure("The same verdict in spite of faults", _fault_header(measures), rows, caption=caption)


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
