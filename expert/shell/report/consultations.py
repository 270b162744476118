"""The tables of replayed consultations."""

from collections.abc import Iterator

from ...knowledge.words import count
from .layout import NOTHING, Figure, Measures, amount, area, percent, score, without_empty_columns

DEFAULT_CERTAINTY = 0.99  # that of `consult`; a test keeps the two equal


def consultation_figures(measures: Measures) -> Iterator[Figure]:
    stops = measures["consultations"]
    yield _by_certainty(stops)
    yield _at_the_stop(measures)
    usual = next(stop for stop in stops if stop["certainty"] == DEFAULT_CERTAINTY)
    if usual["agreement"]:
        yield _by_value(usual, measures["all_answers"])


def _by_certainty(stops: list[Measures]) -> Figure:
    rows = [
        {
            "certainty": f"{stop['certainty']:g}",
            "questions": f"{stop['questions']:.1f}",
            "their cost": amount(stop["cost"]),
            "same as the full verdict": percent(stop["same_as_full"]),
            "for the worst value": _worst(stop["agreement"]),
        }
        for stop in stops
    ]
    caption = "The full verdict is the one that all the answers give."
    if stops[0]["agreement"]:
        caption += " Rare verdicts and mistakes are oversampled, then weighted back."
    else:
        caption += " A number within the tolerance is the same."
    return without_empty_columns(f"Consultations replayed on {count(stops[0]['cases'], 'case')}", rows, caption)


def _worst(agreement: dict[str, Measures]) -> str:
    given = [name for name, each in agreement.items() if each["cases"]]
    if not given:
        return NOTHING
    name = min(given, key=lambda name: agreement[name]["share"])
    worst = agreement[name]
    if worst["share"] == 1:
        return percent(1)
    return f"{percent(worst['share'])} (`{name}`, {count(worst['cases'], 'case')})"


def _at_the_stop(measures: Measures) -> Figure:
    measure = measures["measure"]
    stops = {f"{stop['certainty']:g}": stop for stop in measures["consultations"]}
    rows = []
    for name, stop in (stops | {"all answers": measures["all_answers"]}).items():
        confidence = stop["confidence"] or {"stated": None, "right": None}
        every_case_has_one = confidence["right"] == stop["score"]
        rows.append(
            {
                "certainty": name,
                measure: score(measure, stop["score"]),
                "stated confidence": percent(confidence["stated"]),
                "right, where stated": NOTHING if every_case_has_one else percent(confidence["right"]),
                "within tolerance": percent(stop["within_tolerance"]),
                "inside the interval": percent(stop["coverage"] and stop["coverage"]["inside"]),
                "its width": amount(stop["coverage"] and stop["coverage"]["width"]),
                "AUC": area(stop["auc"] and stop["auc"]["overall"]),
                "cost of mistakes": amount(stop["mistake_cost"]),
            }
        )
    caption = "Every row is from the replayed cases, so the last may differ from the figures for all cases."
    return without_empty_columns("Where the consultations stop", rows, caption)


def _by_value(stop: Measures, all_answers: Measures) -> Figure:
    rows = [
        {
            "value": name,
            "full verdicts": str(each["cases"]),
            "agreement": percent(each["share"]),
            "AUC at the stop": area(stop["auc"] and stop["auc"]["values"][name]),
            "AUC with all answers": area(all_answers["auc"] and all_answers["auc"]["values"][name]),
        }
        for name, each in stop["agreement"].items()
    ]
    caption = "Of the replayed cases to which all the answers give a value, the share that get it from a consultation."
    return without_empty_columns(f"Agreement for each value, at certainty {stop['certainty']:g}", rows, caption)
