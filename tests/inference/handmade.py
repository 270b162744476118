"""Knowledge bases whose model of answers is typed in, so that risks and confidences can be worked by hand."""

import functools
from dataclasses import replace

import numpy as np

import expert
from expert.api.loading import parsed_source
from expert.knowledge.concepts import UNKNOWN
from expert.knowledge.weights import LatentClasses
from expert.language.trained import Contents


def with_answer_model(kb, chances_of_yes, shares=(1,), risk_factor=1.0, cases=1000, value_weights=None):
    """`chances_of_yes` gives, for each question whose values are `no, yes`, its chance in each latent class.

    `value_weights` has a list by goal. Left out, they are found by drawing.
    """
    weights = {goal: np.array(each, float) for goal, each in (value_weights or {}).items()}
    classes = LatentClasses(
        shares=np.array(shares, float),
        cells={name: np.array([0, 1, UNKNOWN]) for name in chances_of_yes},
        chances={name: np.array([[1 - yes, yes, 0] for yes in each]) for name, each in chances_of_yes.items()},
        edges={},
        risk_factor=risk_factor,
    )
    parsed, training = parsed_source(kb), replace(kb.engine.training, latent_classes=classes, cases=cases)
    training = replace(training, value_weights=weights)
    return expert.KnowledgeBase(Contents(parsed.source, parsed.document, training), parsed.model)


SCREENING = """
concept sign is one of no, yes
concept ill is one of no, yes
{more}
network screen concludes ill from sign
  hidden none
"""


@functools.cache
def screening(more=""):
    """One case in ten has the sign, and just those are ill. `more` goes on from the declaration of `ill`."""
    cases = [{"sign": each, "ill": each} for each in ["no"] * 180 + ["yes"] * 20]
    return expert.loads(SCREENING.format(more=more), cases)
