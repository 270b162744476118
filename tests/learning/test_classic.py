import math

import numpy as np
import pytest

import expert
from expert.inference.networks.forward import activate, forward
from expert.knowledge.encodings import Head
from expert.knowledge.weights import Layer
from expert.learning.backpropagation import Batch, NetworkStack
from expert.learning.losses import squared_error_gradient
from tests.oracle import World, condition, text, truth

XOR = [{"a": a, "b": b, "z": a ^ b} for a in (0, 1) for b in (0, 1)]


def trained(cases, network, seed=0):
    return expert.loads(
        f"concepts: {{a: &n {{type: number}}, b: *n, z: *n}}\n"
        f"networks: {{net: {{inputs: [a, b], outputs: [z], {network}}}}}",
        cases,
        seed,
    )


def parameters(kb):
    return [
        float(each)
        for layer in kb.engine.training.weights["net"].layers
        for part in (*layer.matrices, layer.thresholds)
        for each in part.T.ravel()
    ]


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


@pytest.mark.parametrize("activation", ["linear", "sigmoid", "tanh", "relu", "softmax"])
def test_gradients_agree_with_finite_differences(activation):
    random = np.random.default_rng(0)

    def layer(size, reads):
        return Layer(
            tuple("xyz"[:size]),
            tuple(reads),
            tuple(random.normal(size=(each, size)) for each in reads.values()),
            random.normal(size=size),
            activation,
        )

    stack, heads = (
        NetworkStack([[layer(3, {0: 4}), layer(2, {0: 4, 1: 3}), layer(3, {1: 3, 2: 2})]], np.float64),
        [Head("z", 0, 3, activation, "each")],
    )
    batch = Batch(random.normal(size=(5, 4)), random.random((5, 3)))
    stack.backpropagate(batch, squared_error_gradient(heads))

    def error(place, step):
        stack.parameters[0, place] += step
        found = ((batch.targets - activate(heads, forward(stack.layers, batch.inputs))) ** 2).sum() / 2
        stack.parameters[0, place] -= step
        return found

    differences = [(error(place, 1e-6) - error(place, -1e-6)) / 2e-6 for place in range(stack.parameters.shape[1])]
    assert stack.gradient[0] == pytest.approx(differences, abs=1e-5) and np.any(differences)


START = "weights: [{matrix: [[0.2, -0.4]], thresholds: [0.1]}]"


def test_a_step_of_hebbs_rule():
    kb = trained([{"a": 1, "b": -1, "z": 1}, {"a": 1, "b": 1, "z": -1}], "learn: {method: hebb, rate: 0.5}")
    assert parameters(kb) == [0.5 * (1 - 1), 0.5 * (-1 - 1), -0.5 * (1 - 1)]


def test_a_step_of_the_perceptrons_rule():
    # The sum is 0.2 − 0.8 − 0.1 < 0, so the output is 0 and the error is 1.
    kb = trained([{"a": 1, "b": 2, "z": 1}], f"{START}, learn: {{method: perceptron, rate: 0.5, iterations: 1}}")
    assert parameters(kb) == pytest.approx([0.2 + 0.5, -0.4 + 1.0, 0.1 - 0.5])


def test_a_step_of_the_delta_rule():
    out = math.tanh(0.2 - 0.8 - 0.1)
    delta = 0.5 * (1 - out) * (1 - out**2)
    kb = trained(
        [{"a": 1, "b": 2, "z": 1}], f"{START}, activation: tanh, learn: {{method: delta, rate: 0.5, iterations: 1}}"
    )
    assert parameters(kb) == pytest.approx([0.2 + delta, -0.4 + 2 * delta, 0.1 - delta])


