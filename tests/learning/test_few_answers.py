"""Blanks, the layers for few answers, and cases unlike the past ones. All cases are made up."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import expert
from expert.api.loading import parsed_source
from expert.inference import guarantees
from expert.language.trained import Contents
from expert.shell.report import structure

SIGNS = [f"s{place}" for place in range(6)]


def loans(n, seed):
    """Income tells nothing, but it is left blank for most of those who default."""
    random = np.random.default_rng(seed)
    for _ in range(n):
        debt = random.choice(["low", "high"])
        defaults = random.random() < (0.5 if debt == "high" else 0.1)
        income = None if defaults and random.random() < 0.7 else random.choice(["low", "high"])
        yield {"debt": debt, "income": income, "loan": "default" if defaults else "repay"}


LOANS = """
concepts: {{debt: {{values: [low, high]}}, income: {{values: [low, high]{blank}}}, loan: {{values: [repay, default]}}}}
networks: {{m: {{inputs: [debt, income], outputs: [loan]{how}}}}}
"""


@pytest.mark.parametrize("how", ["", ", hidden: [4]", ", learn: {method: adam, iterations: 100}"])
def test_nothing_is_learned_from_blankness(how):
    kb = expert.loads(LOANS.format(blank="", how=how), list(loans(800, seed=0)))
    verdict = kb.decide({"debt": "low"})["loan"]
    assert (verdict.probabilities or verdict.outputs)["default"] == pytest.approx(0.1, abs=0.08)
    assert any("nothing is learned from a blank" in each for each in kb.warnings)
    assert not kb.engine.training.latent_classes.chances["income"][:, -1].any()


def test_a_blank_that_the_author_gives_a_meaning_is_learned_from():
    source = LOANS.format(blank=", blank: withheld", how="").replace(
        "[low, high], blank", "[low, high, withheld], blank"
    )
    kb = expert.loads(source, list(loans(800, seed=0)))
    assert [kb.decide({"debt": "low", "income": each})["loan"].value for each in ("withheld", None)] == [
        "default",
        "repay",
    ]


@pytest.fixture(scope="module")
def machines():
    """Each fault nearly always shows its own two signs, and no others. A load is about 50."""
    random = np.random.default_rng(0)
    cases = []
    for fault in random.integers(3, size=300):
        shown = np.arange(6) // 2 == fault
        shown[2 * fault + 1] &= random.random() < 0.7
        signs = dict(zip(SIGNS, np.where(shown, "yes", "no").tolist()))
        cases.append(signs | {"load": round(random.normal(50, 5)), "fault": "abc"[fault]})
    concepts = "".join(f"concept {name} is one of no, yes\n" for name in SIGNS)
    source = f"""{concepts}concept load is a number
concept fault is one of a, b, c
concept act is one of wait, stop
  otherwise wait
goals fault, act
network m concludes fault from {", ".join(SIGNS)}, load
rule halt: if fault is a then act is stop
"""
    return expert.loads(source, cases)


TYPICAL = dict.fromkeys(SIGNS, "no") | {"s0": "yes", "s1": "yes", "load": 50}


@pytest.mark.parametrize("change", [{"s2": "yes", "s4": "yes"}, {"load": 5000}])
def test_a_case_unlike_any_past_one_gets_no_high_confidence(machines, change):
    usual, odd = (machines.decide(each) for each in (TYPICAL, TYPICAL | change))
    assert usual["fault"].confidence > 0.97 and not usual["fault"].notices
    assert odd["fault"].confidence < min(0.6, odd["fault"].probabilities[odd["fault"].value])
    assert odd["act"].confidence < 0.8
    [notice] = [each for each in odd["fault"].notices if "unlike" in each]
    assert any(f"`{name}`" in notice for name in change)


def every_case():
    for signs in itertools.product([None, "no", "yes"], repeat=len(SIGNS)):
        yield dict(zip(SIGNS, signs)) | {"load": None if signs[0] == signs[1] else 500 if signs[2] == "yes" else 50}


def test_one_case_and_a_table_use_the_same_layers_and_the_same_confidence(machines):
    cases = list(every_case())
    table = machines.decide_many(cases)["fault"]
    alone = [machines.decide(case)["fault"] for case in cases]
    assert [each.confidence for each in alone] == pytest.approx(table.confidence.tolist(), abs=1e-4)
    assert (
        expert.loads(machines.to_bytes()).decide_many(cases)["fault"].confidence.tolist() == table.confidence.tolist()
    )


def with_weights(kb, weights):
    parsed = parsed_source(kb)
    return Contents(parsed.source, parsed.document, replace(kb.engine.training, weights={"m": weights})), parsed.model


def test_a_proof_holds_for_each_set_of_layers_that_could_serve(machines, monkeypatch):
    monkeypatch.setattr(guarantees, "TRIED_UP_TO", 0)
    weights = machines.engine.training.weights["m"]

    def always(value):
        last = weights.layers[-1]
        matrices = tuple(0 * each for each in last.matrices)
        return *weights.layers[:-1], replace(last, matrices=matrices, thresholds=-np.eye(3, dtype=np.float32)[value])

    def status(few, all_known):
        specialists = tuple(replace(each, layers=always(few)) for each in weights.specialists)
        changed = replace(weights, layers=always(all_known), specialists=specialists)
        return expert.KnowledgeBase(*with_weights(machines, changed)).consult({"s0": "no"}, goal="fault", most=0).status

    assert (status(1, 1), status(1, 2)) == ("final", "provisional")


def test_show_traces_the_layers_that_serve_the_case(machines):
    few, whole = (structure.describe(machines, each)["networks"]["m"] for each in ({"s0": "yes"}, TYPICAL))
    assert "O" not in few["layers"][-1] and "O" not in whole["specialists"][0]["layers"][-1]
    traced = few["specialists"][0]["layers"][-1]["O"]
    assert traced == pytest.approx(list(machines.decide({"s0": "yes"})["fault"].outputs.values()), abs=1e-5)


def test_a_file_whose_specialist_does_not_fit_is_refused(machines):
    weights = machines.engine.training.weights["m"]
    forged = replace(weights, specialists=(replace(weights.specialists[0], layers=weights.layers[:1]),))
    with pytest.raises(expert.ExpertError, match="do not fit"):
        expert.loads(expert.KnowledgeBase(*with_weights(machines, forged)).to_bytes())


def test_an_answer_that_tells_nothing_is_neither_for_nor_against_where_other_layers_would_serve(machines):
    weights = machines.engine.training.weights["m"]
    nodes = np.array([node.startswith("load") for node in weights.input_nodes])[:, None]

    def without_load(layers, sharpness):
        def changed(layer):
            scale = sharpness if layer is layers[-1] else 1
            matrices = [
                each * scale * (~nodes if lower == 0 else 1) for lower, each in zip(layer.reads, layer.matrices)
            ]
            return replace(layer, matrices=tuple(matrices), thresholds=layer.thresholds * scale)

        return tuple(map(changed, layers))

    [few] = weights.specialists
    blunt = replace(few, layers=without_load(few.layers, 0.3))
    changed = replace(weights, layers=without_load(weights.layers, 1), specialists=(blunt,))
    why = expert.KnowledgeBase(*with_weights(machines, changed)).explain(TYPICAL, "fault")
    assert "s0" in why.supporting and "load" not in why.supporting | why.opposing
