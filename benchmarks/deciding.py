"""Deciding from concept words, beside scikit-learn, ONNX Runtime and CLIPS."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import clips
import numpy as np
import onnxruntime
import pandas as pd
import polars
import pyarrow
import yaml
from common import header, made_up, records, row, seconds, source_for, table
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import expert

ROWS = 200_000
BOTH_OUTPUTS = ["label", "probabilities"]


def frames():
    return {
        **{name: table(name) for name in ("car", "soybean", "mushroom", "splice")},
        "made up, 15 concepts": made_up(15, 3000),
    }


def words(frame):
    return frame.iloc[:, :-1].fillna("?").astype(str).to_numpy(object)


def peers(frame):
    """A pipeline with 100 hidden nodes, and ONNX Runtime sessions of it on one thread and on two."""
    model = make_pipeline(OneHotEncoder(sparse_output=False, dtype=np.float32), MLPClassifier((100,), max_iter=20)).fit(
        words(frame), frame.iloc[:, -1]
    )
    graph = to_onnx(
        model, initial_types=[("x", StringTensorType([None, frame.shape[1] - 1]))], options={"zipmap": False}
    )
    sessions = []
    for threads in (1, 2):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry(
            "session.intra_op.allow_spinning", "0"
        )  # or its idle threads slow whatever is timed next
        sessions.append(onnxruntime.InferenceSession(graph.SerializeToString(), options))
    return model, sessions


def ours(frame):
    """The same topology, and the default recipe."""
    shapes = [{"hidden": [100]}, {}]
    return [expert.loads(source_for(frame, **shape), frame) for shape in shapes]


def tree_rules(frame, leaves=None):
    """A CART tree's paths, each as (the values that each concept may have, the class)."""
    encoder = OneHotEncoder(sparse_output=False).fit(words(frame))
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(
        encoder.transform(words(frame)), frame.iloc[:, -1]
    )
    tests = [(name, value) for name, values in zip(frame.columns, encoder.categories_) for value in values]
    every = dict(zip(frame.columns, map(set, encoder.categories_)))

    def paths(node, allowed):
        if tree.tree_.feature[node] < 0:
            yield allowed, tree.classes_[tree.tree_.value[node].argmax()]
            return
        name, value = tests[tree.tree_.feature[node]]
        yield from paths(tree.tree_.children_left[node], allowed | {name: allowed.get(name, every[name]) - {value}})
        yield from paths(tree.tree_.children_right[node], allowed | {name: {value}})

    return list(paths(0, {}))


def in_clips(frame, rules):
    environment, names = clips.Environment(), list(frame.columns[:-1])
    environment.build(f"(deftemplate case {' '.join(f'(slot s_{name})' for name in names)})")
    environment.build("(defglobal ?*verdict* = nil)")
    for place, (allowed, verdict) in enumerate(rules):
        slots = " ".join(
            f"(s_{name} " + "|".join(f'"{value}"' for value in sorted(values)) + ")" for name, values in allowed.items()
        )
        environment.build(f'(defrule r{place} (case {slots}) => (bind ?*verdict* "{verdict}"))')
    template, result = environment.find_template("case"), environment.find_global("verdict")

    def decide(slots):
        fact = template.assert_fact(**slots)
        environment.run()
        fact.retract()
        return result.value

    return decide, [{f"s_{name}": value for name, value in zip(names, case)} for case in words(frame)[:1000]]


def rules_source(frame, rules):
    concepts = {name: {"values": sorted(set(frame[name]))} for name in frame.columns}
    texts = [
        " and ".join(f"{name} in ({', '.join(sorted(values))})" for name, values in allowed.items())
        + f" then goal is {verdict}"
        for allowed, verdict in rules
    ]
    return yaml.safe_dump(
        {"concepts": concepts, "rules": {f"r{place}": f"if {text}" for place, text in enumerate(texts)}},
        sort_keys=False,
    )


def each(work, cases, repeats=5):
    """Microseconds a case."""
    return seconds(lambda: [work(case) for case in cases], repeats) / len(cases) * 1e6


def with_confidence(kb, goal):
    def decide(case):
        verdict = kb.decide(case)[goal]
        return verdict.value, verdict.confidence

    return decide


def bulk_with_confidence(kb, goal, table):
    verdicts = kb.decide_many(table)[goal]
    return verdicts.value, verdicts.confidence


