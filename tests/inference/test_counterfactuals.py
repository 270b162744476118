import warnings

import pytest

import expert


def changes(kb, answers):
    return [(each.changes, each.value) for each in kb.explain(answers).counterfactuals]


BOOKING = """
concept guests is a number
  from 0 to 10
  {whole}
concept room is one of small, large
  otherwise small
rule crowd: if guests > 5.5 then room is large
"""


def test_a_number_that_is_declared_whole_changes_to_a_whole_number():
    assert changes(expert.loads(BOOKING.format(whole="whole")), {"guests": 4}) == [({"guests": 6}, "large")]


def test_a_number_that_is_whole_in_every_case_changes_to_a_whole_number():
    kb = expert.loads(BOOKING.format(whole=""), [{"guests": guests} for guests in list(range(11)) * 4])
    assert changes(kb, {"guests": 4}) == [({"guests": 6}, "large")]


def test_a_number_with_fractions_in_the_cases_may_change_to_one():
    kb = expert.loads(BOOKING.format(whole=""), [{"guests": halves / 2} for halves in list(range(21)) * 2])
    assert changes(kb, {"guests": 4}) == [({"guests": 5.6}, "large")]


def test_two_values_of_one_concept_can_be_added():
    kb = expert.loads("""
concept papers is any of passport, visa, ticket
concept boards is one of no, yes
  otherwise no
rule gate: if papers has passport and papers has visa then boards is yes
""")
    assert changes(kb, {"papers": ["ticket"]}) == [({"papers": ("passport", "visa", "ticket")}, "yes")]


@pytest.mark.parametrize(("change", "age"), [("up", 65), ("down", 17)])
def test_a_number_moves_only_the_way_that_it_may(change, age):
    kb = expert.loads(f"""
concept age is a number
  from 0 to 100
  whole
  change {change}
concept ticket is one of full, reduced
  otherwise full
rule concession: if age < 18 or age >= 65 then ticket is reduced
""")
    assert changes(kb, {"age": 40}) == [({"age": age}, "reduced")]


def test_a_number_that_does_not_apply_is_explained_without_a_warning():
    kb = expert.loads("""
concept hired is one of no, yes
concept hours is a number
concept pay = hours * 15
  ask if hired is yes
""")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        why = kb.explain({"hired": "no", "hours": 8}).to_dict()
    assert (why["value"], why["counterfactuals"]) == (None, [{"changes": {"hired": "yes"}, "value": 120}])