@pytest.mark.parametrize("batch", [1, "all"])
def test_backpropagation_with_momentum_worked_by_hand(batch):
    now, last, due = [0.2, -0.4, 0.1, 0.7, -0.3], [0] * 5, [0] * 5
    for case in XOR * 2:
        a, b, z = case.values()
        hidden = sigmoid(now[0] * a + now[1] * b - now[2])
        out = sigmoid(now[3] * hidden - now[4])
        upper = (z - out) * out * (1 - out)
        lower = upper * now[3] * hidden * (1 - hidden)
        due = [total + each for total, each in zip(due, [lower * a, lower * b, -lower, upper * hidden, -upper])]
        if batch == 1 or case is XOR[-1]:
            last, due = [0.5 * each + 0.2 * before for each, before in zip(due, last)], [0] * 5
            now = [weight + step for weight, step in zip(now, last)]
    weights = "weights: [{matrix: [[0.2, -0.4]], thresholds: [0.1]}, {matrix: [[0.7]], thresholds: [-0.3]}]"
    kb = trained(
        XOR, f"{weights}, learn: {{method: backprop, rate: 0.5, momentum: 0.2, iterations: 2, batch: {batch}}}"
    )
    assert parameters(kb) == pytest.approx(now, abs=1e-12)


def test_adams_first_step_moves_each_weight_by_the_rate():
    kb = trained([{"a": 1, "b": -2, "z": 5}], f"{START}, learn: {{method: adam, rate: 0.01, epochs: 1}}")
    assert parameters(kb) == pytest.approx([0.21, -0.41, 0.09], abs=1e-6)


def test_backpropagation_learns_xor_down_to_the_error_asked_for():
    kb = trained(XOR, "hidden: [3], learn: {method: backprop, rate: 0.5, momentum: 0.9, until_error: 0.01}")
    assert ((kb.decide_many(XOR)["z"].value - [0, 1, 1, 0]) ** 2).sum() / 2 <= 0.01 and not kb.warnings


def test_not_converging_is_reported_plainly():
    assert (
        "did not converge"
        in trained(XOR, "learn: {method: perceptron, until_signs: true, iterations: 50}").warnings[-1]
    )
    with pytest.raises(expert.ExpertError, match="grew without bound"):
        trained(XOR, "activation: linear, learn: {method: delta, rate: 50}")


@pytest.mark.parametrize("learn", ["", ", learn: {method: backprop, iterations: 20}", ", learn: {method: adam}"])
def test_training_respects_connect_and_fixed_thresholds(learn):
    kb = trained(XOR * 3, f"hidden: [[p, q]], thresholds: [0.5, learned], connect: {{p: [a], z: [p, q, b]}}{learn}")
    weights = kb.engine.training.weights["net"]
    (hidden, last), of_b = weights.layers, [node.startswith("b") for node in weights.input_nodes]
    assert (
        not hidden.matrices[0][of_b, 0].any()
        and hidden.matrices[0][of_b, 1].any()
        and hidden.thresholds.tolist() == [0.5, 0.5]
    )
    assert last.reads == (0, 1) and last.matrices[0][of_b].any() and not last.matrices[0][np.logical_not(of_b)].any()


@pytest.mark.parametrize("seed", range(40))
def test_an_untrained_theory_agrees_with_its_rules(seed):
    import yaml

    world = World(seed)
    term, first, second, veto = (condition(world.rng, world.asked, plain=True) for _ in range(4))
    theory = [
        f"if {text(term)} then t",
        f"if t and {text(first)} then goal is x",
        f"if not t or {text(second)} then goal is y",
        f"if {text(veto)} then goal is not x",
    ]
    network = {"inputs": list(world.asked), "outputs": ["goal"], "theory": theory}
    kb = expert.loads(
        yaml.safe_dump({"concepts": world.asked | {"goal": {"values": list("xyzw")}}, "networks": {"net": network}})
    )
    for case in (world.case(0) for _ in range(40)):
        t, a, b, barred = (truth(each, case) for each in (term, first, second, veto))
        assert kb.decide(case)["goal"].value == ("x" if t and a and not barred else "y" if not t or b else None)


@pytest.mark.parametrize(
    ("rule", "said"), [("if ghost then z is x", "concludes `ghost`"), ("if a is x then idle", "uses `idle`")]
)
def test_a_theorys_term_must_be_concluded_and_used(rule, said):
    with pytest.raises(expert.ExpertError, match=said):
        expert.loads(
            f"concepts: {{a: &w {{values: [x, y]}}, z: *w}}\n"
            f"networks: {{n: {{inputs: [a], outputs: [z], theory: [{rule}]}}}}"
        )