def one_case():
    header(
        "µs a case",
        "scikit-learn",
        "ONNX Runtime",
        "CLIPS",
        "expert, same topology",
        "times ONNX",
        "its value alone",
        "default recipe",
        "its `to_dict()`",
        "bare numpy",
    )
    for name, frame in frames().items():
        one_table(name, frame.sample(frac=1, random_state=0))


def one_table(name, frame):
    (model, sessions), goal, kbs = peers(frame), frame.columns[-1], ours(frame)
    cases, columns = records(frame[list(kbs[0].questions)][:1000]), list(frame.columns[:-1])
    plain = frame.fillna("?")[:1000].to_dict("records")
    slow = each(lambda case: model.predict_proba([[case[key] for key in columns]]), plain[:100], 2)
    onnx = min(
        each(lambda case, session=session: session.run(BOTH_OUTPUTS, {"x": [[case[key] for key in columns]]}), plain)
        for session in sessions
    )
    rules = each(*in_clips(frame, tree_rules(frame, 300)))
    same, default = (each(with_confidence(kb, goal), cases) for kb in kbs)
    value_alone = each(lambda case: kbs[0].decide(case)[goal].value, cases)
    whole = each(lambda case: kbs[1].decide(case).to_dict(), cases[:200])
    (first, second), nodes = model[-1].coefs_, model[0].transform(words(frame)[:1000])
    bare = each(
        lambda x: (np.maximum(x @ first + model[-1].intercepts_[0], 0) @ second + model[-1].intercepts_[1]).argmax(),
        nodes,
    )
    row(
        name,
        f"{slow:.0f}",
        f"{onnx:.1f}",
        f"{rules:.1f}",
        *(f"{figure:.1f}" for figure in (same, onnx / same, value_alone, default)),
        f"{whole:.0f}",
        f"{bare:.1f}",
    )


def bulk():
    header(
        "thousand rows a second",
        "scikit-learn",
        "ONNX Runtime",
        "expert, same topology",
        "times ONNX",
        "default recipe",
        "from polars",
        "from Arrow",
        "bare numpy",
    )
    for name, frame in frames().items():
        bulk_table(name, frame)


def bulk_table(name, frame):
    (model, sessions), goal, kbs = peers(frame), frame.columns[-1], ours(frame)
    many = frame.sample(ROWS, replace=True, random_state=0).reset_index(drop=True)
    ready = words(many)  # the peers are spared the reading of the frame
    times = [
        seconds(lambda: model.predict_proba(ready)),
        min(seconds(lambda session=session: session.run(BOTH_OUTPUTS, {"x": ready}), 2) for session in sessions),
    ]
    times += [seconds(lambda kb=kb: bulk_with_confidence(kb, goal, many), 3) for kb in kbs]
    times += [
        seconds(lambda other=other: bulk_with_confidence(kbs[0], goal, other), 3)
        for other in (polars.from_pandas(many), pyarrow.table(many))
    ]
    (first, second), nodes = model[-1].coefs_, model[0].transform(ready)
    times.append(
        seconds(
            lambda: [(np.maximum(nodes[at : at + 2048] @ first, 0) @ second).argmax(1) for at in range(0, ROWS, 2048)],
            3,
        )
    )
    rates = [f"{ROWS / each / 1000:,.0f}" for each in times]
    row(name, *rates[:3], f"{times[1] / times[2]:.1f}", *rates[3:])


def rules():
    header(
        "rules",
        "CLIPS, µs a case",
        "expert, one case",
        "times CLIPS",
        "expert, in bulk",
        "times CLIPS",
        "seconds to load",
    )
    frame = made_up(20, 30_000)
    for size in (300, 3000):
        rule_set(frame, tree_rules(frame, size))


def rule_set(frame, found):
    decide, slots = in_clips(frame, found)
    source, fresh = rules_source(frame, found), made_up(20, ROWS, seed=1)
    kb, cases = expert.loads(source), records(frame.iloc[:1000, :-1])
    assert [decide(case) for case in slots] == [kb.decide(case)["goal"].value for case in cases]
    peer, one = (
        each(decide, slots),
        each(lambda case: kb.decide(case)["goal"].value, records(fresh.iloc[:20_000, :-1]), 1),
    )
    many = seconds(lambda: kb.decide_many(pd.DataFrame(fresh))["goal"].value, 3) / ROWS * 1e6
    row(
        len(found),
        f"{peer:.1f}",
        f"{one:.1f}",
        f"{peer / one:.1f}",
        f"{many:.2f}",
        f"{peer / many:.0f}",
        f"{seconds(lambda: expert.loads(source)):.2f}",
    )
