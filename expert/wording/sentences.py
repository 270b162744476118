"""Verdicts and explanations in plain sentences. The prompt, the command line and the page all use these."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ..inference.verdicts import Verdict
from ..knowledge.concepts import Answer, Concept, Word
from ..knowledge.model import Model
from ..knowledge.words import listed, quoted

if TYPE_CHECKING:
    from ..inference.explanation.counterfactuals import Counterfactual
    from ..inference.explanation.reasons import Explanation

STATUSES = {
    "open": "So far: some questions are still worth asking.",
    "final": "Final: nothing more that could be said would change it.",
    "settled": "Settled: more answers are unlikely to change it.",
    "provisional": "Provisional: what is not known might change it.",
}


def percent(share: float | None, digits: int = 0) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


def sureness(chance: float) -> str:
    """Never rounds a doubt away."""
    return "100%" if chance == 1 else "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else percent(chance)


def basis(verdict: Verdict) -> str:
    sure = "" if verdict.confidence is None else f"confidence {sureness(verdict.confidence)}, "
    origin = {"formula": "by its formula", "otherwise": "since no rule holds"}.get(
        str(verdict.source), f"from {verdict.source}"
    )
    return "" if verdict.value is None else sure + origin


def headline(concept: Concept, verdict: Verdict) -> str:
    return f"{concept.wording}: " + (
        "no verdict" if verdict.value is None else f"{concept.say(verdict.value)}  [{basis(verdict)}]"
    )


def leaders(concept: Concept, verdict: Verdict, most: int = 3) -> list[tuple[str, float]]:
    """The likeliest values, by chance, else by belief."""
    shares = verdict.probabilities or verdict.belief or {}
    ranked = sorted(shares.items(), key=lambda pair: -pair[1])[:most]
    return [(concept.call(name), share) for name, share in ranked if share >= 0.005]


def remarks(model: Model, verdict: Verdict, missing: bool = False) -> Iterator[str]:
    concept, rules = model.concepts[verdict.concept], {rule.name: rule for rule in model.rules}
    if verdict.belief and verdict.plausibility and verdict.value:
        values = verdict.value if isinstance(verdict.value, tuple) else [str(verdict.value)]
        if concept.name in model.fusions:
            yield from (
                f"{concept.call(each)}: belief {verdict.belief[each]:.2f}, plausibility "
                f"{verdict.plausibility[each]:.2f}, conflict {verdict.conflict:.2f}"
                for each in values
            )
        elif ranked := sorted(
            (
                pair
                for pair in verdict.belief.items()
                if pair[1] > 0 and (isinstance(concept, Word) or pair[0] in values)
            ),
            key=lambda pair: -pair[1],
        ):
            yield "Support: " + ", ".join(f"{concept.call(name)} {belief:.2f}" for name, belief in ranked[:8])
    yield from (f"Pending: rule {name} could still change this ({rules[name].text})" for name in verdict.pending[:3])
    if verdict.pending[3:]:
        yield f"Pending too: {listed(verdict.pending[3:], most=8)}"
    if missing and verdict.missing:
        yield f"Not known: {listed((model.concepts[name].wording for name in verdict.missing), most=8)}"
    yield from (f"Notice: {notice}" for notice in verdict.notices)
    if verdict.advice:
        yield f"Advice: {verdict.advice}"


def facts(model: Model, answers: Mapping[str, Answer], verb: str = "is", most: int = 12) -> str:
    return listed(
        (
            f"{model.concepts[name].wording} {verb} {model.concepts[name].call(answer)}"
            for name, answer in answers.items()
        ),
        most=most,
    )


def reason(model: Model, why: "Explanation") -> str:
    if why.value is None:
        missing = [model.concepts[name].wording for name in why.verdict.missing]
        return (
            f"Nothing concludes it while {listed(missing, most=8)} {'are' if missing[1:] else 'is'} not known."
            if missing
            else "No rule or network concludes it for this case."
        )
    return (
        f"Because {facts(model, why.reason)}."
        if why.reason
        else "It rests on none of the answers: it is the verdict when nothing is known."
    )


def what_ifs(model: Model, goal: str, counterfactuals: Sequence["Counterfactual"]) -> list[str]:
    return [
        f"If {facts(model, each.changes, 'were')}, it would be {model.concepts[goal].call(each.value)}."
        for each in counterfactuals
    ]


def chain(model: Model, why: "Explanation") -> Iterator[str]:
    for link in why.chain:
        concept = model.concepts[link.concept]
        said = f"{concept.wording} {'has' if concept.kind == 'several' else 'is'} {concept.call(link.value)}"
        yield {
            "rule": f"Rule {link.name} concludes that {said}: {link.text}.",
            "veto": f"Rule {link.name} rules out {concept.call(link.value)}: {link.text}.",
            "evidence": f"Rule {link.name} is evidence: {link.text}.",
            "network": f"Network {link.name} finds that {said}."
            if link.value is not None
            else f"Network {link.name} finds nothing.",
            "fusion": f"Fusion {link.name} joins them by {link.text.title()}'s rule: {said}.",
            "formula": f"{said[:1].upper()}{said[1:]}, from {link.text}.",
            "otherwise": f"No rule concludes anything else, so {said}.",
        }[link.kind] + f" {link.because}" * bool(link.because)


def explanation(model: Model, why: "Explanation") -> list[str]:
    return [reason(model, why), *details(model, why), *what_ifs(model, why.goal, why.counterfactuals)]


def details(model: Model, why: "Explanation") -> Iterator[str]:
    yield from dict.fromkeys(chain(model, why))
    if why.supporting and why.supporting != why.reason:
        yield f"For it: {facts(model, why.supporting)}."
    if why.opposing:
        yield f"Against it: {facts(model, why.opposing)}."
    if why.proof is not None:
        many = f"These {len(why.proof)} answers guarantee it, whatever the rest are: {quoted(why.proof, most=8)}."
        yield (
            "No answer could change it."
            if not why.proof
            else many
            if len(why.proof) > 8
            else f"It is guaranteed, whatever the rest are, once {facts(model, why.proof)}."
        )
