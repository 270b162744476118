"""What a world concludes of one case, a concept at a time, in the plainest way."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from . import evidence
from .conditions import (
    CLOSE_CALL,
    DIGITS,
    NA,
    LeftOpen,
    Vague,
    has_exact_bounds,
    names_in,
    names_tested,
    outcome,
    possibilities,
    truth,
)
from .networks import is_known, trained_output, typed_output

JUST_PAST = 1e-6  # stands for the nearest number beyond a limit that is left out
YES_OR_NO = frozenset(["yes", "no"])


class Rule(NamedTuple):
    """A rule as it stands in one case."""

    name: str
    test: tuple
    holds: bool | None
    value: Any
    veto: bool
    strength: float | None


class Weighed(NamedTuple):
    """What networks and evidence make of a concept. The arrays have an entry for each value."""

    outputs: np.ndarray
    chances: np.ndarray
    belief: np.ndarray | None = None
    plausibility: np.ndarray | None = None
    conflict: float | None = None


def anything(keys):
    if keys.get("several"):
        sizes = range(len(keys["values"]) + 1)
        return Vague(tuple(each for size in sizes for each in itertools.combinations(keys["values"], size)))
    if "values" in keys:
        return Vague(tuple(keys["values"]))
    if "range" not in keys:
        return Vague(loose=True)
    return _numbers(keys, *keys["range"])


def _numbers(keys, low, high):
    if keys.get("whole"):
        return Vague(tuple(number for number in range(keys["range"][1] + 1) if low <= number <= high))
    return Vague((low, high), discrete=False)


def read(keys, answer):
    """An answer as a fact."""
    if answer is None:
        return anything(keys)
    if not isinstance(answer, str) or " " not in answer:
        return answer
    fact = _words_told(keys, answer) if "values" in keys else _numbers_told(keys, answer)
    return fact.could[0] if len(set(fact.could)) == 1 else fact._replace(told=True)


def _words_told(keys, answer):
    named, negated = answer.removeprefix("not ").split(" or "), answer.startswith("not ")
    return Vague(tuple(value for value in keys["values"] if (value in named) != negated))


def _numbers_told(keys, answer):
    low, high = keys["range"]
    match answer.split():
        case [start, "to", stop]:
            low, high = float(start), float(stop)
        case ["<" | "<=" as sign, limit]:
            high = float(limit) - (JUST_PAST if sign == "<" else 0)
        case [">" | ">=" as sign, limit]:
            low = float(limit) + (JUST_PAST if sign == ">" else 0)
    return _numbers(keys, low, high)


class Evaluation:
    """Raises `LeftOpen` where more than one result would be right."""

    def __init__(self, world, given):
        self.world, self.given = world, given
        self.facts = {}
        self.fired = {}  # by concept: the names of the firm rules that gave its value
        self.made_sure = {}  # by concept and value: 1 or 0, where firm rules leave no doubt
        self.weighed = {}  # by concept, where a network or some evidence speaks
        for name in world.concepts:
            self.facts[name] = self._fact(name)

    @property
    def values(self):
        return {name: self.facts[name] if is_known(self.facts[name]) else None for name in self.world.concepts}

    def _fact(self, name):
        keys = self.world.concepts[name]
        applies = truth(self.world.guards[name], self.facts) if name in self.world.guards else True
        if applies is False:
            return NA
        if name in self.world.asked:
            fact = read(keys, self.given.get(name))
        elif name in self.world.formulas:
            fact = self._calculated(self.world.formulas[name])
        elif "bands" in keys:
            fact = self._band(keys)
        elif "values" in keys:
            fact = self._words(name)
        else:
            fact = self._number(name)
        if applies is None and isinstance(fact, Vague) and not fact.told:  # what was given is taken to apply
            return fact._replace(may_not_apply=True)
        return fact

    def _calculated(self, formula):
        if not has_exact_bounds(formula) and any(isinstance(self.facts[name], Vague) for name in names_in(formula)):
            raise LeftOpen
        return outcome(formula, self.facts)

    def _band(self, keys):
        number, names = self.facts[keys["of"]], keys["values"]
        if number == NA:
            return NA
        under, up_to = keys["bands"][names[0]], float(keys["bands"][names[1]].removeprefix("<="))
        places = [int(each >= under) + int(each > up_to) for each in possibilities(number)]
        may_not_apply = isinstance(number, Vague) and number.may_not_apply
        if min(places) == max(places) and not may_not_apply:
            return names[places[0]]
        return Vague(tuple(names[min(places) : max(places) + 1]), may_not_apply)

    # Rules

    def _rules(self, name):
        return [
            Rule(f"r{place}", test, truth(test, self.facts), value, veto, self.world.strengths.get(place))
            for place, (test, concept, value, veto) in enumerate(self.world.rules)
            if concept == name
        ]

    def _number(self, name):
        rules, keys = self._rules(name), self.world.concepts[name]
        for rule in rules:
            if rule.holds:
                self.fired[name] = [rule.name]
                amount = self._calculated(rule.value)
                return Vague(loose=True) if isinstance(amount, Vague) else amount
        if "otherwise" in keys and all(rule.holds is False for rule in rules):
            return keys["otherwise"]
        return Vague(loose=True)

    def _words(self, name):
        keys, rules = self.world.concepts[name], self._rules(name)
        denied = set(self.given[name].removeprefix("not ").split(" or ")) if self.given.get(name) else set()
        firm = [rule for rule in rules if not rule.strength]
        vetoed = denied | {rule.value for rule in firm if rule.veto and rule.holds}
        concluding = [rule for rule in firm if not rule.veto and rule.value not in vetoed]
        fired = [rule for rule in concluding if rule.holds]
        self._weigh(name, [rule for rule in rules if rule.strength])
        if keys.get("several"):
            self.fired[name] = [rule.name for rule in fired]
            self.made_sure[name] = dict.fromkeys(vetoed, 0) | {rule.value: 1 for rule in fired}
            had = {rule.value for rule in fired} | (self._proposed_values(name) - vetoed)
            if fired or name in self.weighed:
                return tuple(value for value in self._ranked(name, rules) if value in had)
        elif fired:
            self.fired[name] = [fired[0].name]
            self.made_sure[name] = {value: int(value == fired[0].value) for value in keys["values"]}
            return fired[0].value
        elif best := self._best(name, vetoed, denied):
            return best
        waiting = any(rule.holds is None for rule in rules if rule.strength or rule in concluding)
        if not waiting and not self.world.networks_for(name):
            if keys.get("several"):
                return ()
            if "otherwise" in keys and keys["otherwise"] not in vetoed:
                return keys["otherwise"]
        return self._without_verdict(keys, rules, concluding, denied)

    def _ranked(self, name, rules):
        """Where rules have strengths, the best supported values come first."""
        values = self.world.concepts[name]["values"]
        if name not in self.weighed or not any(rule.strength for rule in rules):
            return values
        belief = dict(zip(values, self.weighed[name].belief.round(DIGITS))) | self.made_sure[name]
        return sorted(values, key=lambda value: -belief[value])

    def _without_verdict(self, keys, rules, concluding, denied):
        """Any value; but where `otherwise` is sure to catch the rest, only those that the rules could still give."""
        if keys.get("several"):
            return anything(keys)
        if self._cover_one_question(concluding):
            return Vague(loose=True)
        could_be_vetoed = denied | {rule.value for rule in rules if rule.veto and rule.holds is not False}
        if "otherwise" not in keys or keys["otherwise"] in could_be_vetoed or any(rule.strength for rule in rules):
            return anything(keys)
        return Vague((keys["otherwise"], *(rule.value for rule in concluding if rule.holds is None)))

    def _cover_one_question(self, rules):
        """Whether one of them fires whatever the answer is. The engine sees that only for plain tests."""
        names = {name for rule in rules for name in names_tested(rule.test)}
        if len(names) != 1 or (name := names.pop()) not in self.world.asked:
            return False
        return all(any(truth(rule.test, {name: each}) for rule in rules) for each in self.world.answers(name))

    # Networks and evidence

    def _weigh(self, name, strong):
        keys = self.world.concepts[name]
        outputs = {network: self._output(network) for network in self.world.networks_for(name)}
        if len(outputs) == 1:
            (only,) = outputs.values()
            self.facts["chances", name] = dict(zip(keys["values"], only.chances))
            if not strong:
                self.weighed[name] = Weighed(only.outputs, only.chances)
                return
        else:
            outputs = {network: each for network, each in outputs.items() if each.share_known}
        supports = [(rule, rule.strength * self._degree(rule.test)) for rule in strong if rule.holds]
        if outputs or any(strength for _, strength in supports):
            self.weighed[name] = self._fused(name, outputs, supports)

    def _output(self, network):
        keys = self.world.networks[network]
        if any(isinstance(fact, Vague) and fact.told for fact in self.facts.values()):
            raise LeftOpen  # the model of answers weighs the possibilities
        if "weights" in keys:
            return typed_output(keys, self.world.concepts, self.facts)
        return trained_output(self.world.trained[network], self.world.concepts, self.facts)

    def _degree(self, test):
        """How strongly a condition holds: as its weakest premise."""
        match test:
            case ("and", parts):
                return min(map(self._degree, parts))
            case ("or", parts):
                return max(map(self._degree, parts))
            case ("at least", n, parts):
                return sorted(map(self._degree, parts))[-n]
        if not truth(test, self.facts):
            return 0
        if test[0] not in ("chance", "unknown") and not self.weighed.keys().isdisjoint(names_tested(test)):
            return self._degree_of_weighed(test)
        return 1

    def _degree_of_weighed(self, test):
        """A test of one value holds as strongly as that value does. With `not`, or no verdict, it simply holds."""
        if test[0] == "not" or not is_known(self.facts[test[1]]):
            return 1
        verb, name, wanted = test
        values, weighed = self.world.concepts[name]["values"], self.weighed[name]
        held = dict(zip(values, weighed.chances if self.world.networks_for(name) else weighed.belief))
        held |= self.made_sure.get(name, {})
        if verb in ("has", "lacks"):
            return held[wanted] if verb == "has" else 1 - held[wanted]
        return sum(held[value] for value in values if truth(test, {name: value}))

    def _fused(self, name, outputs, supports):
        keys, fusion = self.world.concepts[name], self.world.fusions.get(f"fused_{name}", {})
        values, measures, conflicts = keys["values"], [], []
        for place, value in enumerate(values):  # of several values, each is weighed by itself
            frame, member = (YES_OR_NO, "yes") if keys.get("several") else (frozenset(values), value)
            sources = []
            for network, output in outputs.items():
                masses = [({each}, chance) for each, chance in zip(values, output.chances)]
                if keys.get("several"):
                    masses = [({"yes"}, output.chances[place]), ({"no"}, 1 - output.chances[place])]
                sources.append(evidence.discounted(masses, fusion.get("sources", {}).get(network, 1), frame))
            for rule, strength in supports:
                if rule.value == value or not keys.get("several"):
                    named = {"yes"} if keys.get("several") else {rule.value}
                    sources.append(evidence.discounted([(frame - named if rule.veto else named, 1)], strength, frame))
            combined = evidence.combine(sources, frame, fusion.get("rule", "dempster"))
            measures.append((combined.pignistic(member), combined.belief(member), combined.plausibility(member)))
            conflicts.append(combined.conflict)
        pignistic, belief, plausibility = np.array(measures).T
        return Weighed(pignistic, pignistic, belief, plausibility, max(conflicts))

    def _supported(self, name):
        """The values that could be concluded, each with its chance. Evidence concludes only what it has belief in."""
        if name not in self.weighed:
            return {}
        weighed = self.weighed[name]
        return {
            value: weighed.chances[place]
            for place, value in enumerate(self.world.concepts[name]["values"])
            if weighed.belief is None or weighed.belief[place] > 0
        }

    def _proposed_values(self, name):
        chances = self._supported(name)
        if any(abs(chance - 0.5) < CLOSE_CALL for chance in chances.values()):
            raise LeftOpen
        return {value for value, chance in chances.items() if chance > 0.5}

    def _best(self, name, vetoed, denied):
        """The value of least expected cost. What the person denies is untrue; what a rule vetoes may be true."""
        allowed = [value for value in self._supported(name) if value not in vetoed]
        if not allowed:
            return None
        keys = self.world.concepts[name]
        chances = dict(zip(keys["values"], self.weighed[name].chances))

        def expected_cost(said):
            costs = keys.get("mistakes", {}).get(said, {})
            return sum(costs.get(true, 1) * chances[true] for true in chances if true != said and true not in denied)

        best, *others = sorted(allowed, key=expected_cost)
        if others and expected_cost(others[0]) - expected_cost(best) < CLOSE_CALL:
            raise LeftOpen
        return best
