import pickle

import pytest

import expert
from tests.inference.handmade import screening


@pytest.mark.parametrize(
    "obtain",
    [lambda kb: kb, lambda kb: expert.loads(kb.to_bytes()), lambda kb: pickle.loads(pickle.dumps(kb))],
    ids=["trained", "loaded", "unpickled"],
)
def test_nothing_that_was_learned_can_be_written_to(obtain):
    training = obtain(screening()).engine.training
    weights, classes = training.weights["screen"], training.latent_classes
    arrays = [
        *(matrix for layer in weights.layers for matrix in layer.matrices),
        *(layer.thresholds for layer in weights.layers),
        *(encoding.table for encoding in weights.encodings),
        weights.calibrations["ill"].factors,
        training.tallies["sign"].counts,
        classes.shares,
        classes.chances["sign"],
    ]
    for array in arrays:
        with pytest.raises(ValueError, match="read-only"):
            array[...] = 0
