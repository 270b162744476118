"""Long chains, in which the deep concepts share one trial."""

import re

import pytest

import expert
from expert.api.loading import written
from expert.authoring.verification import trials
from expert.authoring.verification.rule_base import RuleBase

STEPS = 150


def chain(questions, steps=STEPS, name="c"):
    """Each step moves on from the last one's value. With `questions`, it does so only if its own says yes."""
    lines = [f"concept {name}0 is one of a, b, c"]
    for step in range(1, steps + 1):
        this = f"{name}{step}"
        lines.append(f"concept {this} is one of a, b, c")
        also = f" and ask_{this} is yes" if questions else ""
        for was, now in zip("abc", "bca"):
            lines.append(f"rule {this}_{now}: if {name}{step - 1} is {was}{also} then {this} is {now}")
        if questions:
            lines.append(f"concept ask_{this} is one of yes, no")
            lines.append(f"rule {this}_reset: if ask_{this} is no then {this} is a")
    return "\n".join(lines) + "\n"


def without(source, rule):
    return re.sub(f"rule {rule}:.*\n", "", source)


def checked(source):
    """Each finding's message, by its kind and the first name in it."""
    findings = expert.check(expert.loads(source)).findings
    return {(each.kind, each.message.split("`")[1]): each.message for each in findings}


def example_in(message):
    return dict(re.findall(r"(\w+) = (\w+)", message.partition("for example")[2]))


@pytest.mark.parametrize("questions", [False, True])
def test_a_sound_chain_has_no_findings(questions):
    assert not checked(chain(questions))


@pytest.mark.parametrize("questions", [False, True])
def test_useless_rules_are_found_deep_in_a_chain(questions):
    source = chain(questions) + (
        "rule dead: if c99 is a and c99 is b then c100 is a\n"
        "rule first: if c119 is a then c120 is b\n"
        "rule hidden: if c119 is a and c110 is b then c120 is c\n"
    )
    found = checked(source)
    assert ("never fires", "dead") in found
    assert ("shadowed", "hidden") in found or ("never fires", "hidden") in found


@pytest.mark.parametrize("questions", [False, True])
def test_a_gap_deep_in_a_chain_comes_with_a_case_that_shows_it(questions):
    source = without(chain(questions), "c140_b")
    gaps = {name: message for (kind, name), message in checked(source).items() if kind == "gap"}
    assert list(gaps) == ["c140"]
    decision = expert.loads(source).decide(example_in(gaps["c140"]))
    assert decision["c139"].value == "a"
    assert decision["c140"].value is None


def test_a_rule_that_tests_for_unknown_hides_no_gap_behind_many_questions():
    source = without(chain(questions=True), "c140_b") + "rule unsure: if c149 is unknown then c150 is a"
    assert ("gap", "c140") in checked(source)


def test_a_chain_of_few_questions_keeps_its_proofs_beside_one_of_many():
    far_apart = "rule dead: if c0 is a and c99 is b then c100 is a\n"  # 99 steps bring `a` round to `a`
    assert list(checked(chain(False) + far_apart + chain(True, name="d"))) == [("never fires", "dead")]


def test_a_rule_that_no_sample_reaches_is_not_called_dead():
    rare = " and ".join(f"c{step} is {'abc'[step % 3]}" for step in range(100, 140))
    source = f"concept prize is one of won\n otherwise won\nrule rare: if {rare} then prize is won\n{chain(True)}"
    assert not checked(source)


def test_cases_are_aimed_at_a_rare_overlap_deep_in_a_chain():
    many = " and ".join(f"ask_c{step} is yes" for step in range(1, 30))
    source = chain(True) + (
        "concept prize is one of x, y\n otherwise x\n"
        f"rule one: if {many} and ask_c40 is yes and c150 in (a, b, c) then prize is x\n"
        f"rule other: if {many} and ask_c41 is no then prize is y\n"
    )
    example = example_in(checked(source)["overlap", "one"])
    assert all(example[f"ask_c{step}"] == "yes" for step in (*range(1, 30), 40))
    assert example["ask_c41"] == "no"


def test_only_a_few_examples_list_a_great_many_answers():
    source = re.sub(r"(rule c\d+_b: if c\d+ is a) and \w+ is yes", r"\1", chain(questions=True))
    examples = [example_in(message) for (kind, _), message in checked(source).items() if kind == "overlap"]
    assert len(examples) == STEPS
    assert sum(len(each) > trials.LONG_EXAMPLE for each in examples) == trials.MOST_LONG_EXAMPLES
    assert examples[-1] == {"c149": "a", "ask_c150": "no"}


def test_the_rules_that_are_run_grow_in_proportion_to_the_chain():
    model = written(chain(questions=False, steps=400)).model
    distinct = {trial for _, trial in trials.trials(RuleBase(model, complete=True))}
    assert sum(len(trial.model.rules) for trial in distinct) < 2 * len(model.rules)
