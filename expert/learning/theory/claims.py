"""A theory as separate claims, each of which the cases may bear out, contradict or leave untested."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...knowledge.concepts import Concept, Several
from ...knowledge.expressions import AtLeast, Condition, Not, Term, all_of, any_of
from ...knowledge.rules import Rule
from .translation import concludes_term, prevails, rules_about


class Claim(NamedTuple):
    """Where the condition holds, the goal has this value; or lacks it, if it is not `present`."""

    name: str
    condition: Condition
    goal: Concept
    value: int
    present: bool
    by_default: bool = False  # it rests on no rule's holding, which is also so where the answers are unknown


def claims_about(goal: Concept, theory: Sequence[Rule]) -> list[Claim]:
    """Last come those of each rule that concludes a term: the parts of the others that would fail without it."""
    whole = list(_whole_claims(goal, theory))
    parts = [
        claim._replace(name=f"{claim.name} by {rule.name}", condition=all_of(claim.condition, Not(ablated)))
        for rule in theory
        if any(conclusion.value is None for conclusion in rule.conclusions)
        for claim in whole
        if (ablated := _without(rule, claim.condition, theory)) != claim.condition
    ]
    return whole + parts


def _whole_claims(goal: Concept, theory: Sequence[Rule]) -> Iterator[Claim]:
    rules, vetoes = rules_about(goal, theory, veto=False), rules_about(goal, theory, veto=True)
    concluding = [
        Claim(own.rule.name, prevails(goal, own, earlier=rules[:place], vetoes=vetoes), goal, own.value, present=True)
        for place, own in enumerate(rules)
    ]
    yield from concluding

    unconcluded = set(range(len(goal.values))) - {each.value for each in rules}
    if isinstance(goal, Several):
        for value, name in enumerate(goal.names):
            no_rule = Not(any_of(*(each.condition for each in concluding if each.value == value)))
            yield Claim(f"no {name}", no_rule, goal, value, present=False, by_default=True)
    elif len(unconcluded) == 1:
        (value,) = unconcluded
        against = [each.condition for each in concluding]
        against += [each.rule.condition for each in vetoes if each.value == value]
        yield Claim("otherwise", Not(any_of(*against)), goal, value, present=True, by_default=True)

    for rule, value in vetoes:
        yield Claim(rule.name, rule.condition, goal, value, present=False)


def _without(rule: Rule, condition: Condition, theory: Sequence[Rule]) -> Condition:
    """The condition as it would be if the theory lacked a rule that concludes a term."""
    match condition:
        case Not(part):
            return Not(_without(rule, part, theory))
        case AtLeast(n, parts):
            return AtLeast(n, tuple(_without(rule, part, theory) for part in parts))
        case Term(name):
            ways = [each for each in theory if concludes_term(each, name)]
            left = [_without(rule, each.condition, theory) for each in ways if each is not rule]
            if left != [each.condition for each in ways]:
                return any_of(*left)
    return condition
