"""Evaluation: how good a knowledge base is on cases that it has not seen, and how it bears faults.

`validation` deals the cases. `predictions` gathers what is said of one test set: by the knowledge base, by the
`baselines`, under injected `faults`, and in a `replay` of the cases that `sampling` chooses. `measures` makes figures
of them.
"""

from .validation import Evaluation, Evaluator

__all__ = ["Evaluation", "Evaluator"]
