"""Fused groups beside one network: on clean cases, with a group unanswered, and with a group corrupted."""

import numpy as np
import pyds
from common import calibration_error, folds, header, row, run_parts, seconds, table
from sklearn.metrics import roc_auc_score

import expert

GROUPS = 3


def accuracy():
    header(
        "accuracy %",
        "clean: one",
        "fused",
        "a group unanswered: one",
        "fused",
        "a group corrupted: one",
        "fused",
        "conflict's AUC",
        "calibration error, fused",
    )
    for name in ("dermatology", "soybean", "splice"):
        frame, scores, conflicts, sure = table(name), [], [[], []], []
        goal = frame.columns[-1]
        for train, test in folds(frame, 20):
            one, fused = (expert.loads(expert.draft(frame, goal, groups=groups), train) for groups in (None, GROUPS))
            for network in fused.engine.model.networks.values():
                names = list(network.inputs)
                others = (
                    test[names].sample(frac=1, random_state=0).set_axis(test.index)
                )  # each case gets another's answers
                trials = [test, test.assign(**dict.fromkeys(names)), test.assign(**others)]
                scores.append(
                    [(kb.decide_many(each)[goal].value == test[goal]).mean() for each in trials for kb in (one, fused)]
                )
                for found, each in zip(conflicts, trials[::2]):
                    found.extend(fused.decide_many(each)[goal].conflict)
            verdicts = fused.decide_many(test)[goal]
            sure.append([verdicts.confidence, verdicts.value == test[goal].to_numpy()])
        auc = roc_auc_score(np.repeat([0, 1], len(conflicts[0])), np.ravel(conflicts))
        row(
            name,
            *(f"{100 * each:.1f}" for each in np.mean(scores, axis=0)),
            f"{auc:.2f}",
            f"{calibration_error(*np.hstack(sure)):.3f}",
        )


def fusing():
    header(
        "µs a case, three groups",
        "py_dempster_shafer, fusing alone",
        "expert, from words to verdict",
        "times as fast",
        "fusing alone",
        "times as fast",
    )
    for name in ("dermatology", "soybean", "splice"):
        fusing_on(name, table(name))


def fusing_on(name, frame):
    goal = frame.columns[-1]
    kb, many = (
        expert.loads(expert.draft(frame, goal, groups=GROUPS), frame),
        frame.sample(100_000, replace=True, random_state=0),
    )
    fused = kb.decide_many(many)[goal].results.evidence
    values = frozenset(range(len(kb.concepts[goal].values)))
    sources = [(each.chances[:300].tolist(), fused.credibility.by_network[each.source]) for each in fused.networks]

    def peer(case):
        masses = [
            pyds.MassFunction(
                {values: 1 - share, **{(value,): share * each for value, each in enumerate(chances[case])}}
            )
            for chances, share in sources
        ]
        return masses[0].combine_conjunctive(masses[1:]).pignistic()

    theirs = seconds(lambda: list(map(peer, range(300))), 3) / 300 * 1e6
    whole = seconds(lambda: kb.decide_many(many)[goal].value, 3) * 10
    alone = seconds(lambda: fused.with_supports(()).outputs, 3) * 10
    row(name, f"{theirs:.0f}", f"{whole:.2f}", f"{theirs / whole:.0f}", f"{alone:.2f}", f"{theirs / alone:.0f}")


if __name__ == "__main__":
    run_parts({"accuracy": accuracy})
