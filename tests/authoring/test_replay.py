from dataclasses import replace

import numpy as np
import pytest

import expert
from expert.api.loading import parsed_source
from expert.authoring.evaluation.replay import replay
from expert.authoring.evaluation.sampling import sampling_weights
from expert.inference.engine import Engine
from expert.knowledge.concepts import Several, Value, Word
from expert.knowledge.procedures import Procedure

VALUES = tuple(map(Value, "abc"))
BOTH = """
concepts:
  first: {values: [y, n], cost: 2}
  second: {values: [y, n], cost: 5}
  both: {values: [y, n], otherwise: n}
rules:
  r: if first is y and second is y then both is y
"""
PAIRS = [{"first": "y", "second": "y"}, {"first": "n", "second": "y"}, {"first": "y", "second": None}]


def cases_for(kb, table):
    source = parsed_source(kb)
    return source.cases(source.table(table), labelled=False)


@pytest.fixture(scope="module")
def city(bundled):
    """Some cases, with one answer that cannot be said and one that is partly known."""
    table = parsed_source("city-medical").table()
    rows = [dict(zip(table.names, row)) for row in zip(*(column.cells() for column in table.columns))][::24]
    rows[0]["doctors"], rows[1]["doctors"] = None, "g or a"
    return bundled("city-medical"), rows


def test_a_replay_stops_where_a_real_consultation_does(city):
    kb, rows = city
    certainties = [0.6, 0.99]
    stops = replay(kb.engine, cases_for(kb, rows), "capacity", certainties)
    for row, case in enumerate(rows):
        for column, certainty in enumerate(certainties):
            answers = {}
            while (turn := kb.consult(answers, certainty)).question:
                answers[turn.question.concept] = case[turn.question.concept]
            verdict = turn.decision["capacity"]
            assert stops.asked[row, column] == tuple(answers)
            assert stops.questions[row, column] == len(answers)
            assert kb.concepts["capacity"].answer(stops.verdicts[row, column]) == verdict.value
            assert stops.confidence[row, column] == pytest.approx(verdict.confidence)
            assert stops.probabilities[row, column] == pytest.approx(list(verdict.probabilities.values()))


def test_answers_given_at_the_start_are_not_asked_and_count_towards_the_limit(city):
    kb, rows = city
    in_hand = np.arange(len(rows)) % 2 == 0
    stops = replay(kb.engine, cases_for(kb, rows), "capacity", [1.0], most=2, given={"beds": in_hand})
    assert stops.questions[:, 0].tolist() == (2 - in_hand).tolist()
    assert not any("beds" in asked for asked in stops.asked[in_hand, 0])


def test_a_procedure_is_paid_for_once_and_what_cannot_be_said_is_free():
    kb = expert.loads(BOTH)
    cases = cases_for(kb, PAIRS)
    assert replay(kb.engine, cases, "both", [1.0]).cost[:, 0].tolist() == [7, 2, 2]
    model = replace(kb.engine.model, procedures={"visit": Procedure("visit", 30, ("first", "second"))})
    assert replay(Engine(model, kb.engine.training), cases, "both", [1.0]).cost[:, 0].tolist() == [30, 30, 30]


def test_the_sample_holds_rare_verdicts_and_mistakes_and_its_weights_restore_their_shares():
    verdicts = np.repeat([0, 1, 2, -1], [980, 15, 3, 2])
    truth = np.where(np.arange(1000) < 10, 1, verdicts)
    weights = sampling_weights(Word("goal", VALUES), verdicts, truth, 40, np.random.default_rng(0))
    assert np.count_nonzero(weights) == 40
    assert np.count_nonzero(weights[verdicts == 1]) >= 5
    assert [weights[verdicts == each].sum() for each in (0, 1, 2, -1)] == pytest.approx([980, 15, 3, 2])
    assert weights[verdicts != truth].sum() == pytest.approx(10)


@pytest.mark.parametrize(("size", "taken"), [(1, 3), (1000, 52)])
def test_each_of_several_values_is_sampled_whatever_the_size(size, taken):
    goal = Several("goal", VALUES)
    verdicts = np.repeat([0b001, 0b011, 0b101], [50, 1, 1])
    weights = sampling_weights(goal, verdicts, verdicts, size, np.random.default_rng(0))
    assert np.count_nonzero(weights) == taken
    assert weights @ goal.bits(verdicts) == pytest.approx([52, 1, 1])
