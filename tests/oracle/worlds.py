"""Random knowledge bases, and cases for them.

An answer is a word, a tuple of words, a number, None for unknown, or the text of one that is partly known.
"""

import itertools
import random

import yaml

from .conditions import CODES, NUMBERS, ORDERS, Vague, condition, formula_text, text
from .evaluator import Evaluation, read
from .networks import input_size

VERBS = {(False, False): "is", (False, True): "is not", (True, False): "has", (True, True): "lacks"}
CLOSED_RANGES = ["0.1 to 0.3", "0.2 to 1", "1 to 2", "0 to 0.2", "<= 0.3", "<= 1", ">= 0.3", ">= 1"]
OPEN_RANGES = ["< 0.3", "< 1", "< 2", "> 0", "> 0.2", "> 1"]
WHOLE_RANGES = ["0 to 1", "1 to 2", "< 2", "> 0", ">= 0.5", "< 1"]


class World:
    """A random knowledge base. With `network`, typed-in weights conclude its first concluded concept."""

    kind = "plain"

    def __init__(self, seed, network=False, questions=4):
        self.rng = rng = random.Random(seed)
        self.asked, self.guards, self.rules, self.networks = {}, {}, [], {}
        self.formulas, self.fusions = {}, {}
        self.strengths = {}  # by a rule's place
        self.trained = {}  # by network: the weights that training stored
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
        self._add_conclusions(network)

    def _add_conclusions(self, network):
        rng = self.rng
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
        sizes = [sum(input_size(self.concepts[name]) for name in inputs), 3, 3]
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

    def networks_for(self, name):
        return [network for network, keys in self.networks.items() if name in keys["outputs"]]

    @property
    def concluded(self):
        return [name for name in self.concepts if name not in self.asked]

    @property
    def source(self):
        document = {"goals": ["goal"]}
        if any("scale" in keys for keys in self.concepts.values()):
            document["scales"] = {"level": CODES}
        document["concepts"] = {name: self._declaration(name) for name in self.concepts}
        document["networks"] = self.networks
        if self.fusions:
            document["fusions"] = self.fusions
        document["rules"] = {f"r{place}": self._rule_text(place) for place in range(len(self.rules))}
        return yaml.safe_dump(document, sort_keys=False)

    def _declaration(self, name):
        keys = dict(self.concepts[name])
        if "scale" in keys or "bands" in keys:
            del keys["values"]
        if name in self.formulas:
            keys["formula"] = formula_text(self.formulas[name])
        if name in self.guards:
            keys["ask_if"] = text(self.guards[name])
        return keys

    def _rule_text(self, place):
        test, name, value, veto = self.rules[place]
        verb = VERBS["several" in self.concepts[name], veto]
        strength = f" with {self.strengths[place]}" if place in self.strengths else ""
        return f"if {text(test)} then {name} {verb} {formula_text(value)}{strength}"

    # Cases

    def answers(self, name):
        keys = self.asked[name]
        if keys.get("several"):
            return [(), ("p",), ("q",), ("p", "q")]
        return keys.get("values", [0, 1, 2] if keys.get("whole") else NUMBERS)

    def partial_answers(self, name, open_ends=True):
        keys = self.asked[name]
        if keys.get("several"):
            return []
        if "values" in keys:
            pairs = itertools.combinations(keys["values"], 2)
            return [*(f"not {value}" for value in keys["values"]), *map(" or ".join, pairs)]
        if keys.get("whole"):
            return WHOLE_RANGES
        return CLOSED_RANGES + OPEN_RANGES if open_ends else CLOSED_RANGES

    def case(self, unknown=0.25, partial=0, veto=0, open_ends=True):
        """Each argument is a chance: that an answer is unknown, that it is partly known, that the goal has a veto."""
        rng = self.rng
        case = {name: None if rng.random() < unknown else rng.choice(self.answers(name)) for name in self.asked}
        for name in self.asked if partial else ():
            if rng.random() < partial and (choices := self.partial_answers(name, open_ends)):
                case[name] = rng.choice(choices)
        if veto and rng.random() < veto and not self.concepts["goal"].get("several"):
            case["goal"] = "not " + " or ".join(rng.sample("xyz", rng.choice([1, 1, 2])))
        return case

    def could_be(self, name, answer):
        """The full answers that agree with what was said."""
        fact = read(self.asked[name], answer)
        if not isinstance(fact, Vague):
            return [fact]
        if fact.discrete:
            return list(fact.could)
        low, high = fact.could
        return sorted({low, high, *(number for number in NUMBERS if low < number < high)})

    def completions(self, fixed):
        """Every case that has these answers, with "cannot say" as one more answer to the rest."""
        free = [name for name in self.asked if name not in fixed]
        return [
            fixed | dict(zip(free, each)) for each in itertools.product(*([None, *self.answers(name)] for name in free))
        ]

    def full_cases(self, said):
        """Every case that is known in full, and agrees with what was said."""
        choices = [self.could_be(name, said.get(name)) for name in self.asked]
        return [said | dict(zip(self.asked, each)) for each in itertools.product(*choices)]

    def continuations(self, said):
        """The full cases, and those in which some answers stay as vague as they are."""
        choices = [dict.fromkeys([said.get(name), *self.could_be(name, said.get(name))]) for name in self.asked]
        return [said | dict(zip(self.asked, each)) for each in itertools.product(*choices)]

    def decide(self, given):
        return Evaluation(self, given).values


