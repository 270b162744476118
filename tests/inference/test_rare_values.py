"""Certainty holds for each value, however rare, and a watched chance is followed. All cases are made up."""

import numpy as np
import pytest

import expert
from tests.inference.handmade import screening, with_answer_model
from tests.inference.test_consulting import consulted
from tests.inference.test_stopping import step

LETTERS = list("abcde")


def every_bit(bits, mistakes=""):
    """A typed-in network that gives `alarm` only when every bit is on."""
    names = [f"b{place}" for place in range(bits)]
    concepts = "".join(f"  {name}: {{values: ['off', 'on'], scale: bit}}\n" for name in names)
    return expert.loads(f"""
scales:
  bit: {{'off': 0, 'on': 1}}
concepts:
{concepts.replace("values: ['off', 'on'], ", "")}  state: {{values: [calm, alarm]{mistakes}}}
networks:
  gate:
    inputs: [{", ".join(names)}]
    outputs: [state]
    hidden: []
    activation: step
    weights: [{{matrix: [{[-1] * bits}, {[1] * bits}], thresholds: [{0.5 - bits}, {bits - 0.5}]}}]
""")


@pytest.mark.parametrize("bits", [8, 20])
@pytest.mark.parametrize("mistakes", ["", ", mistakes: {calm: {alarm: 50}}"])
def test_a_risk_too_small_for_the_draws_to_see_is_still_asked_about(bits, mistakes):
    kb = every_bit(bits, mistakes)
    turn, told = consulted(kb, dict.fromkeys(kb.questions, "on"))
    assert (turn.decision["state"].value, len(told)) == ("alarm", bits)
    turn, told = consulted(kb, dict.fromkeys(kb.questions, "off"))
    assert turn.decision["state"].value == "calm" and len(told) <= (bits / 2 if mistakes else 1)


@pytest.mark.parametrize(("certainty", "expected"), [(0.79, "settled"), (0.81, "sign")])
def test_the_chance_of_a_value_counts_by_its_weight(certainty, expected):
    kb = with_answer_model(screening(), {"sign": [0.004]}, value_weights={"ill": [1, 50]})
    assert step(kb.consult({}, certainty)) == expected


def test_with_no_weights_from_training_a_value_counts_by_how_seldom_it_is_drawn():
    kb = with_answer_model(screening(), {"sign": [0.001]})
    assert [step(kb.consult({}, each)) for each in (0.45, 0.55)] == ["settled", "sign"]


def test_a_miss_that_costs_nothing_is_not_asked_about():
    kb = with_answer_model(screening("  saying no for yes costs 0"), {"sign": [0.001]})
    assert kb.consult({}).question is None


def frauds(more=""):
    """One case in 125 is a fraud: those with three particular answers."""
    random = np.random.default_rng(0)
    names = [f"x{place}" for place in range(5)]
    cases = [dict(zip(names, each)) for each in random.choice(LETTERS, (2000, 5)).tolist()]
    cases = [case | {"y": "fraud" if [*case.values()][:3] == ["a", "b", "c"] else "ok"} for case in cases]
    concepts = "".join(f"concept {name} is one of a, b, c, d, e\n" for name in names)
    source = (
        f"{concepts}concept y is one of ok, fraud\n  unwatched\nnetwork m concludes y from {', '.join(names)}\n{more}"
    )
    return expert.loads(source, cases)


@pytest.mark.parametrize(
    ("goal", "rare", "more"),
    [
        ("y", "fraud", ""),
        ("act", "refer", "rule safety: if y is fraud then act is refer"),
        ("act", "refer", "rule safety: if chance(y is fraud) > 0.3 then act is refer"),
    ],
)
def test_a_consultation_finds_the_rare_cases_and_spares_the_others(goal, rare, more):
    kb = frauds(more and f"concept act is one of go, refer\n  otherwise go\ngoals act\n{more}")
    for x3, x4 in zip(LETTERS, reversed(LETTERS)):
        turn, _ = consulted(kb, {"x0": "a", "x1": "b", "x2": "c", "x3": x3, "x4": x4})
        assert turn.decision[goal].value == rare
    turn, told = consulted(kb, dict.fromkeys(kb.questions, "e"))
    assert turn.decision[goal].value != rare and len(told) <= 2


def risky(watch=""):
    """Nobody is likely to fall, but age and frailty move the chance from 1% to 30%."""
    falls = {("young", "no"): 1, ("young", "yes"): 1, ("old", "no"): 4, ("old", "yes"): 30}
    cases = [
        {"age": age, "frail": frail, "fall": "yes" if place < count else "no"}
        for (age, frail), count in falls.items()
        for place in [*range(100)] * 4
    ]
    source = "concept age is one of young, old\nconcept frail is one of no, yes\nconcept fall is one of no, yes\n"
    return expert.loads(f"{source}{watch}\nnetwork m concludes fall from age, frail", cases)


def test_a_consultation_goes_on_until_a_watched_chance_is_steady():
    kb = risky()
    turn, told = consulted(kb, {"age": "old", "frail": "yes"})
    assert (len(told), turn.decision["fall"].value) == (2, "no")
    assert turn.decision["fall"].probabilities["yes"] == pytest.approx(0.3, abs=0.05)
    assert kb.consult({"age": "old"}, most=1).question is None
    assert risky("  unwatched").consult({}).question is None


def test_an_unpaid_procedure_is_valued_by_all_of_its_answers():
    # Any one sign raises the alarm, and each tells as much as another.
    names = ["single", "p1", "p2", "p3"]
    concepts = "".join(f"concept {name} is one of no, yes\n  cost 10\n" for name in names)
    rule = f"rule any: if {' or '.join(f'{name} is yes' for name in names)} then alarm is on"
    source = f"{concepts}concept alarm is one of off, on\n  otherwise off\n{rule}\n"

    def asked(cost):
        kb = expert.loads(f"{source}procedure panel costs {cost} and gives p1, p2, p3")
        turn, told = consulted(with_answer_model(kb, dict.fromkeys(names, (0.1,))), dict.fromkeys(names, "no"))
        return list(told).index("single"), turn.cost

    assert asked(18) == (3, 28)
    assert asked(40) == (0, 50)
