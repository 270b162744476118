"""The base learners that the own recipe trains. They are unlike on purpose, so that one or another suits any table."""

from dataclasses import dataclass, replace

import numpy as np

from .views import Detail

# A small table is learned in few steps. No learner takes more than the first number, and the second for each case.
BASE_STEPS = 300
STEPS_A_CASE = 4
LARGE_TABLE = 1000  # cases; beyond this, a larger batch pays
DEEP_EPOCHS, DEEP_STEPS = 50, (400, 2500)  # passes through the cases; and the fewest and the most steps
OUTPUTS_TO_DOUBLE, CASES_TO_DOUBLE, MOST_GROWTH = 16, 5000, 4  # of the learner for consultations
FIXED_SHAPE_HIDDEN_NODES = 8  # where the author gives no `hidden`; few, since this very network is kept and shown


@dataclass(frozen=True, kw_only=True)
class TheoryPrior:
    """How a learner starts from the network's theory, and how closely it is held to it."""

    omega: float  # the size of the theory's weights
    decay_off_theory: float  # the factor on the decay of each weight that the theory does not have
    firing_rate: float = 0.45  # thresholds are lowered until each node fires on this share of the cases
    output_omega: float = 4.0  # Towell and Shavlik's own


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    name: str  # in the training report
    hidden: tuple[int, ...]  # the layers' sizes, where the author has not laid them out; none makes a linear model
    detail: Detail = "stepped"  # in which it sees numbers
    weight_decay: float  # it is divided by the number of cases, as a prior would be
    relevance_weighting: float  # from 0 to 1: how far a concept's decay falls with what it says of the goal by itself
    dropout_share: float  # of each batch, the cases that have input dropout
    dropout_weight: float = 1.0  # what such a case counts for, beside a whole one
    as_consulted: bool = False  # whether every case has just a consultation's answers; else dropout is at random
    steps: int
    learning_rate: float  # at the first step; it falls to 0
    batch_size: int
    beta2: float = 0.99  # Adam's usual 0.999 would average over more steps than most of these runs have
    label_smoothing: float = 0.0
    scales_inputs: bool = False  # whether it learns a gain for each concept, which turns the idle ones down
    theory: TheoryPrior | None = None

    @property
    def needs_every_answer(self) -> bool:
        """It has never seen one missing. A theory takes an unknown answer to be the mean one."""
        return not self.dropout_share and not self.theory


def _low_decay(cases: int) -> Hyperparameters:
    """For exact structure in plenty of clean cases. It alone trains for longer as the table grows."""
    return Hyperparameters(
        name="low decay",
        hidden=(64,),
        weight_decay=0.1,
        relevance_weighting=0.7,
        dropout_share=0.15,
        dropout_weight=0.4,
        steps=int(np.clip(0.8 * cases, 800, 4000)),
        learning_rate=0.02,
        batch_size=128 if cases > LARGE_TABLE else 64,
    )


# For cases of which only some answers are known.
HIGH_DROPOUT = Hyperparameters(
    name="high dropout",
    hidden=(48,),
    weight_decay=0.2,
    relevance_weighting=0.9,
    dropout_share=1.0,
    steps=700,
    learning_rate=0.015,
    batch_size=96,
)

# For the few answers that a consultation has.
CONSULTED = Hyperparameters(
    name="consulted",
    hidden=(32,),
    weight_decay=0.1,
    relevance_weighting=0.5,
    dropout_share=1.0,
    as_consulted=True,
    steps=600,
    learning_rate=0.008,
    batch_size=128,
)

# For few or noisy cases.
HIGH_DECAY = Hyperparameters(
    name="high decay",
    hidden=(32,),
    weight_decay=2.5,
    relevance_weighting=0.97,
    dropout_share=0.3,
    steps=500,
    learning_rate=0.015,
    batch_size=96,
)

