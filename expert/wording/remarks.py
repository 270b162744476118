"""Each typed remark as a sentence."""

from ..inference.remarks import (
    Disagreement,
    GuardsQuestion,
    IgnoredAnswer,
    NeededByNetwork,
    NeededByRules,
    Notice,
    OutsideTheCases,
    Purpose,
    RequiredAnswer,
    TellsApart,
    UnlikePastCases,
    UnseenAnswers,
    View,
)
from ..knowledge.concepts import Concept
from ..knowledge.model import Model
from ..knowledge.words import listed, numeral, quoted

RULES_NAMED = 4


def notice(model: Model, remark: Notice) -> str:
    match remark:
        case IgnoredAnswer(name):
            return f"`{name}` does not apply to this case, so its answer was ignored"
        case RequiredAnswer(name):
            return f"`{name}` is required: no network concludes without it"
        case OutsideTheCases(name, low, high):
            return f"`{name}` is outside the {numeral(low)} to {numeral(high)} that the cases covered"
        case UnseenAnswers(answers):
            unseen = "no past case had " + " with ".join(f"`{name}` = {value}" for name, value in answers)
            return f"this case is unfamiliar: {unseen}" if len(answers) > 1 else unseen
        case UnlikePastCases(name, value, question):
            past = f"the past cases with `{name}` = {value}"
            return f"this case is unlike {past}, above all in `{question}`, so the confidence is lowered"
        case Disagreement(name, views):
            return f"the evidence on `{name}` disagrees: {listed(_view(model.concepts[name], each) for each in views)}"


def _view(concept: Concept, view: View) -> str:
    value = concept.say(view.value)
    return f"`{view.source}` says {f'not {value}' if view.against else value}"


def purpose(model: Model, remark: Purpose) -> str:
    match remark:
        case GuardsQuestion(name):
            return f"It shows whether to ask about {model.concepts[name].wording}."
        case NeededByRules(rules):
            first, *others = rules
            needs = f"Rule `{first}` needs it: {model.rules[model.rule_places[first]].text}."
            verb = "does" if len(others) == 1 else "do"
            return f"{needs} So {verb} {quoted(others, most=RULES_NAMED)}." if others else needs
        case NeededByNetwork():
            return "No network concludes without it."
        case TellsApart(goal, values):
            if len(values) < 2:
                return f"It could change the verdict on {model.concepts[goal].wording}."
            first, *others = map(model.concepts[goal].call, values)
            return f"It helps to tell {first} from {listed(others, 'or')}."
