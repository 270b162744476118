"""Random knowledge bases, and a naive three-valued evaluator that shares no code with the engine.

A condition is a tuple. An answer is a word, a tuple of words, a number, None for unknown, or NA.
"""

import itertools
import operator
import random
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import yaml

NA = "does not apply"
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}
NUMBERS = [0, 0.1, 0.2, 0.3, 1, 2]


def condition(rng, concepts, depth=2, plain=False):
    """A `plain` one is fit for a theory."""
    if depth and rng.random() < 0.6:
        parts = [condition(rng, concepts, depth - 1, plain) for _ in range(rng.randint(2, 3))]
        return rng.choice([("and", parts), ("and", parts), ("or", parts), ("not", parts[0]), ("at least", 2, parts)])
    name = rng.choice(list(concepts))
    keys = concepts[name]
    if not plain and rng.random() < 0.1:
        return ("unknown", name)
    if "values" not in keys:
        others = [
            other for other, each in concepts.items() if "values" not in each and not plain and rng.random() < 0.2
        ]
        sign, number = rng.choice(list(ORDERS)), rng.choice(NUMBERS)
        if not plain and not others and number == 0:  # less 0.5, each whole answer is a half, above or below zero
            return ("round", name, sign)
        return ("compare", [name, *others[:1]], sign, number)
    if keys.get("several"):
        return (rng.choice(["has", "lacks"]), name, rng.choice(keys["values"]))
    return rng.choice(
        [("is", name, rng.choice(keys["values"]))] * 2
        + [("is not", name, rng.choice(keys["values"])), ("in", name, rng.sample(keys["values"], 2))]
    )


def text(test):
    match test:
        case ("and" | "or" as word, parts):
            return "(" + f" {word} ".join(map(text, parts)) + ")"
        case ("not", part):
            return f"not ({text(part)})"
        case ("at least", n, parts):
            return f"at least {n} of ({', '.join(map(text, parts))})"
        case ("unknown", name):
            return f"{name} is unknown"
        case ("compare", names, sign, number):
            return f"{' + '.join(names)} {sign} {number}"
        case ("round", name, sign):
            return f"round({name} - 0.5) {sign} 0"
        case ("in", name, values):
            return f"{name} in ({', '.join(values)})"
    return f"{test[1]} {test[0]} {test[2]}"


def truth(test, case):
    """True, False or None."""
    match test:
        case ("and", parts):
            return truth(("at least", len(parts), parts), case)
        case ("or", parts):
            return truth(("at least", 1, parts), case)
        case ("not", part):
            return None if (inner := truth(part, case)) is None else not inner
        case ("at least", n, parts):
            truths = [truth(part, case) for part in parts]
            return True if truths.count(True) >= n else False if len(truths) - truths.count(False) < n else None
        case ("unknown", name):
            return case[name] is None
    answers = [case[name] for name in (test[1] if test[0] == "compare" else [test[1]])]
    if NA in answers or None in answers:
        return False if NA in answers else None
    if test[0] == "compare":
        return ORDERS[test[2]](sum(Fraction(str(each)) for each in answers), Fraction(str(test[3])))
    if test[0] == "round":
        return ORDERS[test[2]]((Decimal(str(answers[0])) - Decimal("0.5")).quantize(1, ROUND_HALF_UP), 0)
    (answer,), (verb, _, value) = answers, test
    if verb in ("has", "lacks"):
        return (value in answer) == (verb == "has")
    return answer in value if verb == "in" else (answer == value) == (verb == "is")


