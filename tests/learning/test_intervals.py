"""A number from a network: its interval, and the digits that are shown. All the cases here are made up."""

import re
from dataclasses import replace

import numpy as np
import pytest

import expert
from expert.api.verdicts import Decisions
from expert.inference.engine import Engine
from expert.inference.working_memory import WorkingMemory
from expert.knowledge.answers import Answers
from expert.language import integrity
from expert.shell.web.endpoints import ENDPOINTS
from expert.wording import sentences

SOURCE = """
concepts:
  area: {type: number, range: [0, 300]}
  district: {values: [outer, middle, inner]}
  door: {type: number}
  derelict: {values: ["no", "yes"]}
  price: {type: number, unit: EUR, range: [0, 60000]}
  tax: {formula: price / 7}
goals: [price]
networks:
  valuer: {inputs: [area, district, door], outputs: [price]}
rules:
  ruin: if derelict is yes then price is 1234.5
"""
HOUSE = {"area": 120, "district": "middle", "door": 40, "derelict": "no"}


def houses(n, seed=0):
    """The area tells much, and the door's number nothing. The noise is a tenth of the price."""
    random = np.random.default_rng(seed)
    area, district = random.uniform(20, 220, n), random.integers(3, size=n)
    return {
        "area": area,
        "district": np.array(["outer", "middle", "inner"])[district],
        "door": random.uniform(1, 99, n),
        "derelict": np.full(n, "no"),
        "price": area * (80 + 20 * district) * random.lognormal(0, 0.1, n),
    }


def rows(columns):
    return [dict(zip(columns, row)) for row in zip(*(each.tolist() for each in columns.values()))]


def trained(folder, columns, source=SOURCE):
    (folder / "houses.yaml").write_text(source)
    return expert.train(folder / "houses.yaml", rows(columns))


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("houses"), houses(600))


def width(kb, **changes):
    low, high = kb.decide(HOUSE | changes)["price"].interval
    return high - low


@pytest.mark.parametrize("unknown", [(), ("door",), ("area",), ("district",), ("area", "district", "door")])
def test_nine_truths_in_ten_are_inside_whatever_is_unknown(kb, unknown):
    cases = houses(1500, seed=1)
    truth = cases.pop("price")
    verdicts = kb.decide_many(rows(cases | {name: np.full(1500, None) for name in unknown}))["price"]
    low, high = verdicts.interval.T
    assert 0.86 < np.mean((low <= truth) & (truth <= high)) < 0.96
    assert ((low >= 0) & (low <= verdicts.value) & (verdicts.value <= high)).all()


def test_the_width_goes_by_what_the_unknown_answers_are_worth(kb):
    assert width(kb, area=None) > 2 * width(kb, door=None)
    assert width(kb, area=None) > 1.5 * width(kb, door=None, district=None)


def test_the_width_follows_the_amount_where_errors_do(kb):
    assert width(kb, area=200) > 2 * width(kb, area=40)


def test_a_partly_known_answer_is_partly_unknown(kb):
    assert width(kb) < width(kb, area="110 to 130") < width(kb, area="70 to 170") < width(kb, area=None)
    assert width(kb, district="outer or inner") > width(kb)


