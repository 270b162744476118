import itertools
import random

import numpy as np
import pyds
import pytest

import expert
from expert.api.loading import parsed_source

DOCTORS = [{"M": 0.99, "T": 0.01}, {"C": 0.99, "T": 0.01}]
SENSORS = [dict(zip("ABC", each)) for each in [(0.5, 0.2, 0.3), (0, 0.9, 0.1), *[(0.55, 0.1, 0.35)] * 3]]


def sets(source):
    return {tuple(values): mass for values, mass in source.items()}


@pytest.mark.parametrize(
    ("sources", "rule", "conflict", "masses"),
    [
        (DOCTORS, "dempster", 0.9999, {"T": 1}),
        (DOCTORS, "yager", 0.9999, {"T": 0.0001, "MTC": 0.9999}),
        (DOCTORS, "murphy", 0.9999, {"M": 0.499898, "C": 0.499898}),
        (
            [{"A": 0.6, "AB": 0.4}, {"B": 0.3, "AB": 0.7}],
            "dempster",
            0.18,
            {"A": 0.512195, "B": 0.146341, "AB": 0.341463},
        ),
        (
            [{"a": 0.4, "b": 0.2, "ad": 0.1, "abcd": 0.3}, {"b": 0.5, "c": 0.2, "ac": 0.3}],
            "dempster",
            0.45,
            {"a": 0.272727, "b": 0.454545, "c": 0.109091, "ac": 0.163636},
        ),
        (SENSORS, "dempster", 0.998534, {"A": 0, "B": 0.122762, "C": 0.877238}),
        (SENSORS, "murphy", 0.998534, {"A": 0.795802, "B": 0.093165, "C": 0.111033}),
    ],
)
def test_the_reference_numbers(sources, rule, conflict, masses):
    fused = expert.combine(list(map(sets, sources)), rule)
    assert [fused.conflict, *(fused.mass(tuple(values)) for values in masses)] == pytest.approx(
        [conflict, *masses.values()], abs=1e-6
    )


@pytest.mark.parametrize(
    ("credibility", "weights"),
    [([1, 1, 1], [0.789474, 0.157895, 0.052632]), ([0.9, 0.8, 0.6], [0.599243, 0.267689, 0.133068])],
)
def test_credibility_discounts(credibility, weights):
    experts = [dict(zip("abc", each)) for each in ((0.5, 0.3, 0.2), (0.4, 0.4, 0.2), (0.6, 0.2, 0.2))]
    assert list(expert.combine(experts, credibility=credibility).pignistic.values()) == pytest.approx(weights, abs=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_dempsters_rule_on_random_evidence(seed):
    rng, frame = random.Random(seed), tuple("abcde")
    subsets = [each for size in range(1, 6) for each in itertools.combinations(frame, size)]
    weights = [{values: rng.random() for values in [frame, *rng.sample(subsets, 4)]} for _ in range(3)]
    a, b, c = ({values: weight / sum(each.values()) for values, weight in each.items()} for each in weights)
    fused, peer = (
        expert.combine([a, b, c]),
        pyds.MassFunction(a).combine_conjunctive([pyds.MassFunction(b), pyds.MassFunction(c)]),
    )
    for others in ([c, a, b], [a, expert.combine([b, c]).masses], [a, b, {frame: 1}, c]):
        assert expert.combine(others, frame=frame).masses == pytest.approx(fused.masses, abs=1e-9)
    for values in subsets:
        assert (fused.mass(values), fused.belief(values), fused.plausibility(values)) == pytest.approx(
            (peer[values], peer.bel(values), peer.pl(values)), abs=1e-9
        )
        assert fused.belief(values) <= fused.plausibility(values) + 1e-12
    assert fused.pignistic == pytest.approx({value: peer.pignistic()[value] for value in frame}, abs=1e-9)


@pytest.mark.parametrize(
    ("sources", "how", "said"),
    [
        ([{"a": 1}, {"b": 1}], {}, "total conflict"),
        ([{"a": 0.7}], {}, "sum to 0.7"),
        ([{"a": 1}], {"frame": "bc"}, "not in the frame"),
        ([{(): 1}], {}, "empty set"),
        ([], {}, "one or more"),
    ],
)
def test_bad_evidence_gets_a_clear_error(sources, how, said):
    with pytest.raises(expert.ExpertError, match=said):
        expert.combine(sources, **how)


def test_strengths_add_up_as_in_mycin_and_are_as_strong_as_the_weakest_premise(bundled):
    verdict = bundled("wine").decide({"dish": "fish", "sauce": "spicy", "liking": "either"})["wine"]
    light_white = 0.5 * min(0.9, 0.6)
    assert verdict.belief["riesling"] == pytest.approx(0.8 + light_white - 0.8 * light_white)
    assert (verdict.value, verdict.confidence) == (("riesling", "sauvignon"), None)


LEAN = {"alumina": 1910, "anode": 410, "water": 2, "electricity": 12700, "current_efficiency": 95}


def test_a_group_with_no_answers_adds_ignorance(bundled):
    kb = bundled("low-carbon")
    alone, nothing = kb.decide(LEAN)["grade"], kb.decide({})["grade"]
    assert (alone.value, alone.conflict) == ("excellent", pytest.approx(0, abs=1e-9))
    assert (nothing.value, set(nothing.belief.values()), set(nothing.plausibility.values())) == (None, {0}, {1})


def test_sources_that_disagree_are_named_and_lower_the_confidence(bundled):
    dirty, clean = (
        bundled("low-carbon").decide(LEAN | dict(zip(("carbon_dioxide", "fluoride", "waste_reused"), each)))["grade"]
        for each in ((17, 1.4, 30), (4, 0.3, 90))
    )
    assert "`by_consumption` says excellent and `by_environment` says poor" in dirty.notices[-1]
    assert dirty.conflict > 0.5 > clean.conflict and dirty.confidence < clean.confidence - 0.05 and not clean.notices


def test_one_experts_credibility_changes_the_weights_and_a_grade(bundled):
    source = parsed_source("low-carbon")
    other, plants = (
        expert.loads(source.source.text.replace("engineer: 0.9", "engineer: 0.2"), source.table()),
        source.table(),
    )
    assert other.engine.model.panels[0].fused != source.model.panels[0].fused
    assert np.any(other.decide_many(plants)["grade"].value != bundled("low-carbon").decide_many(plants)["grade"].value)


def test_a_veto_strikes_one_of_several_values(bundled):
    case = {"age": 40, "disease": "none", "exercise": "good", "pressure": 120, "site": "abdomen", "duration": 40}
    free, barred = (
        bundled("anaesthesia").decide(case | {"history": each})["drugs"].value for each in ([], ["hyperthermia"])
    )
    assert "sevoflurane" in free and "propofol" in barred and not {"sevoflurane", "suxamethonium"} & set(barred)