class World:
    """A random knowledge base. With `network`, typed-in weights conclude its first concluded concept."""

    def __init__(self, seed, network=False, questions=4):
        self.rng = rng = random.Random(seed)
        self.asked, self.guards, self.rules, self.networks = {}, {}, [], {}
        for place in range(questions):
            keys = rng.choice(
                [
                    {"values": ["a", "b"]},
                    {"values": ["a", "b", "c"]},
                    {"type": "number", "range": [0, 2]},
                    {"values": ["p", "q"], "several": True},
                ]
            )
            if self.asked and rng.random() < 0.2:
                self.guards[f"q{place}"] = condition(rng, self.asked, 0, plain=True)
            self.asked[f"q{place}"] = dict(keys)
        self.concepts = dict(self.asked)
        for name in ("middle", "goal"):
            several = rng.random() < 0.25
            keys = {"values": ["x", "y", "z"], **({"several": True} if several else {})}
            learned = network and (name == "middle" or rng.random() < 0.5)
            if learned:
                self.networks[f"net_{name}"] = self._network(name, rng.sample(list(self.concepts), 2))
            elif not several and rng.random() < 0.5:
                keys["otherwise"] = "z"
            for _ in range(rng.randint(0 if learned else 1, 3)):
                self.rules.append((condition(rng, self.concepts), name, rng.choice("xyz"), rng.random() < 0.25))
            self.concepts[name] = keys

    def _network(self, output, inputs):
        sizes = [sum(len(self.concepts[name].get("values", [0])) for name in inputs), 3, 3]
        layers = [
            {
                "matrix": [[round(self.rng.gauss(0, 1.5), 3) for _ in range(lower)] for _ in range(upper)],
                "thresholds": [round(self.rng.gauss(0, 1), 3) for _ in range(upper)],
            }
            for lower, upper in itertools.pairwise(sizes)
        ]
        return {
            "inputs": inputs,
            "outputs": [output],
            "activation": [self.rng.choice(["relu", "tanh", "sigmoid", "step"]), "sigmoid"],
            "weights": layers,
        }

    @property
    def source(self):
        concepts = {
            name: keys | ({"ask_if": text(self.guards[name])} if name in self.guards else {})
            for name, keys in self.concepts.items()
        }
        verbs = {(False, False): "is", (False, True): "is not", (True, False): "has", (True, True): "lacks"}
        rules = {
            f"r{place}": f"if {text(test)} then {name} {verbs['several' in self.concepts[name], veto]} {value}"
            for place, (test, name, value, veto) in enumerate(self.rules)
        }
        return yaml.safe_dump(
            {"goals": ["goal"], "concepts": concepts, "networks": self.networks, "rules": rules}, sort_keys=False
        )

    def answers(self, name):
        keys = self.asked[name]
        return [(), ("p",), ("q",), ("p", "q")] if keys.get("several") else keys.get("values", NUMBERS)

    def case(self, unknown=0.25):
        return {
            name: None if self.rng.random() < unknown else self.rng.choice(self.answers(name)) for name in self.asked
        }

    def completions(self, fixed):
        """Every case that has these answers, with "cannot say" as one more answer to the rest."""
        free = [name for name in self.asked if name not in fixed]
        return [
            fixed | dict(zip(free, each)) for each in itertools.product(*([None, *self.answers(name)] for name in free))
        ]

    def decide(self, given):
        """For a world of rules alone."""
        case = {}
        for name, keys in self.concepts.items():
            if name in self.asked:
                case[name] = NA if name in self.guards and truth(self.guards[name], case) is False else given[name]
                continue
            own = [(truth(test, case), value, veto) for test, concept, value, veto in self.rules if concept == name]
            vetoed = {value for holds, value, veto in own if holds and veto}
            fired = [value for holds, value, veto in own if holds and not veto and value not in vetoed]
            undecided = any(holds is None and not veto and value not in vetoed for holds, value, veto in own)
            if keys.get("several"):
                case[name] = (
                    tuple(value for value in keys["values"] if value in fired) if fired or not undecided else None
                )
            else:
                case[name] = (
                    fired[0]
                    if fired
                    else None
                    if undecided or keys.get("otherwise") in vetoed
                    else keys.get("otherwise")
                )
        return {name: None if answer == NA else answer for name, answer in case.items()}
