"""Conditions and formulas: drawn at random, written out, and evaluated.

A condition is a tuple. A formula is a number, a name, or a tuple of an operator and its operands.
A fact is a word, a tuple of words, a number, NA, or a `Vague`. None is a fact of which nothing at all is known.
"""

import itertools
import math
import operator
from typing import NamedTuple

NA = "does not apply"
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}
NUMBERS = [0, 0.1, 0.2, 0.3, 1, 2]
CODES = {"low": -1, "mid": 0, "high": 2}  # of the one scale
DIGITS = 10  # to which each result is rounded, so that 0.1 + 0.2 is 0.3
CLOSE_CALL = 1e-4  # trained weights are single floats, so a smaller lead could go either way
OPERATIONS = {
    "+": lambda *terms: sum(terms),
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "min": min,
    "max": max,
    "abs": abs,
    "round": lambda number: math.copysign(math.floor(abs(number) + 0.5), number),
}
EXTREME_AT_CORNERS = {"+", "-", "*", "min", "max", "round"}


class LeftOpen(Exception):
    """More than one result would be right, as where bounds may be loose."""


class Vague(NamedTuple):
    """What a concept with no value could be."""

    could: tuple = ()  # each possible word; for a number, the ends of its range, or each possible whole number
    may_not_apply: bool = False
    told: bool = False  # it is a partly known answer
    discrete: bool = True  # it is nothing between those that are listed
    loose: bool = False  # the engine may know more or less of it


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
        case ("chance", name, value, sign, limit):
            return f"chance({name} is {value}) {sign} {limit}"
        case ("in", name, values):
            return f"{name} in ({', '.join(values)})"
    return f"{test[1]} {test[0]} {test[2]}"


def formula_text(formula):
    match formula:
        case (function, *operands) if function.isalpha():
            return f"{function}({', '.join(map(formula_text, operands))})"
        case (sign, *operands):
            return "(" + f" {sign} ".join(map(formula_text, operands)) + ")"
    return str(formula)


def leaves(test):
    """The single tests in a condition."""
    match test:
        case ("and" | "or", parts) | ("at least", _, parts):
            return [leaf for part in parts for leaf in leaves(part)]
        case ("not", part):
            return leaves(part)
    return [test]


def names_tested(test):
    return {name for leaf in leaves(test) for name in (leaf[1] if leaf[0] == "compare" else [leaf[1]])}


def names_in(formula):
    """Each as often as it is used."""
    if isinstance(formula, tuple):
        return [name for operand in formula[1:] for name in names_in(operand)]
    return [formula] if isinstance(formula, str) else []


def has_exact_bounds(formula):
    """Whether it uses each name once, and is least and greatest at the ends of their ranges."""
    if not isinstance(formula, tuple):
        return True
    names = names_in(formula)
    return (
        formula[0] in EXTREME_AT_CORNERS and len(names) == len(set(names)) and all(map(has_exact_bounds, formula[1:]))
    )


def calculate(formula, facts):
    if isinstance(formula, tuple):
        return round(OPERATIONS[formula[0]](*(calculate(operand, facts) for operand in formula[1:])), DIGITS)
    return CODES.get(facts[formula], facts[formula]) if isinstance(formula, str) else formula


def possibilities(fact):
    if not isinstance(fact, Vague):
        return (fact,)
    if fact.loose:
        raise LeftOpen
    return fact.could


def outcome(formula, facts):
    """A formula's result as a fact. Its range is found by trying the ends of the ranges that it reads."""
    read = {name: facts[name] for name in names_in(formula)}
    if NA in read.values():
        return NA
    corners = itertools.product(*map(possibilities, read.values()))
    results = [calculate(formula, dict(zip(read, corner))) for corner in corners]
    may_not_apply = any(isinstance(fact, Vague) and fact.may_not_apply for fact in read.values())
    if min(results) == max(results) and not may_not_apply:
        return results[0]
    return Vague((min(results), max(results)), may_not_apply, discrete=False)


def truth(test, facts):
    """True, False or None."""
    match test:
        case ("and", parts):
            return truth(("at least", len(parts), parts), facts)
        case ("or", parts):
            return truth(("at least", 1, parts), facts)
        case ("not", part):
            return None if (inner := truth(part, facts)) is None else not inner
        case ("at least", n, parts):
            truths = [truth(part, facts) for part in parts]
            return _sure_or_open(truths.count(True) >= n, len(truths) - truths.count(False) >= n)
        case ("unknown", name):
            return facts[name] is None or (isinstance(facts[name], Vague) and not facts[name].told)
        case ("chance", name, value, sign, limit):
            chance = facts["chances", name][value]
            if abs(chance - limit) < CLOSE_CALL:
                raise LeftOpen
            return ORDERS[sign](chance, limit)
    read = [facts[name] for name in names_tested(test)]
    if NA in read:
        return False
    if None in read:
        return None
    results = _for_each_possibility(test, facts)
    return _sure_or_open(all(results), any(results))


def _sure_or_open(always, ever):
    if always:
        return True
    return None if ever else False


def _for_each_possibility(test, facts):
    match test:
        case ("compare", [name], sign, limit):
            return _compared(facts[name], sign, limit)
        case ("compare", names, sign, limit):
            return _compared(outcome(("+", *names), facts), sign, limit)
        case ("round", name, sign):
            return _compared(outcome(("round", ("-", name, 0.5)), facts), sign, 0)
    verb, name, value = test
    holds = {
        "is": lambda answer: answer == value,
        "is not": lambda answer: answer != value,
        "in": lambda answer: answer in value,
        "has": lambda answer: value in answer,
        "lacks": lambda answer: value not in answer,
    }[verb]
    return [*map(holds, possibilities(facts[name])), *_if_it_did_not_apply(facts[name])]


def _compared(fact, sign, limit):
    numbers = list(possibilities(fact))
    if isinstance(fact, Vague) and not fact.discrete and min(numbers) < limit < max(numbers):
        numbers.append(limit)
    return [*(ORDERS[sign](number, limit) for number in numbers), *_if_it_did_not_apply(fact)]


def _if_it_did_not_apply(fact):
    return [False] if isinstance(fact, Vague) and fact.may_not_apply else []
