"""The working memory: what is known of some cases, as the one walk through the plan leaves it."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..knowledge.answers import Answers
from ..knowledge.concepts import Array, Columns, Concept, Number, Several
from ..knowledge.weights import Credibility
from .answer_model import Completions
from .distinct import for_each
from .engine import Engine
from .evidence.fusion import TIE_DIGITS, FusedEvidence, supports_of
from .facts import Possibilities, anything, as_told, is_told, possibilities, possibilities_of, put
from .networks.output import Mean, NetworkOutput
from .networks.scores import Scores, without
from .plan import FormulaStep, FusionStep, GuardStep, Key, NetworkStep, PlanStep, RulesStep, chances_of
from .rules.compiler import Truths
from .rules.rulebook import overrule
from .rules.rulings import Rulings


class WorkingMemory:
    """It takes `steps` at once: by default, all of them.

    `strict` makes bad arithmetic an error. In cases that are only supposed, it gives an unknown.
    """

    def __init__(
        self, engine: Engine, answers: Answers, strict: bool = True, steps: Iterable[PlanStep] | None = None
    ) -> None:
        self.engine, self.model, self.answers, self.n, self.strict = engine, engine.model, answers, answers.n, strict
        self.cells: dict[Key, Any] = {name: answers.cells(concept) for name, concept in self.model.asked.items()}
        self.denied: dict[str, Array] = {}  # by goal: the values that the person has ruled out, a bit for each
        for name in answers.partial:
            concept = self.model.concepts[name]
            told = as_told(concept, answers)
            assert told is not None
            if name in self.model.asked:
                self.cells[possibilities_of(name)] = told
            else:
                self.denied[name] = told.values ^ concept.every_value
        self.guards: dict[str, Truths] = {}
        self.outputs: dict[str, dict[str, NetworkOutput]] = {}  # by network, then by concept
        self.proposals: dict[str, Scores] = {}  # by concept: its network's output, or its fusion's
        self.scores: dict[str, Scores] = {}  # the same, with the evidence of rules
        self.rulings: dict[str, Rulings] = {}
        self.take(engine.plan.steps if steps is None else steps)

    # The walk

    def take(self, steps: Iterable[PlanStep]) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            for step in steps:
                match step:
                    case GuardStep():
                        self._guard(step)
                    case FormulaStep(name):
                        self._calculate(name)
                    case NetworkStep():
                        self.put_outputs(step, self._run_network(step))
                    case FusionStep(name):
                        self.put_fusion(step, self.engine.credibility(name))
                    case RulesStep():
                        self._conclude(step)

    def _live(self, name: str) -> Any:
        """The cases in which a concept is sure to apply, so that its bad arithmetic is an error."""
        return self.guards[name][0] & self.strict if name in self.guards else self.strict

    def _guard(self, step: GuardStep) -> None:
        name, concept = step.concept, self.model.concepts[step.concept]
        self.guards[name] = self.engine.guards[name](self.cells, self.strict)
        if step.asked:
            self._settle(name, self.answers.cells(concept), as_told(concept, self.answers))

    def _settle(self, name: str, cells: Array, could: Possibilities | None) -> None:
        """Records a concept's facts, under its guard."""
        if name in self.guards:
            concept, (sure, may) = self.model.concepts[name], self.guards[name]
            cells = np.where(may, cells, concept.marks.inapplicable)
            if np.any(may ^ sure):
                could = could or anything(concept)
                in_doubt = (may ^ sure) & np.logical_not(could.told)  # an answer that was given is taken to apply
                could = could._replace(may_not_apply=could.may_not_apply | in_doubt)
        put(self.cells, name, cells, could)

    def _calculate(self, name: str) -> None:
        concept = self.model.concepts[name]
        cells, could = self.engine.formulas[name].facts(self.cells, self._live(name), self.n)
        if (denied := self.denied_values(name)) is not None:  # a band that is ruled out leaves no verdict
            cells, could = np.where((concept.bits(cells) & denied).any(1), concept.marks.unknown, cells), None
        self._settle(name, cells, could)

    def _run_network(self, step: NetworkStep) -> dict[str, NetworkOutput]:
        outputs = self.engine.networks[step.network].run(self.cells, self.n)
        if not self.answers.partial:
            return outputs
        steps, read = self.engine.feeders(step)
        names = [name for name in self.model.asked if name in self.answers.partial and name in read]
        wanted = {name: is_told(self.model.concepts[name], self.cells) for name in names}
        # Only what leads to the network weighs the possibilities, or it would depend on every answer in the model.
        heard = {key: cells for key, cells in self.cells.items() if key in read}
        for batch in self.engine.answer_model.complete(heard, self.answers, wanted) if wanted else ():
            completed = self._completed(batch, steps, read)
            each = self.engine.networks[step.network].run(completed.cells, completed.n)
            outputs = {name: _averaged(output, each[name], batch) for name, output in outputs.items()}
        return outputs

    def _completed(self, batch: Completions, steps: Sequence[PlanStep], read: set[Key]) -> "WorkingMemory":
        """The completions, taken as far as a network's inputs. What earlier networks concluded stays as it is."""
        answers = self.answers.take(batch.rows).continued(self.model.concepts, batch.columns)
        completed = WorkingMemory(self.engine, answers, strict=False, steps=())
        for key in read & self.engine.scored_keys & self.cells.keys():
            completed.cells[key] = self.cells[key][batch.rows]
        completed.take(steps)
        return completed

    def put_outputs(self, step: NetworkStep, outputs: dict[str, NetworkOutput]) -> None:
        self.outputs[step.network] = outputs
        for name, output in outputs.items():
            if name not in self.model.fusions:
                self._propose(name, output)

    def put_fusion(self, step: FusionStep, credibility: Credibility) -> None:
        outputs = [self.outputs[network][step.concept] for network in step.networks]
        concept = self.model.concepts[step.concept]
        self._propose(step.concept, FusedEvidence(concept, step.fusion, outputs, (), credibility, step.rule, self.n))

    def _propose(self, name: str, scores: Scores) -> None:
        self.proposals[name] = scores
        if chances_of(name) in self.engine.plan.tested and scores.chances is not None:
            self.cells[chances_of(name)] = np.where(scores.silent[:, None], np.nan, scores.chances)

    def _conclude(self, step: RulesStep) -> None:
        name, concept = step.concept, self.model.concepts[step.concept]
        rulings, vetoed = None, self.denied.get(name)
        if book := self.engine.rulebooks.get(name):
            rulings = self.rulings[name] = Rulings.of(book, self.cells, self.n, self._live(name), vetoed)
            vetoed = rulings.column("vetoed", concept.set_dtype) if any(each.vetoed for each in rulings.each) else None
        cells = concept.blank(self.n)
        if scores := self._weighed(step):
            self.scores[name] = scores
            cells = scores.cells(None if vetoed is None else concept.members(vetoed), self.denied_values(name))
        if rulings is None:
            self._settle(name, cells, self.unruled(concept) if isinstance(concept, Number) else None)
            return
        by_rules = rulings.cells(self.cells, self._live(name))
        if isinstance(concept, Several):
            by_rules = by_rules | np.maximum(cells, 0)
        cells = np.where(concept.known(cells), cells, rulings.column("fallback", concept.dtype))
        cells = overrule(rulings.fired, by_rules, cells)
        self._settle(name, cells, self._left_open(concept, cells, rulings))

    def _left_open(self, concept: Concept, cells: Array, rulings: Rulings) -> Possibilities | None:
        """What the rules could yet conclude, where there is no verdict and something reads it."""
        if isinstance(concept, Several) or concept.name not in self.engine.plan.tested:
            return None
        return rulings.possibilities(self.cells, self.unruled(concept)) if concept.unknown(cells).any() else None

    def unruled(self, concept: Concept) -> Possibilities:
        """What a concept could be where no rule decides it. Typed-in weights keep to no range."""
        typed = any(network.learn is None for network in self.model.networks_for.get(concept.name, ()))
        return Possibilities() if typed and isinstance(concept, Number) else anything(concept)

    def _weighed(self, step: RulesStep) -> Scores | None:
        """What the networks propose, with the evidence of rules that have a strength."""
        name, proposal = step.concept, self.proposals.get(step.concept)
        if not step.has_evidence:
            return proposal
        supports = supports_of(step, self.cells, self._degrees, self.model.concepts, self.n)
        if isinstance(proposal, FusedEvidence):
            return proposal.with_supports(supports)
        outputs = [proposal] if isinstance(proposal, NetworkOutput) else []
        source, concept = proposal.source if proposal else "", self.model.concepts[name]
        return FusedEvidence(concept, source, outputs, supports, self.engine.credibility(name), "dempster", self.n)

    def _degrees(self, name: str) -> Array | None:
        """(cases, values): how strongly each value of a concluded concept is held. None where it is simply so."""
        scores = self.scores.get(name)
        if isinstance(scores, FusedEvidence) and not scores.networks:
            return self.overruled(name, scores.belief)
        chances = self.chances(name)
        return None if chances is None else self.overruled(name, chances)

    # Other cases

    def continued(self, rows: Array, further: Columns) -> "WorkingMemory":
        """These cases, each as often as it is named, with further answers."""
        answers = self.answers.take(rows).continued(self.model.concepts, further)
        return WorkingMemory(self.engine, answers, strict=False)

    def supposing(self, name: str, cells: Array) -> "WorkingMemory":
        """The same cases, had a concluded concept come out otherwise."""
        other = copy.copy(self)
        other.strict = False
        for part in ("cells", "guards", "outputs", "proposals", "scores", "rulings"):
            setattr(other, part, dict(getattr(self, part)))
        other.cells[name] = cells
        other.take(self.engine.plan.after(name))
        return other

    # Reading the result

    def denied_values(self, name: str) -> Array | None:
        """(cases, values)."""
        return self.model.concepts[name].members(self.denied[name]) if name in self.denied else None

    def chances(self, name: str) -> Array | None:
        """(cases, values): by its networks and evidence, calibrated or not, given what the person has ruled out."""
        chances = self.scores[name].chances if name in self.scores else None
        return None if chances is None else without(chances, self.denied_values(name))

    def could_be(self, name: str) -> Possibilities:
        return possibilities(self.model.concepts[name], self.cells)

    def ruled(self, name: str) -> Array:
        """The cases in which a concept owes its value to no network and no evidence."""
        if name not in self.scores:
            return np.ones(self.n, bool)
        silent = self.scores[name].silent
        if name not in self.rulings or isinstance(self.model.concepts[name], Several):
            return silent
        return silent | self.rulings[name].fired

    def overruled(self, name: str, degrees: Array) -> Array:
        """Degrees of belief in each value, with what firm rules concluded made sure."""
        concept = self.model.concepts[name]
        if (ruled := self.ruled(name)).any():
            degrees = np.where(ruled[:, None], concept.bits(self.cells[name]), degrees)
        if isinstance(concept, Several) and name in self.rulings:
            had = concept.members(self.rulings[name].column("cell", concept.dtype))
            vetoed = concept.members(self.rulings[name].column("vetoed", concept.dtype))
            return np.where(had | vetoed, had, degrees)
        return degrees

    def ranked(self, name: str) -> Array | None:
        """Where rules with strengths conclude several values: each case's values, the best supported first."""
        concept, evidence = self.model.concepts[name], self.scores.get(name)
        if not isinstance(concept, Several) or not isinstance(evidence, FusedEvidence) or not evidence.supports:
            return None

        def in_order(cell: int, *order: int) -> tuple[str, ...] | None:
            return tuple(concept.names[value] for value in order if cell >> value & 1) if cell >= 0 else None

        order = np.argsort(-self.overruled(name, evidence.belief).round(TIE_DIGITS), 1, kind="stable")
        return for_each(in_order, self.cells[name], *order.T)


def _averaged(output: NetworkOutput, completed: NetworkOutput, batch: Completions) -> NetworkOutput:
    """A network's output, with the mean over these completions in place of its own for their cases."""
    weights, rows = batch.weights * ~completed.silent, batch.rows[batch.starts]
    chances = batch.mean(completed.chances, weights) if completed.calibrated and completed.chances is not None else None
    mean = Mean(rows, batch.mean(completed.outputs, weights), chances, batch.mean(completed.share_known))
    silent = output.silent.copy()
    silent[rows] = np.logical_and.reduceat(completed.silent, batch.starts)
    return output.averaged(mean, silent)