def test_it_holds_the_truth_where_an_answer_is_a_range(kb):
    cases = houses(500, seed=3)
    truth = cases.pop("price")
    ranges = np.array([f"{start} to {start + 40}" for start in cases["area"] // 40 * 40])
    low, high = kb.decide_many(rows(cases | {"area": ranges}))["price"].interval.T
    assert 0.85 < np.mean((low <= truth) & (truth <= high)) < 0.96


def test_it_keeps_within_the_range(kb):
    assert kb.decide(HOUSE | {"area": 0})["price"].interval[0] >= 0
    narrow = replace(kb.concepts["price"], range=(11_000, 13_000))
    model = replace(kb.engine.model, concepts={**kb.concepts, "price": narrow})
    memory = WorkingMemory(Engine(model, kb.engine.training), Answers.of_one(model.concepts, model.read(HOUSE)))
    assert Decisions(memory)["price"][0].interval == (11_000, 13_000)


def test_a_rule_or_a_formula_gives_none_and_keeps_its_digits(kb):
    ruled = kb.decide(HOUSE | {"derelict": "yes"})["price"]
    assert ruled.interval is None and sentences.value(kb.concepts["price"], ruled) == "1234.5 EUR"
    assert kb.decide(HOUSE)["tax"].interval is None
    both = kb.decide_many([HOUSE, HOUSE | {"derelict": "yes"}])["price"].interval
    assert np.isnan(both).tolist() == [[False, False], [True, True]]


def test_few_cases_or_a_classic_method_give_none(tmp_path):
    assert trained(tmp_path, houses(29)).decide(HOUSE)["price"].interval is None
    classic = SOURCE.replace("outputs: [price]", "outputs: [price], learn: {method: adam, iterations: 5}")
    assert trained(tmp_path, houses(60), classic).decide(HOUSE)["price"].interval is None


def test_an_input_that_an_earlier_network_estimates_is_partly_unknown(tmp_path):
    source = """
    concepts: {rooms: {type: number}, area: {type: number}, price: {type: number}}
    networks:
      surveyor: {inputs: [rooms], outputs: [area]}
      valuer: {inputs: [area], outputs: [price]}
    """
    random = np.random.default_rng(0)
    rooms = random.uniform(1, 8, 1200)
    area = 25 * rooms + random.normal(40, 15, 1200)
    price = 100 * area + random.normal(0, 200, 1200)
    chained = trained(tmp_path, {"rooms": rooms[:200], "area": area[:200], "price": price[:200]}, source)
    low, high = chained.decide_many(rows({"rooms": rooms[200:]}))["price"].interval.T
    assert 0.85 < np.mean((low <= price[200:]) & (price[200:] <= high)) < 0.97


def test_sentences_show_only_the_digits_that_the_error_supports(kb):
    view = ENDPOINTS["/view"].call(kb, {"answers": HOUSE})
    (shown,), exact = view["verdicts"], view["decision"]["price"]
    assert exact["value"] % 100 and exact["interval"] == list(kb.decide(HOUSE)["price"].interval)
    assert shown["value"] == f"{round(exact['value'], -2):.0f} EUR"
    assert re.fullmatch(r"Nine times in ten, it is from \d+00 to \d+00 EUR\.", shown["remarks"][0])
    assert f"Network valuer finds that price is {shown['value']}." in shown["how"]
    assert any(re.fullmatch(r"If area were .*, it would be \d+00 EUR\.", line) for line in shown["what_ifs"])
    assert "If derelict were yes, it would be 1234.5 EUR." in shown["what_ifs"]


def test_an_older_file_has_no_interval_and_rounds_by_its_held_out_error(kb):
    model = kb.engine.model
    engine = Engine(model, replace(kb.engine.training, error_quantiles={}))
    verdict = Decisions(WorkingMemory(engine, Answers.of_one(model.concepts, model.read(HOUSE))))["price"][0]
    assert (verdict.interval, verdict.decimals) == (None, -2)


def test_a_filled_table_has_it_as_a_range(kb):
    (table,) = expert.filled(kb, [HOUSE, HOUSE | {"derelict": "yes"}])
    estimated, ruled = table.columns[table.names.index("price_interval")].cells()
    assert tuple(map(float, estimated.split(" to "))) == pytest.approx(kb.decide(HOUSE)["price"].interval, rel=1e-4)
    assert ruled is None


def test_it_is_saved_and_checked(kb):
    assert expert.loads(kb.to_bytes()).decide(HOUSE)["price"].interval == kb.decide(HOUSE)["price"].interval
    training = kb.engine.training
    own = training.error_quantiles["price"]
    for damage in ({"complete": -own.complete}, {"importances": own.importances[1:]}, {"levels": own.levels[::-1]}):
        with pytest.raises(ValueError, match="intervals of `price`"):
            integrity.check(replace(training, error_quantiles={"price": replace(own, **damage)}), kb.engine.model)


def test_evaluate_measures_coverage_and_the_root_mean_square_error(kb):
    cases = houses(200, seed=2)
    figures = expert.evaluate(kb, test=rows(cases), consultations=4)["price"]
    truth = cases.pop("price")
    verdicts = kb.decide_many(rows(cases))["price"]
    low, high = verdicts.interval.T
    inside = np.mean((low <= truth) & (truth <= high))
    assert figures["coverage"] == pytest.approx({"cases": 200, "inside": inside, "width": np.mean(high - low)})
    assert figures["rmse"] == pytest.approx(np.sqrt(np.mean((verdicts.value - truth) ** 2)))
    assert figures["faults"]["withheld"][-1]["coverage"]["width"] > figures["coverage"]["width"]
    assert figures["consultations"][0]["coverage"]["cases"] == 4
