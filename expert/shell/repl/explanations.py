"""The explanation facility at the prompt: `why`, `how`, `why not` and `what if`."""

from collections.abc import Iterator

from ...api.consultations import Explanation
from ...inference.explanation.chain import Link
from ...knowledge.concepts import Concept, Word
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.words import fold
from ...wording import sentences
from ..terminal import say
from .answers import is_fact, is_partly_known, read_answer, read_facts, read_veto
from .display import show_explanation, show_verdict
from .session import Session


def why(session: Session, text: str) -> None:
    """Why the open question is asked; with none, the reason for the verdict."""
    word, _, value = text.partition(" ")
    if fold(word) == "not" and value:
        why_not(session, value)
    elif session.turn.question and not session.reopened:
        say(f"  {session.turn.question.why}")
    else:
        for goal in session.goals:
            explanation = session.kb.explain(session.answers, goal)
            reason = " ".join([sentences.reason(session.model, explanation), *explanation.caveats])
            if len(session.goals) > 1:
                reason = f"{session.model.concepts[goal].wording}: {reason}"
            say(f"  {reason}")


def how(session: Session, text: str) -> None:
    goals = (session.model.goal(text),) if text else session.goals
    for goal in goals:
        show_verdict(session.model, session.turn.decision, goal)
        show_explanation(session.kb, session.answers, goal)


def what_if(session: Session, text: str) -> None:
    model, answers = session.model, session.answers
    veto = {} if is_fact(model, text) else read_veto(model, session.goals, text, answers)
    decision = session.kb.decide(session.answers_with(veto or read_facts(model, text, earlier=answers)))
    for goal in session.goals:
        show_verdict(session.model, decision, goal)
    say("Your answers are as they were.", dim=True)


def why_not(session: Session, text: str) -> None:
    goal, value = _goal_and_value(session, text.strip())
    explanation = session.kb.explain(session.answers, goal.name)
    for line in _reasons_against(session.model, explanation, goal, value):
        say(f"  {line}")


def _goal_and_value(session: Session, text: str) -> tuple[Concept, str]:
    """What is asked about, from `value` or `goal=value`."""
    model = session.model
    name, _, rest = text.partition("=")
    if rest and model.vocabulary.find(name.strip()):
        goal = model.concepts[model.goal(name.strip())]
        text = rest
    else:
        goals = [model.concepts[each] for each in session.goals if model.concepts[each].values]
        if not goals:
            raise ExpertError("a number has no other value to ask about\n  help: try `:whatif name=value`")
        goal = next((each for each in goals if each.vocabulary.find(text)), goals[0])
    answer = read_answer(goal, text)
    if isinstance(answer, tuple) and answer:
        answer = answer[0]  # of several values, one is explained at a time
    if answer is None or is_partly_known(goal, answer):
        raise ExpertError(f"`why not` takes one value of `{goal.name}`\n  help: {goal.expected}")
    return goal, str(answer)


def _reasons_against(model: Model, explanation: Explanation, goal: Concept, value: str) -> Iterator[str]:
    index = goal.index(value)
    concluded = explanation.value if isinstance(explanation.value, tuple) else (explanation.value,)
    if value in concluded:
        yield f"{goal.call(value)} is the verdict."
        return
    if Link(goal.name, value, "veto", "") in explanation.chain:
        yield f"You have ruled out {goal.call(value)}. `:change {goal.name}` takes that back."
        return
    chances = explanation.verdict.probabilities
    if chances and goal.name in model.networks_for:
        yield f"Its chance is {sentences.sureness(chances[value])}."
    if chances and isinstance(goal, Word) and chances[value] > chances.get(str(explanation.value), 1):
        yield from _why_passed_over(goal, explanation)
    yield from _rules_against(model, explanation, goal, value)
    yield from _rules_for(model, explanation, goal, index)
    what_ifs = sentences.what_ifs(model, goal.name, explanation.why_not(value))
    yield from what_ifs or ["No small change to the answers so far would give it."]


def _why_passed_over(goal: Concept, explanation: Explanation) -> Iterator[str]:
    """For a value that is likelier than the verdict."""
    if explanation.caveats:
        yield " ".join([f"The verdict is {goal.call(explanation.value)}.", *explanation.caveats])


def _rules_against(model: Model, explanation: Explanation, goal: Concept, value: str) -> Iterator[str]:
    """The rules that fired, and that veto the value or conclude another in its place."""
    for sentence, link in zip(sentences.chain(model, explanation), explanation.chain):
        concludes_another = link.kind == "rule" and isinstance(goal, Word)
        vetoes_it = link.kind == "veto" and link.value == value
        if link.concept == goal.name and (concludes_another or vetoes_it):
            yield sentence


def _rules_for(model: Model, explanation: Explanation, goal: Concept, index: int) -> Iterator[str]:
    """The rules that would conclude the value."""
    for rule in model.rules_for.get(goal.name, []):
        if any(each.concept == goal.name and each.value == index and not each.veto for each in rule.conclusions):
            standing = "is pending" if rule.name in explanation.verdict.pending else "could conclude it"
            yield f"Rule {rule.name} {standing}: {rule.text}."
