"""Rules and networks together: published theories as starting weights, firm rules, and rules read out of weights."""

import re
import warnings
from multiprocessing import Pool

import numpy as np
import yaml
from common import folds, header, pipeline, row, run_parts, shared, source_for, table
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import expert

BASES = {"M": "A, C", "R": "A, G", "Y": "C, T"}
AI4I_RULES = {
    "heat": "process_temperature_K - air_temperature_K < 8.6 and rotational_speed_rpm < 1380",
    "power": "not 3500 <= torque_Nm * rotational_speed_rpm * 2 * pi / 60 <= 9000",
    "overstrain": " or ".join(
        f"product_quality is {quality} and tool_wear_min * torque_Nm > {limit}"
        for quality, limit in (("low", 11000), ("medium", 12000), ("high", 13000))
    ),
}


def promoter_theory():
    """The published Prolog clauses, in our language."""
    text = re.sub("%.*", "", shared("theories", "promoters.theory").read_text())
    for head, body in re.findall(r"(\w+)\s*:-([^.]+)\.", text):
        parts = [re.sub(r"p-(\d+)[= ](\w)", r"p_\1 is \2", part.strip()) for part in body.split(",")]
        yield f"if {' and '.join(parts)} then {'class is promoter' if head == 'promoter' else head}"


def splice_theory():
    def bases(start, letters):
        places = [place for place in range(int(start), 31) if place][: len(letters)]
        return [
            f"p{'_' * (place < 0)}{abs(place)} in ({BASES.get(letter, letter)})"
            for place, letter in zip(places, letters)
        ]

    text = re.sub("%.*", "", shared("theories", "splice.theory").read_text()).partition("For i from")[0]
    for head, body in re.findall(r"([\w-]+)\s*::?-([^.]+)\.", text):
        body = re.sub(
            r"(\d) of \(@(-?\d+) `(\w+)'\)",
            lambda found: f"at least {found[1]} of ({'; '.join(bases(*found.groups()[1:]))})",
            body,
        )
        body = re.sub(r"@(-?\d+) `(\w+)'", lambda found: " and ".join(bases(*found.groups())), body)
        body = re.sub(r",(?! [ACGT]\))", " and", body).replace(";", ",").replace("-", "_")
        yield f"if {body.strip()} then " + (
            f"junction is {head}" if head in ("EI", "IE") else head.replace("-", "_").rstrip("123456789")
        )


def errors(job):
    source, train, test, seed = job
    warnings.simplefilter("ignore")
    goal = test.columns[-1]
    return (expert.loads(source, train, seed).decide_many(test)[goal].value != test[goal].astype(str)).sum()


def promoters():
    frame = table("promoters")
    source = source_for(frame, theory=list(promoter_theory()))
    with Pool(2) as pool:
        jobs = [[(source, frame.drop(at), frame.loc[[at]], seed) for at in frame.index] for seed in range(5)]
        found = [sum(pool.map(errors, each)) for each in jobs]
    header("errors of 106, leave-one-out", *(f"seed {seed}" for seed in range(5)), "mean")
    row("with the theory", *found, f"{np.mean(found):.1f}")


def splice():
    frame, sizes = table("splice"), (50, 100, 200)
    header("error %, mean of ten draws", *(f"{size} cases" for size in sizes))
    for name, keys in (("with the theory", {"theory": list(splice_theory())}), ("without", {})):
        source, found = source_for(frame, **keys), []
        for size in sizes:
            with Pool(2) as pool:
                jobs = [
                    (
                        source,
                        *train_test_split(frame, train_size=size, stratify=frame.iloc[:, -1], random_state=seed),
                        seed,
                    )
                    for seed in range(10)
                ]
                found.append(f"{100 * np.mean(pool.map(errors, jobs)) / (len(frame) - size):.1f}")
        row(name, *found)


def ai4i():
    frame = table("ai4i2020")
    document = yaml.safe_load(source_for(frame))
    rules = {name: f"if {condition} then machine_failure is yes" for name, condition in AI4I_RULES.items()}
    source = yaml.safe_dump(document | {"rules": rules})
    fired = (
        expert.loads(yaml.safe_dump({"concepts": document["concepts"], "rules": rules}))
        .decide_many(frame)["machine_failure"]
        .value
        == "yes"
    ).sum()
    own = sum(errors((source, train, test, 0)) for train, test in folds(frame, 20)) / len(frame)
    peer = [
        1
        - pipeline(HistGradientBoostingClassifier())
        .fit(a.iloc[:, :-1], a.iloc[:, -1])
        .score(b.iloc[:, :-1], b.iloc[:, -1])
        for a, b in folds(frame, 20)
    ]
    header("rows on which the three rules fire", "error % with a network for the rest", "boosting's error %")
    row(fired, f"{100 * own:.2f}", f"{100 * np.mean(peer):.2f}")


def extraction():
    header("means of five folds", "held-out agreement %", "rules", "conditions", "CART's leaves")
    for name in ("car", "mushroom", "dermatology", "soybean"):
        frame, found = table(name), []
        goal = frame.columns[-1]
        for train, test in folds(frame, 20):
            kb = expert.loads(source_for(frame), train)
            extracted = expert.rules(kb, train)
            agreement = np.mean(
                expert.loads(extracted.text()).decide_many(test)[goal].value == kb.decide_many(test)[goal].value
            )
            leaves = (
                pipeline(DecisionTreeClassifier(random_state=0)).fit(train.iloc[:, :-1], train[goal])[-1].get_n_leaves()
            )
            found.append([100 * agreement, len(extracted.rules), extracted.to_dict()["conditions"], leaves])
        row(name, *(f"{each:.1f}" for each in np.mean(found, axis=0)))


if __name__ == "__main__":
    run_parts({part.__name__: part for part in (promoters, splice, ai4i, extraction)})
