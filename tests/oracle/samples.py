"""Worlds with their knowledge bases, built once for all the tests that use them."""

import functools
import os

import expert

from .worlds import RichWorld, World

SEEDS = max(int(os.environ.get("EXPERT_SEEDS", 40)), 40)  # with fewer, some checks would never be reached
FIRST_SEED = int(os.environ.get("EXPERT_FIRST_SEED", 0))
KINDS = ("plain", "plain network", *RichWorld.KINDS)
OTHERS_ONE_IN, TRAINED_ONE_IN = 5, 13  # each kind takes a share of the seeds; training is slow
TRAINING_CASES = 60  # enough for the chances to be calibrated


def seeds(kind):
    return range(FIRST_SEED, FIRST_SEED + SEEDS // (TRAINED_ONE_IN if kind == "trained" else OTHERS_ONE_IN))


def _world(kind, seed):
    return RichWorld(seed, kind) if kind in RichWorld.KINDS else World(seed, network=kind == "plain network")


@functools.cache
def _knowledge_base(kind, seed):
    world = _world(kind, seed)
    if kind == "trained":
        return expert.loads(world.source, cases=world.labelled_cases(TRAINING_CASES))
    return expert.loads(world.source)


def samples(kind):
    """Each world is new, so the cases that it draws do not depend on which tests ran before."""
    for seed in seeds(kind):
        world, kb = _world(kind, seed), _knowledge_base(kind, seed)
        world.trained = kb.engine.training.weights
        print(f"{kind}, seed {seed}")  # pytest shows it with a failure
        yield world, kb
