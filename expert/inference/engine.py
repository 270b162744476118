"""A model's plan and its training, compiled once for every later case."""

import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..knowledge.model import Model
from ..knowledge.weights import Credibility, Training, Weights
from .answer_model import AnswerModel
from .networks.network import CompiledNetwork
from .plan import FormulaStep, GuardStep, Key, NetworkStep, PlanStep, RulesStep, chances_of, plan_of
from .rules.compiler import Compiler, Test
from .rules.formulas import CalculatedConcept
from .rules.rulebook import Rulebook


class Engine:
    """Nothing changes it. What it caches follows from the model and the training."""

    def __init__(self, model: Model, training: Training) -> None:
        self.model, self.training, self.plan = model, training, plan_of(model)
        self.guards: dict[str, Test] = {}
        self.formulas: dict[str, CalculatedConcept] = {}
        self.rulebooks: dict[str, Rulebook] = {}
        self.networks: dict[str, CompiledNetwork] = {}  # those that have weights
        self._feeders: dict[str, tuple[list[PlanStep], set[Key]]] = {}
        for step in self.plan.steps:
            self._compile(step)

    def _compile(self, step: PlanStep) -> None:
        model, concepts = self.model, self.model.concepts
        match step:
            case GuardStep(name, condition):
                self.guards[name] = Compiler(concepts, f"the `ask_if` of `{name}`").test(condition)
            case FormulaStep(name, formula):
                self.formulas[name] = CalculatedConcept(concepts[name], formula, concepts, f"the formula of `{name}`")
            case RulesStep(name, rules) if rules:
                self.rulebooks[name] = Rulebook(step, concepts, model.asked)
            case NetworkStep(name) if name in self.training.weights:
                self.networks[name] = CompiledNetwork(model, step, self.training.weights[name], self.training.tallies)

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.model, self.training)

    @cached_property
    def answer_model(self) -> AnswerModel:
        return AnswerModel(self.model, self.training.latent_classes)

    @cached_property
    def counting_one_fewer(self) -> "Engine | None":
        """The same, with the layers and temperature that would serve one known input fewer. None with no specialist."""
        if not any(each.specialists for each in self.training.weights.values()):
            return None
        weights = {name: _counting_one_fewer(each) for name, each in self.training.weights.items()}
        other = copy.copy(self)
        other.networks = {
            step.network: CompiledNetwork(self.model, step, weights[step.network], self.training.tallies)
            for step in self.plan.steps
            if isinstance(step, NetworkStep)
        }
        return other

    @cached_property
    def graded(self) -> frozenset[str]:
        """The concepts of which rules with a strength read not only the value, but how strongly it is held."""
        strong = (rule for rule in self.model.rules if any(each.strength for each in rule.conclusions))
        return frozenset(name for rule in strong for name in rule.reads)

    def credibility(self, name: str) -> Credibility:
        """Of the networks that conclude a concept: as it was learned, else as the author gave it."""
        if name in self.training.credibilities:
            return self.training.credibilities[name]
        given = self.model.fusions[name].credibility if name in self.model.fusions else {}
        return Credibility({network: share for network, share in given.items() if share is not None})

    @cached_property
    def scored_keys(self) -> frozenset[Key]:
        """What networks and evidence conclude. A later network takes it as it stands."""
        return frozenset({*self.plan.scored, *map(chances_of, self.plan.scored)})

    def feeders(self, step: NetworkStep) -> tuple[list[PlanStep], set[Key]]:
        """The guards, formulas and firm rules that lead from answers to a network's inputs, and all that they read."""
        if step.network not in self._feeders:
            self._feeders[step.network] = self.plan.before(step.reads, self.scored_keys)
        return self._feeders[step.network]


def _counting_one_fewer(weights: Weights) -> Weights:
    one_input = 1 / len(weights.encodings)
    return replace(
        weights,
        specialists=tuple(replace(each, most_known=each.most_known + 1) for each in weights.specialists),
        calibrations={
            name: replace(each, shares=each.shares + one_input) for name, each in weights.calibrations.items()
        },
    )
