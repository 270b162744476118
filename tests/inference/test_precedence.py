import pytest

import expert
from tests.inference.handmade import screening

OUTING = """
concept sunny is one of no, yes
concept windy is one of no, yes
concept closed is one of no, yes
concept outing is one of beach, kites, museum
  otherwise museum
rule sun: if sunny is yes then outing is beach
rule wind: if windy is yes then outing is kites
rule shut: if closed is yes then outing is not {vetoed}
"""


def test_a_veto_strikes_out_the_otherwise():
    kb, dull = expert.loads(OUTING.format(vetoed="museum")), {"sunny": "no", "windy": "no"}
    assert [kb.decide(dull | {"closed": each})["outing"].value for each in ("no", "yes")] == ["museum", None]


def test_a_rule_that_could_yet_be_vetoed_does_not_end_the_contest():
    kb = expert.loads(OUTING.format(vetoed="beach"))
    verdict = kb.decide({"sunny": "yes"})["outing"]
    assert (verdict.value, verdict.missing) == ("beach", ("windy", "closed"))
    assert kb.consult({"sunny": "yes", "closed": "no"}).status == "final"


def test_the_verdict_is_the_value_of_least_expected_cost():
    # With one case in ten ill, saying no costs 0.1 × 30 and saying yes costs 0.9 × 1.
    assert screening("  saying no for yes costs 30").decide({})["ill"].value == "yes"
    assert screening().decide({})["ill"].value == "no"


def test_a_value_that_is_ruled_out_leaves_all_of_its_chance_to_the_others():
    verdict = screening().decide({"ill": "not no"})["ill"]
    assert (verdict.value, verdict.confidence) == ("yes", pytest.approx(1))