# For evidence that simply adds up.
LINEAR = Hyperparameters(
    name="linear",
    hidden=(),
    weight_decay=3.0,
    relevance_weighting=0.9,
    dropout_share=0.25,
    steps=200,
    learning_rate=0.05,
    batch_size=128,
)

# For a theory that is roughly right, and for one that is nearly right.
WEAK_THEORY_PRIOR = Hyperparameters(
    name="theory",
    hidden=(),
    weight_decay=1.0,
    relevance_weighting=0.7,
    dropout_share=0.0,
    steps=250,
    learning_rate=0.03,
    batch_size=48,
    theory=TheoryPrior(omega=1.5, decay_off_theory=100),
)
STRONG_THEORY_PRIOR = replace(WEAK_THEORY_PRIOR, weight_decay=5.0, theory=TheoryPrior(omega=2.5, decay_off_theory=300))


# For a table that is to be learned by heart.
EXACT = Hyperparameters(
    name="exact",
    hidden=(64,),
    weight_decay=0.001,
    relevance_weighting=0.0,
    dropout_share=0.0,
    steps=600,
    learning_rate=0.03,
    batch_size=128,
)


def for_numbers(cases: int, *, has_amounts: bool) -> list[Hyperparameters]:
    """For whole cases whose numbers interact. Much is after RealMLP (Holzmüller and others, 2024)."""
    batch_size = 128 if cases > 2 * LARGE_TABLE else 64
    deep = Hyperparameters(
        name="deep",
        hidden=(64, 32),
        detail="fine",
        weight_decay=0.0,
        relevance_weighting=0.0,
        dropout_share=0.0,
        steps=int(np.clip(DEEP_EPOCHS * cases / batch_size, *DEEP_STEPS)),
        learning_rate=0.02,
        batch_size=batch_size,
        beta2=0.95,
        label_smoothing=0.08,
        scales_inputs=True,
    )
    additive = replace(
        HIGH_DECAY,
        name="high decay on ramps",
        detail="fine",
        weight_decay=8,
        relevance_weighting=0.5,
        dropout_share=0.0,
        steps=300,
    )
    if not has_amounts:
        return [deep, additive]
    return [deep, additive, replace(deep, name="deep and smooth", detail="smooth")]


def can_start_consulted(learner: Hyperparameters) -> bool:
    return len(learner.hidden) == 1 and learner.detail == CONSULTED.detail


def for_consultations(cases: int, *, outputs: int, least_nodes: int) -> Hyperparameters:
    """Many values take more nodes and more steps to tell apart, and many cases repay them."""
    size = min(1 + outputs / OUTPUTS_TO_DOUBLE + cases / CASES_TO_DOUBLE, MOST_GROWTH)
    steps = min(round(CONSULTED.steps * size), BASE_STEPS + STEPS_A_CASE * cases)
    return replace(CONSULTED, hidden=(max(round(CONSULTED.hidden[0] * size), least_nodes),), steps=steps)


def for_ensemble(cases: int, *, with_theory: bool, beside_deep: bool) -> list[Hyperparameters]:
    """Beside the deep learners, the shallow one with low decay is less needed, and trains for half as long."""
    low_decay = _low_decay(cases)
    learners = [
        replace(low_decay, steps=low_decay.steps // 2) if beside_deep else low_decay,
        HIGH_DROPOUT,
        HIGH_DECAY,
        LINEAR,
    ]
    if with_theory:
        learners += [WEAK_THEORY_PRIOR, STRONG_THEORY_PRIOR]
    most_steps = BASE_STEPS + STEPS_A_CASE * cases
    return [replace(learner, steps=min(learner.steps, most_steps)) for learner in learners]


def for_fixed_shape(cases: int) -> list[Hyperparameters]:
    """The one that is chosen stands alone, so each must see whole cases too."""
    learners = [_low_decay(cases), replace(HIGH_DROPOUT, dropout_share=0.5), HIGH_DECAY]
    return [replace(learner, hidden=(FIXED_SHAPE_HIDDEN_NODES,)) for learner in learners]
