"""Verdicts and explanations in plain sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ..inference.explanation.chain import Link
from ..inference.explanation.counterfactuals import Counterfactual
from ..inference.remarks import WatchedChance
from ..knowledge.concepts import Answer, Concept, Several, Word
from ..knowledge.concepts.partial import Bounds
from ..knowledge.model import Model
from ..knowledge.words import listed, quoted
from . import estimates, profiles
from .caveats import caveat_sentences
from .remarks import notice
from .results import Explanation, Verdict
from .shares import percent as percent
from .shares import small_chance
from .shares import sureness as sureness

STATUSES = {
    "open": "So far: some questions are still worth asking.",
    "final": "Final: nothing more that could be said would change it.",
    "settled": "Settled: more answers are unlikely to change it.",
    "provisional": "Provisional: what is not known might change it.",
}
NAMED = 8  # in one list; the rest are counted
PENDING_IN_FULL = 3  # rules that are given with their text
MOST_FACTS = 12
LEAST_SHARE = 0.005  # of a value that is shown among the leaders


class Line(NamedTuple):
    """A line beside a verdict."""

    kind: Literal["interval", "caveat", "watched", "evidence", "pending", "missing", "notice", "advice"]
    text: str


def basis(verdict: Verdict) -> str:
    """Where a verdict comes from. What follows from rules alone has no percentage."""
    origin, confidence = verdict.origin, verdict.confidence
    if origin is None:
        return ""
    if origin.kind == "rule":
        return f"by {'rules' if origin.names[1:] else 'rule'} {listed(origin.names)}"
    if origin.kind == "scores":
        words = f"from {', '.join(origin.names)}"
    else:
        words = "by its formula" if origin.kind == "formula" else "since no rule concludes anything else"
        confidence = None if confidence == 1 else confidence
    if confidence is None:
        return words
    if watched := _watched_as_confidence(verdict):
        return f"confidence {_against_usual(watched)}, {words}"
    return f"confidence {sureness(confidence)}, {words}"


def _against_usual(watched: WatchedChance) -> str:
    chance = small_chance(watched.chance)
    return chance if watched.usual is None else f"{chance}, against {small_chance(watched.usual)} in general"


def _watched_as_confidence(verdict: Verdict) -> WatchedChance | None:
    """Where the verdict is itself watched, and its chance reads as the confidence does, the two are said as one."""
    watched, confidence = verdict.watched.get(str(verdict.value)), verdict.confidence
    if watched is None or confidence is None or (verdict.origin and verdict.origin.kind == "rule"):
        return None
    return watched if small_chance(watched.chance) == small_chance(confidence) else None


def _rules_are_sure(verdict: Verdict) -> bool:
    return verdict.origin is not None and verdict.origin.kind != "scores" and verdict.confidence in (1, None)


def watched_chances(concept: Concept, verdict: Verdict, under_headline: bool = True) -> Iterator[str]:
    if _rules_are_sure(verdict):
        return
    for name, watched in verdict.watched.items():
        is_in_headline = under_headline and name == verdict.value and _watched_as_confidence(verdict)
        if watched.chance > 0 and not is_in_headline:  # a value that is ruled out has no chance
            yield f"Chance that {concept.wording} is {concept.call(name)}: {_against_usual(watched)}"


def value(concept: Concept, verdict: Verdict, by_label: bool = False) -> str:
    """The value; or the bounds of a number that has none yet."""
    if verdict.value is not None:
        shown = estimates.rounded(concept, verdict.value, verdict.decimals)
        return concept.call(shown) if by_label else concept.say(shown)
    return _within(concept, verdict.bounds) or "no verdict"


def _within(concept: Concept, bounds: Bounds | None) -> str:
    """Empty where neither end is known."""
    low, high = bounds or (None, None)
    if low is None:
        return "" if high is None else f"at most {concept.say(high)}"
    if high is None:
        return f"at least {concept.say(low)}"
    if low == high:
        return f"{concept.say(low)}, if it has a value"
    return f"from {concept.say(low).removesuffix(concept.unit).rstrip()} to {concept.say(high)}"


def headline(concept: Concept, verdict: Verdict) -> str:
    said = f"{concept.wording}: {value(concept, verdict)}"
    return said if verdict.value is None else f"{said}  [{basis(verdict)}]"


def leaders(concept: Concept, verdict: Verdict, most: int = 3) -> list[tuple[str, float]]:
    """The likeliest values, by chance, else by belief. A verdict that rules are sure of has no rivals to show."""
    if _rules_are_sure(verdict):
        return []
    shares = verdict.probabilities or verdict.belief or {}
    ranked = sorted(shares.items(), key=lambda pair: -pair[1])[:most]
    return [(concept.call(name), share) for name, share in ranked if share >= LEAST_SHARE]


def remarks(model: Model, verdict: Verdict, missing: bool = False) -> Iterator[Line]:
    if interval := estimates.interval(model.concepts[verdict.concept], verdict):
        yield Line("interval", interval)
    yield from (Line("caveat", text) for text in caveat_sentences(model, verdict))
    if verdict.chances_are_the_authors and verdict.confidence is not None and not _rules_are_sure(verdict):
        yield Line("caveat", profiles.AUTHORS_OWN)
    yield from (Line("watched", text) for text in watched_chances(model.concepts[verdict.concept], verdict))
    yield from (Line("evidence", text) for text in _evidence(model, verdict))
    for name in verdict.pending[:PENDING_IN_FULL]:
        text = model.rules[model.rule_places[name]].text
        yield Line("pending", f"Pending: rule {name} could still change this ({text})")
    if others := verdict.pending[PENDING_IN_FULL:]:
        yield Line("pending", f"Pending too: {listed(others, most=NAMED)}")
    if missing and verdict.missing:
        yield Line("missing", f"Not known: {_named(model, verdict.missing)}")
    yield from (Line("notice", f"Notice: {notice(model, each)}") for each in verdict.remarks)
    if verdict.advice:
        yield Line("advice", f"Advice: {verdict.advice}")


def _named(model: Model, names: Sequence[str]) -> str:
    return listed((model.concepts[name].wording for name in names), most=NAMED)


def _evidence(model: Model, verdict: Verdict) -> Iterator[str]:
    concept, belief, plausibility = model.concepts[verdict.concept], verdict.belief, verdict.plausibility
    if not (belief and plausibility and verdict.value):
        return
    values = verdict.value if isinstance(verdict.value, tuple) else (str(verdict.value),)
    if concept.name in model.fusions:
        for name in values:
            measures = f"belief {belief[name]:.2f}, plausibility {plausibility[name]:.2f}"
            yield f"{concept.call(name)}: {measures}, conflict {verdict.conflict:.2f}"
        return
    shown = values if isinstance(concept, Several) else concept.names
    if supported := sorted((name for name in shown if belief[name] > 0), key=lambda name: -belief[name]):
        yield "Support: " + ", ".join(f"{concept.call(name)} {belief[name]:.2f}" for name in supported[:NAMED])


def facts(model: Model, answers: Mapping[str, Answer], verb: str = "is") -> str:
    said = ((model.concepts[name], answer) for name, answer in answers.items())
    return listed((f"{concept.wording} {verb} {concept.call(answer)}" for concept, answer in said), most=MOST_FACTS)


def reason(model: Model, why: Explanation) -> str:
    verdict = why.verdict
    if why.reason:
        return " ".join([f"Because {facts(model, why.reason)}.", *_contrasts(model, why)[: _in_reason(why)]])
    if verdict.value is None:
        return _why_no_value(model, why)
    if why.supporting or why.opposing:
        return "It is the verdict when nothing is known, and the answers do not overturn it."
    return "It rests on none of the answers: it is the verdict when nothing is known."


def _contrasts(model: Model, why: Explanation) -> list[str]:
    return [profiles.contrast(model, why.goal, why.verdict.value, each) for each in why.contrasts]


def _in_reason(why: Explanation) -> int:
    """How many contrasts are said with the reason: the first, if it is for the verdict. The rest are details."""
    return 1 if why.reason and why.contrasts and why.contrasts[0].favours else 0


def _why_no_value(model: Model, why: Explanation) -> str:
    concept, verdict = model.concepts[why.goal], why.verdict
    ruled_out = {link.value for link in why.chain if link.concept == why.goal and link.kind == "veto"}
    if isinstance(concept, Word) and ruled_out.issuperset(concept.names):
        return "Every value is ruled out."
    gaps = [_are(model, verdict.missing, "not known"), _are(model, list(why.partly_known), "only partly known")]
    if any(gaps):
        outcome = "It has no single value" if _within(concept, verdict.bounds) else "Nothing concludes it"
        return f"{outcome} while {', and '.join(filter(None, gaps))}."
    if verdict.pending or verdict.bounds:
        return "The answers leave more than one possibility."
    if ruled_out and isinstance(concept, Word):
        return "Nothing concludes a value that is not ruled out."
    return "No rule or network concludes it for this case."


def _are(model: Model, names: Sequence[str], state: str) -> str:
    return f"{_named(model, names)} {'are' if names[1:] else 'is'} {state}" if names else ""


def what_ifs(model: Model, goal: str, counterfactuals: Sequence[Counterfactual]) -> list[str]:
    concept = model.concepts[goal]
    outcomes = (concept.call(estimates.rounded(concept, each.value, each.decimals)) for each in counterfactuals)
    return [
        f"If {facts(model, each.changes, 'were')}, it would be {outcome}."
        for each, outcome in zip(counterfactuals, outcomes)
    ]


def _link(concept: Concept, link: Link) -> str:
    verb = "has" if isinstance(concept, Several) else "is"
    shown = estimates.rounded(concept, link.value, link.decimals)
    said = f"{concept.wording} {verb} {_within(concept, link.bounds) or concept.call(shown)}"
    match link.kind:
        case "rule":
            return f"Rule {link.name} concludes that {said}: {link.text}."
        case "overruled":
            return f"Rule {link.name} would conclude that {said}: {link.text}."
        case "veto" if link.name:
            return f"Rule {link.name} rules out {concept.call(link.value)}: {link.text}."
        case "veto":
            return f"You have ruled out {concept.call(link.value)}."
        case "evidence":
            return f"Rule {link.name} is evidence: {link.text}."
        case "network" if concept.mistakes and link.value is not None:
            return f"Network {link.name} finds that {said}, once the costs of mistakes are weighed."
        case "network":
            return f"Network {link.name} finds {'nothing' if link.value is None else f'that {said}'}."
        case "fusion":
            return f"Fusion {link.name} joins them by {link.text.title()}'s rule: {said}."
        case "formula":
            return _formula(concept, link, f"{said[:1].upper()}{said[1:]}")
    return f"No rule concludes anything else, so {said}."


def _formula(concept: Concept, link: Link, said: str) -> str:
    if link.value is not None:
        return f"{said}, from {link.text}."
    if link.bounds:
        return f"{said}, by its formula: {link.text}."
    return f"The answers leave {concept.wording}, which comes from {link.text}, without a value."


def chain(model: Model, why: Explanation) -> Iterator[str]:
    for link in why.chain:
        yield f"{_link(model.concepts[link.concept], link)} {link.because}".rstrip()


def explanation(model: Model, why: Explanation) -> list[str]:
    return [reason(model, why), *details(model, why), *what_ifs(model, why.goal, why.counterfactuals)]


def details(model: Model, why: Explanation) -> Iterator[str]:
    yield from dict.fromkeys(chain(model, why))
    if why.supporting and why.supporting != why.reason:
        yield f"For it: {facts(model, why.supporting)}."
    if why.opposing:
        yield f"Against it: {facts(model, why.opposing)}."
    yield from _contrasts(model, why)[_in_reason(why) :]
    if why.proof is not None:
        yield _proof(model, why.proof)


def _proof(model: Model, proof: Mapping[str, Answer]) -> str:
    if not proof:
        return "No answer could change it."
    if len(proof) > NAMED:
        return f"These {len(proof)} answers guarantee it, whatever the rest are: {quoted(proof, most=NAMED)}."
    return f"It is guaranteed, whatever the rest are, once {facts(model, proof)}."
