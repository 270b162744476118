"""Why a verdict is not the likeliest value, or is in doubt, in sentences."""

from ..inference.remarks import (
    Caveat,
    CostlyMistake,
    EarlierDoubt,
    EarlierEstimate,
    LikelierValue,
    OverruledNetwork,
    VetoedFavourite,
)
from ..knowledge.concepts import Answer, Concept, Several
from ..knowledge.model import Model
from ..knowledge.words import listed, numeral
from .estimates import rounded
from .results import Verdict
from .shares import sureness

_TIMES = {
    2: "twice",
    3: "three times",
    4: "four times",
    5: "five times",
    6: "six times",
    7: "seven times",
    8: "eight times",
    9: "nine times",
    10: "ten times",
}
RATIO_DECIMALS = 2


def caveat_sentences(model: Model, verdict: Verdict) -> tuple[str, ...]:
    return tuple(_caveat(model, verdict, remark) for remark in verdict.caveat_remarks)


def _caveat(model: Model, verdict: Verdict, remark: Caveat) -> str:
    goal = model.concepts[verdict.concept]
    match remark:
        case CostlyMistake():
            return _costly_mistake(goal, verdict.value, remark)
        case VetoedFavourite(value, rules):
            return f"The likeliest value would be {goal.call(value)}, but it is ruled out by {_rules(rules)}."
        case OverruledNetwork(rules, source, value):
            overruled = f"From {source or 'the evidence'} alone it would be {goal.call(value)}"
            return f"{overruled}, but that is overruled by {_rules(rules)}."
        case EarlierDoubt(name, value, chance):
            earlier = _fact(model.concepts[name], value)
            return f"It rests on an earlier verdict that is in doubt: {earlier}, with a chance of {sureness(chance)}."
        case EarlierEstimate(name, value, decimals):
            estimate = _fact(model.concepts[name], rounded(model.concepts[name], value, decimals))
            return f"It rests on an estimate that may be off: {estimate}."
        case LikelierValue(value, chance):
            rival = goal.call(value)
            standing = f"it probably includes {rival} too" if isinstance(goal, Several) else f"{rival} is likelier"
            return f"Counting what is still in doubt, {standing}, with a chance of {sureness(chance)}."


def _rules(names: tuple[str, ...]) -> str:
    return f"{'rules' if names[1:] else 'rule'} {listed(names)}"


def _fact(concept: Concept, value: Answer) -> str:
    return f"{concept.wording} is {concept.call(value)}"


def _costly_mistake(goal: Concept, value: Answer, mistake: CostlyMistake) -> str:
    verdict, likelier, feared = goal.call(value), goal.call(mistake.likelier), goal.call(mistake.feared)
    if mistake.feared != value:
        return (
            f"It is less likely than {likelier}, but safer: if the truth is {feared}, saying {likelier} costs "
            f"{numeral(mistake.cost_of_likelier)}, and saying {verdict} costs {numeral(mistake.cost_of_verdict)}."
        )
    standing = "unlikely" if len(goal.values) == 2 else f"less likely than {likelier}"
    if mistake.cost_of_false_alarm == 0:
        return f"It is {standing}, but a false alarm costs nothing."
    ratio = round(mistake.cost_of_likelier / mistake.cost_of_false_alarm, RATIO_DECIMALS)
    if ratio <= 1:  # it is ahead only by what the other values add
        return f"It is {standing}, but its mistakes cost less on average."
    times = _TIMES[int(ratio)] if ratio in _TIMES else f"{numeral(ratio)} times"
    return f"It is {standing}, but a miss costs {times} as much as a false alarm."
