"""Ruling out one verdict after another, at the prompt and on the page."""

from collections.abc import Mapping

from ..api.verdicts import Verdict
from ..inference.distinct import places
from ..knowledge.concepts import Concept, Word
from ..knowledge.model import Model

FEWEST_CANDIDATES = 3  # with two values, ruling one out only names the other
NOTHING_LEFT = "Nothing is left to try. Either an answer is wrong, or it is something that this knowledge base lacks."


def joined_veto(goal: Word, earlier: object, left: int) -> str:
    """The answer that keeps an `earlier` veto, and rules out all but the values in `left`, a bit for each."""
    if veto := goal.read_veto(earlier):
        left &= veto.values
    return "not " + " or ".join(goal.names[value] for value in places(goal.every_value ^ left))


def veto_of(model: Model, goal: str, value: object, answers: Mapping[str, object]) -> str | None:
    """The answer for a goal that rules out this value too. None where there is no value, or the goal takes no veto."""
    concept = model.concepts[goal]
    if value is None or not isinstance(concept, Word) or not model.takes_vetoes(goal):
        return None
    return joined_veto(concept, answers.get(goal), concept.every_value ^ 1 << concept.index(value))


def ruled_out(goal: Concept, answers: Mapping[str, object]) -> list[str]:
    """The values that the person has ruled out, in the author's order."""
    veto = goal.read_veto(answers.get(goal.name)) if isinstance(goal, Word) else None
    return [goal.names[value] for value in places(goal.every_value ^ veto.values)] if veto else []


def is_worth_trying(model: Model, verdict: Verdict, answers: Mapping[str, object]) -> bool:
    """Whether to offer "tried that": the verdict is the likeliest of several candidates, or the search has begun.

    A firm rule's verdict, a grade and a yes or no are not things that one tries. They can still be ruled out.
    """
    goal = model.concepts[verdict.concept]
    if verdict.origin is None or not model.takes_vetoes(goal.name):
        return False
    has_candidates = len(goal.values) >= FEWEST_CANDIDATES and not goal.ordered
    return has_candidates and (verdict.origin.kind == "scores" or bool(ruled_out(goal, answers)))


def is_exhausted(model: Model, verdict: Verdict, answers: Mapping[str, object]) -> bool:
    """Whether the person's vetoes have left no verdict, and no answer could bring one."""
    goal = model.concepts[verdict.concept]
    tried = ruled_out(goal, answers)
    if not tried or verdict.value is not None:
        return False
    return len(tried) == len(goal.values) or not (verdict.pending or verdict.missing)
