"""Random knowledge bases, and a naive evaluator of them that shares no code with the engine."""

from .conditions import NA, LeftOpen, Vague, condition, text, truth
from .evaluator import Evaluation
from .worlds import RichWorld, World

__all__ = ["NA", "Evaluation", "LeftOpen", "RichWorld", "Vague", "World", "condition", "text", "truth"]
