"""The own recipe: a few unlike networks are trained on each fold, and the held-out cases say how to weigh them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..knowledge.concepts import Array
from ..knowledge.encodings import Head
from ..knowledge.weights import Calibration, Layer, TrainingReport, Weights
from . import blending, members
from .lesson import Learned, Lesson
from .members import Layers, Setting
from .syllabus import Exam, Syllabus

CALIBRATED_FROM = 30  # held-out cases
PARTLY_KNOWN = 0.1  # what the cases with hidden answers count for, beside the whole ones, in weighing the networks


class Entry(NamedTuple):
    name: str
    networks: list[Layers]  # one for each fold; where the shape is the author's, one more on all the cases
    sums: Array  # on the exam
    curve: list[tuple[int, float]]


def _settings(syllabus: Syllabus, shaped: bool) -> list[Setting]:
    n, network = syllabus.lesson.cases.n, syllabus.lesson.network
    sharp = Setting("sharp", 64, 0.1, 0.15, int(np.clip(0.8 * n, 800, 4000)), 0.02, 128 if n > 1000 else 64, 0.4, 0.7)
    hardy = Setting("hardy", 48, 0.2, 1.0, 700, 0.015, 96, focus=0.9)
    firm = Setting("firm", 32, 2.5, 0.3, 500, 0.015, 96, focus=0.97)
    if shaped:
        return [replace(each, hidden=8) for each in (sharp, replace(hardy, hiding=0.5), firm)]
    linear = Setting("linear", 0, 3.0, 0.25, 200, 0.05, 128, focus=0.9)
    theory = Setting("theory", 0, 1.0, 0.0, 250, 0.03, 48, focus=0.7, omega=1.5, stiff=100, loose=0.45)
    settings = [
        sharp,
        hardy,
        firm,
        linear,
        *[theory, replace(theory, decay=5.0, omega=2.5, stiff=300)] * bool(network.theory),
    ]
    return [replace(each, steps=min(each.steps, 300 + 4 * n)) for each in settings]


def learn_by_recipe(lesson: Lesson) -> Learned:
    syllabus, network = Syllabus(lesson), lesson.network
    laid_out = network.hidden is not None or network.activation or network.thresholds is not None or network.connect
    shaped = bool((laid_out and not network.theory) or network.rising or network.falling)
    rows = [train for train, _ in syllabus.folds]
    everything = [np.arange(lesson.cases.n)]
    # Folds in time each lack the latest cases, and a committee would not keep the author's shape.
    last = everything if shaped or lesson.cases.times is not None else []
    exam = syllabus.exam()
    entries, settings = [], _settings(syllabus, shaped)
    for place, setting in enumerate(settings):
        lesson.progress(
            f"training {network.name}",
            sum(each.steps for each in settings[:place]) / sum(each.steps for each in settings),
        )
        networks, curve = members.train(syllabus, setting, rows + (everything if setting.omega else last))
        entries.append(Entry(setting.name, networks, exam.sums(networks), curve))

    def loss(entry: Entry) -> float:
        return sum(_loss(head, entry.sums, exam) for head in syllabus.heads)

    if network.theory:  # one reading of the theory is kept, so that each term is one node
        entries[-2:] = [min(entries[-2:], key=loss)]
    if shaped:
        best = min(entries, key=loss)
        entries, factors = [best], np.ones((1, exam.targets.shape[1]))
        layers, understudies = tuple(best.networks[-1]), [tuple(each) for each in best.networks[:-1]]
    else:
        networks = [members.counted(syllabus, each) for each in rows + last]
        entries.append(Entry("counted", networks, exam.sums(networks), []))
        if network.theory and (best := min(entries, key=loss)).name == "theory":
            entries = [best]  # a blend would mostly add the others' noise, and hide the author's rules
        factors = np.hstack([_factors(head, entries, exam) for head in syllabus.heads])
        used = [
            (entry, factor)
            for entry, factor in zip(entries, factors)
            if factor.any() or entry.name in ("theory", "linear")
        ]
        understudies = [
            blending.merged([(entry.networks[fold], factor) for entry, factor in used]) for fold in range(len(rows))
        ]
        layers = _committee(used[::-1], len(rows))
    sums = np.einsum("ecn,en->cn", np.array([entry.sums for entry in entries]), factors)
    calibrations = {head.concept: found for head in syllabus.heads if (found := _calibration(head, sums, exam, lesson))}
    weights = Weights(syllabus.encodings, layers, syllabus.heads, "learned", calibrations)
    leader = max(zip(entries, factors), key=lambda pair: pair[1].mean() * bool(pair[0].curve))[0]
    shares = factors.mean(1) / (factors.mean(1).sum() or 1)
    told = ", ".join(f"{entry.name} {share:.0%}" for entry, share in zip(entries, shares) if share >= 0.005)
    account = TrainingReport("auto", lesson.cases.n, leader.curve[-1][0], tuple(leader.curve), settings=told)
    return Learned(weights, account, lambda: [replace(weights, layers=each) for each in understudies])


def _committee(used: Sequence[tuple[Entry, Array]], folds: int) -> tuple[Layer, ...]:
    """Each entry's network on all the cases where it has one, else the mean of those of its folds."""
    parts = [
        (layers, factor / len(chosen))
        for entry, factor in used
        for chosen in [entry.networks[folds:] or entry.networks]
        for layers in chosen
    ]
    return blending.merged(parts)


