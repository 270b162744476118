import numpy as np
import pandas as pd
import pytest

import expert
from tests.inference.handmade import screening


@pytest.mark.parametrize("spelling", ["yaml", "kb"])
def test_extracted_rules_load_and_hold_as_printed(spelling):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "the age": random.integers(90, size=500),
            "kind": random.choice(["a b", "if", "<c"], 500),
            "noise": random.choice(["p", "q"], 500),
        }
    )
    frame["goal"] = np.where((frame["the age"] > 40) & (frame.kind != "if"), "yes", "no")
    kb = expert.loads(expert.draft(frame, "goal"), frame)
    extracted = expert.rules(kb, frame)
    verdicts = expert.loads(extracted.text(spelling)).decide_many(frame)["goal"]
    assert (
        len(extracted.rules) <= 2
        and (verdicts.value == kb.decide_many(frame)["goal"].value).mean() > 0.98 < extracted.agreement
    )
    assert (verdicts.source == "rule_1").mean() == pytest.approx(extracted.rules[0]["coverage"])


def test_the_tools_use_the_weights_of_a_bundled_trained_file():
    extracted = expert.rules("soybean", most=25)
    assert len(extracted.rules) == 25 and "made-up" in extracted.measured_on


@pytest.fixture(scope="module")
def remedies():
    """Each remedy is given for one sign. The later the remedy, the commoner its sign."""
    random = np.random.default_rng(0)
    shares = {"rare": 0.05, "some": 0.15, "many": 0.3, "most": 0.45}
    source = "".join(f"concept sign_{name} is one of yes, no\n" for name in shares)
    source += "concept s is one of yes, no\n"  # of no use, and its name is a part of every rule's text
    source += f"concept remedy is any of {', '.join(shares)}\n"
    source += f"network main concludes remedy from s, {', '.join(f'sign_{name}' for name in shares)}"
    cases = []
    for _ in range(400):
        given = [name for name, share in shares.items() if random.random() < share]
        signs = {f"sign_{name}": "yes" if name in given else "no" for name in shares}
        cases.append(signs | {"s": random.choice(["yes", "no"]), "remedy": ", ".join(given) or "none"})
    return expert.loads(source, cases), cases


@pytest.mark.parametrize(
    ("most", "kept"), [(1, ["most"]), (2, ["many", "most"]), (9, ["rare", "some", "many", "most"])]
)
def test_the_limit_is_on_all_the_rules_for_several_values_and_keeps_the_most_useful(remedies, most, kept):
    extracted = expert.rules(*remedies, most=most)
    assert [each["rule"] for each in extracted.rules] == [
        f"if sign_{name} is yes then remedy has {name}" for name in kept
    ]
    assert list(extracted.document["concepts"]) == [*(f"sign_{name}" for name in kept), "remedy"]


def test_no_rules_at_all_cannot_be_asked_for(remedies):
    with pytest.raises(expert.ExpertError, match="from 1 up, not 0"):
        expert.rules(*remedies, most=0)


def test_extracted_rules_keep_the_procedures_that_give_their_answers():
    kb = screening("concept other is a number\nprocedure scan costs 40 and gives sign, other")
    extracted = expert.loads(expert.rules(kb).text("kb"))
    assert extracted.to_dict()["procedures"] == {"scan": {"cost": 40, "gives": ["sign"]}}
