"""A number from a network, with no more digits than its error supports."""

from ..knowledge.concepts import Answer, Concept, Number
from .results import Verdict


def rounded(concept: Concept, answer: Answer, decimals: int | None) -> Answer:
    """Any other answer has no `decimals`, and stays as it is. Rounding takes no number out of its range."""
    if decimals is None or not isinstance(concept, Number) or not isinstance(answer, float):
        return answer
    low, high = concept.extent
    return min(max(round(answer, decimals), low), high)


def interval(concept: Concept, verdict: Verdict) -> str:
    """Empty where there is none."""
    if verdict.interval is None:
        return ""
    low, high = (concept.say(rounded(concept, end, verdict.decimals)) for end in verdict.interval)
    if low == high:
        return f"Nine times in ten, it is {high}."
    return f"Nine times in ten, it is from {low.removesuffix(concept.unit).rstrip()} to {high}."