def _weights(head: Head, exam: Exam) -> Array:
    partly = PARTLY_KNOWN * (~exam.hidden).sum() / exam.hidden.sum()
    return exam.weights[:, head.start] * np.where(exam.hidden, partly, 1)


def _loss(head: Head, sums: Array, exam: Exam) -> float:
    own, targets, weights = sums[:, head.nodes], exam.targets[:, head.nodes], _weights(head, exam)
    return float(blending.loss(head.activation, own * _temper(head, own, targets, weights), targets) @ weights)


def _temper(head: Head, sums: Array, targets: Array, weights: Array) -> float:
    """The factor that makes one network's sums honest by themselves."""
    return (
        1.0
        if head.activation == "linear"
        else blending.factors(head.activation, sums[None], targets, weights, np.ones(1), np.eye(1) * 4)[0]
    )


def _factors(head: Head, entries: Sequence[Entry], exam: Exam) -> Array:
    """(entries, nodes). With few cases to go on, the networks count about alike."""
    terms, weights = np.array([entry.sums[:, head.nodes] for entry in entries]), _weights(head, exam)
    targets, able = exam.targets[:, head.nodes], terms.any((1, 2))
    own = able * np.array([_temper(head, each, targets, weights) for each in terms])
    if head.activation == "linear":
        weights = weights / max(
            min(blending.loss("linear", each, targets) @ weights for each in terms) * 2 / weights.sum(), 1e-4
        )
    prior: Array = np.asarray(able) / max(able.sum(), 1)
    shares = blending.factors(
        head.activation, terms * own[:, None, None], targets, weights, prior, 10 * np.eye(len(terms))
    )
    shares = np.where(shares < 0.02 * shares.sum(), 0, shares)
    return np.repeat((shares * own)[:, None], head.stop - head.start, 1)


def _calibration(head: Head, sums: Array, exam: Exam, lesson: Lesson) -> Calibration | None:
    weights = exam.weights[:, head.start]
    if (
        head.activation == "linear"
        or not lesson.folds
        or lesson.concepts[head.concept].known(lesson.cases.columns[head.concept]).sum() < CALIBRATED_FROM
    ):
        return None
    weights = weights * np.where(exam.hidden, min(1, 3 * (~exam.hidden).sum() / exam.hidden.sum()), 1)
    return blending.calibration(
        head.activation, sums[:, head.nodes], exam.targets[:, head.nodes], weights, exam.shares, len(lesson.inputs)
    )
