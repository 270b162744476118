"""Two textbook experiments with plain backpropagation: learning XOR, and five encodings of a city's grades."""

import statistics
from multiprocessing import Pool

import numpy as np
import yaml
from common import header, row, run_parts

import expert
from expert.api.loading import parsed_source

ENCODINGS = [(3, 1, -1, -3), (1.5, 0.5, -0.5, -1.5), (6, 2, -2, -6), (1, 0.66, 0.33, 0), (10, 7, 4, 1)]
SEEDS = range(30)
MOST = 20_000


def iterations(concepts, scale, hidden, cases, seed, **learn):
    *inputs, goal = concepts
    network = {
        "inputs": inputs,
        "outputs": [goal],
        "hidden": [hidden],
        "learn": {"method": "backprop", "until_error": 0.05, "iterations": MOST, **learn},
    }
    source = yaml.safe_dump(
        {"scales": {"s": scale}, "concepts": concepts, "networks": {"net": network}}, sort_keys=False
    )
    report = expert.loads(source, cases, seed).engine.training.reports["net"]
    return report.iterations if report.converged else np.inf


def learn_xor(rate, momentum, seed):
    cases = [{"x1": a, "x2": b, "z": a ^ b} for a in (0, 1) for b in (0, 1)]
    concepts = {"x1": {"scale": "s"}, "x2": {"scale": "s"}, "z": {"type": "number"}}
    return iterations(concepts, {0: 0, 1: 1}, 2, cases, seed, rate=rate, momentum=momentum)


def learn_cities(codes, seed):
    cities = parsed_source("city-medical").table().to_dicts()
    ten = [cities[at] for at in np.random.default_rng(seed).choice(len(cities), 10, replace=False)]
    return iterations(
        {name: {"scale": "s"} for name in list(ten[0])[1:]}, dict(zip("vgab", codes)), 6, ten, seed, rate=0.5
    )


def xor():
    header("rate", "momentum", f"seeds of {len(SEEDS)} that converge", "their median iterations")
    for rate, momentum in ((0.1, 0), (0.5, 0), (0.5, 0.9)):
        with Pool(2) as pool:
            found = [
                each for each in pool.starmap(learn_xor, [(rate, momentum, seed) for seed in SEEDS]) if each < np.inf
            ]
        row(rate, momentum, len(found), f"{statistics.median(found):,.0f}" if found else "–")


def cities():
    with Pool(2) as pool:
        found = np.array([pool.starmap(learn_cities, [(codes, seed) for seed in SEEDS]) for codes in ENCODINGS])
    header("encoding", "v, g, a, b", "median iterations", "seeds on which it is first", "seeds that do not converge")
    for place, (codes, own) in enumerate(zip(ENCODINGS, found)):
        row(
            place + 1,
            ", ".join(map(str, codes)),
            f"{np.median(own):,.0f}",
            (found.argmin(0) == place).sum(),
            np.isinf(own).sum(),
        )


if __name__ == "__main__":
    run_parts({"xor": xor, "cities": cities})