class RichWorld(World):
    """Also a formula, its bands and a number from rules, which `middle` and `goal` may read.

    `kind` says what concludes those two beside firm rules: one of `KINDS`.
    """

    KINDS = ("rules", "strengths", "typed", "fusion", "trained")

    def __init__(self, seed, kind="rules"):
        self.kind = kind
        super().__init__(seed, questions=2)

    def _add_conclusions(self, network):
        self._add_question("amount", {"type": "number", "range": [0, 2], "whole": self.rng.random() < 0.5})
        self._add_question("grade", {"scale": "level", "values": list(CODES)})
        self._add_formula()
        self._add_dose()
        for name in ("middle", "goal"):
            self._add_words(name)

    def _add_question(self, name, keys):
        self._perhaps_guard(name, 0.2)
        self.asked[name] = self.concepts[name] = keys

    def _perhaps_guard(self, name, chance):
        if self.rng.random() < chance:
            self.guards[name] = condition(self.rng, self.asked, 0, plain=True)

    @property
    def _amounts(self):
        return [name for name, keys in self.asked.items() if "scale" in keys or "values" not in keys]

    def weighted_sum(self):
        return ("+", *(("*", self.rng.choice([-1, 0.5, 1, 2]), name) for name in self._amounts))

    def _formula(self):
        rng = self.rng
        first, second = rng.sample(self._amounts, 2)
        weighted_sum = self.weighted_sum()
        exact = [
            ("-", first, second),
            ("*", first, second),
            ("max", first, ("min", second, 1)),
            ("round", weighted_sum),
        ]
        loose = [
            ("*", first, ("-", second, first)),
            ("abs", ("-", first, second)),
            ("/", first, ("+", second, 3)),
            ("^", ("-", first, second), rng.choice([2, 3])),
        ]
        return rng.choice(rng.choice([[weighted_sum], exact, exact, loose]))

    def _add_formula(self):
        self.formulas["score"], self.concepts["score"] = self._formula(), {}
        self._perhaps_guard("score", 0.15)
        under, up_to = sorted(self.rng.sample(NUMBERS, 2))
        bands = {"small": under, "fair": f"<= {up_to}", "large": None}
        self.concepts["band"] = {"of": "score", "bands": bands, "values": list(bands)}

    def _add_dose(self):
        rng = self.rng
        for _ in range(rng.randint(1, 3)):
            amount = rng.choice([*NUMBERS, ("+", "amount", 1), ("*", "score", 2)])
            self.rules.append((condition(rng, self.concepts, 1), "dose", amount, False))
        self.concepts["dose"] = {"type": "number", **({"otherwise": 0} if rng.random() < 0.6 else {})}

    def _add_words(self, name):
        rng, keys = self.rng, {"values": ["x", "y", "z"]}
        if self.kind != "trained" and rng.random() < 0.2:
            keys["several"] = True
        has_network = self.kind not in ("rules", "strengths") and (name == "middle" or rng.random() < 0.4)
        if has_network:
            self._add_networks(name)
            if "several" not in keys and rng.random() < 0.5:
                keys["mistakes"] = {"x": {"y": 5}, "z": {"x": 0.5, "y": 3}}
        elif "several" not in keys and rng.random() < 0.6:
            keys["otherwise"] = "z"
        for _ in range(rng.randint(0 if has_network else 2, 3)):
            if self.kind in ("strengths", "fusion") and rng.random() < 0.6:
                self.strengths[len(self.rules)] = round(rng.uniform(0.2, 0.95), 3)
            self.rules.append((self._condition(name), name, rng.choice("xyz"), rng.random() < 0.25))
        self._perhaps_guard(name, 0 if self.kind == "trained" else 0.1)
        self.concepts[name] = keys

    def _condition(self, name):
        rng = self.rng
        test = condition(rng, self.concepts, rng.choice([0, 1, 1]))
        if name != "goal" or rng.random() < 0.4:
            return test
        if self.kind == "trained":
            sign, limit = rng.choice(list(ORDERS)[:4]), rng.choice([0.1, 0.3, 0.6])
            on_middle = ("chance", "middle", rng.choice("xyz"), sign, limit)
        else:
            on_middle = condition(rng, {"middle": self.concepts["middle"]}, 0)
        return rng.choice([on_middle, ("and", [on_middle, test]), ("or", [on_middle, test])])

    def _add_networks(self, name):
        rng = self.rng
        readable = [each for each, keys in self.concepts.items() if "values" in keys or "range" in keys]
        if self.kind == "trained":
            self.networks[f"net_{name}"] = {"inputs": rng.sample(readable, 3), "outputs": [name], "hidden": [4]}
            return
        names = [f"net_{name}", f"other_{name}"] if self.kind == "fusion" else [f"net_{name}"]
        for network in names:
            self.networks[network] = self._network(name, rng.sample(readable, 2))
        if self.kind == "fusion":
            sources = {network: rng.choice([0.5, 0.8, 0.95]) for network in names}
            rule = rng.choice(["dempster", "yager", "murphy"])
            self.fusions[f"fused_{name}"] = {"concludes": name, "sources": sources, "rule": rule}

    def labelled_cases(self, n):
        """For training. Each label follows one of its network's inputs, with some noise."""
        cases = [self.case(0.05) for _ in range(n)]
        for network in self.networks.values():
            followed = next(name for name in network["inputs"] if name in self.asked)
            labels = dict(zip([*self.answers(followed), None], itertools.cycle("xyz")))
            for case in cases:
                noisy = self.rng.random() < 0.25
                case[network["outputs"][0]] = self.rng.choice("xyz") if noisy else labels[case[followed]]
        return cases
