"""Training a whole knowledge base: a walk through its plan, in which each network is trained when it is reached.

Later steps see what a network says of each case through weights that were learned without that case. Where the cases
record a concluded concept, they see the record instead.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..cases.folds import Cases, Fold, activity, folds, notes_on_copies
from ..inference.engine import Engine
from ..inference.facts import Facts
from ..inference.networks.network import CompiledNetwork
from ..inference.plan import FormulaStep, FusionStep, Key, NetworkStep, PlanStep, RulesStep
from ..inference.working_memory import WorkingMemory
from ..knowledge.answers import Answers
from ..knowledge.concepts import Array, Columns, Number, Word
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model, Step
from ..knowledge.networks import Network
from ..knowledge.profiles import Profiles
from ..knowledge.weights import (
    LEAST_CASES_TO_CALIBRATE,
    Credibility,
    ErrorQuantiles,
    Familiarity,
    Tally,
    Training,
    TrainingReport,
    Weights,
)
from ..knowledge.words import count, quoted
from .calibration.credibility import learn_credibility
from .calibration.familiarity import learn_familiarity, only_where_counted
from .calibration.intervals import learn_error_quantiles
from .case_checks import check_cases
from .classic import learn_classically
from .consulting import with_answer_model
from .disclosure.categories import stored_tally
from .disclosure.classes import blanked, countable
from .ensemble.recipe import learn_by_recipe
from .out_of_fold import OutOfFold, held_out_scores
from .profiles.answers import latent_classes_of, made_up_cases
from .profiles.training import learn_with_profiles
from .progress import Progress, quiet
from .rule_premises import rule_premises
from .screening import screened
from .tallies import unseen_pairs
from .task import FOLDS, Task, TrainedNetwork
from .theory.restoring import with_rules_restored
from .theory.review import review_rules
from .untrained import untrained

REVIEWED_CASES = 3000  # on which a theory's rules are compared with the trained network


def needs_cases(model: Model) -> bool:
    return any(not (network.weights or network.theory or network.profiles) for network in model.networks.values())


def columns_needed(model: Model, names: Sequence[str]) -> list[str]:
    """The concepts for which cases with these columns must have one."""
    present = {model.names[index] for name in names for index in model.vocabulary.find(name)}
    needed: list[str] = []
    for network in (each for each in model.networks.values() if each.learn):
        if not network.profiles:  # for those, a missing column is no harm
            needed += model.questions_for(name for name in network.inputs if name not in present)
        if not (network.theory or network.profiles) or present.isdisjoint(model.networks_for):
            needed += network.outputs
    return list(dict.fromkeys(needed))


def cases_hash(cases: Cases) -> str:
    digest = hashlib.sha256()
    for name, cells in sorted(cases.columns.items()):
        digest.update(name.encode(errors="replace"))
        digest.update(str(cells.tolist()).encode() if cells.dtype == object else cells.tobytes())
    return digest.hexdigest()


def train(model: Model, cases: Cases | None, seed: int = 0, progress: Progress = quiet) -> Training:
    if cases is None:
        weights = {name: untrained(network, model, {}) for name, network in model.networks.items()}
        profiles = next((each.profiles for each in model.networks.values() if each.profiles), None)
        classes = latent_classes_of(profiles, model.asked) if profiles else None
        return Training(weights, latent_classes=classes, seed=seed)
    from .threads import one_blas_thread

    with one_blas_thread():  # these matrices gain little from more, and one thread adds up the same way each time
        pipeline = Pipeline(model, cases, seed, progress)
        pipeline.walk(pipeline.plan.steps)
        return pipeline.training()


class Pipeline:
    """The steps that rest on no network are taken at once, so that firm rules are known before any network learns."""

    def __init__(self, model: Model, cases: Cases, seed: int, progress: Progress = quiet) -> None:
        self.model, self.cases, self.seed, self.progress = model, cases, seed, progress
        self.random = np.random.default_rng(seed)
        self.counted = countable(model, cases)
        self.tallies: dict[str, Tally] = {}
        self.networks: dict[str, OutOfFold] = {}
        self.reports: dict[str, TrainingReport] = {}
        self.credibilities: dict[str, Credibility] = {}
        self.familiarities: dict[str, Familiarity] = {}
        self.error_quantiles: dict[str, ErrorQuantiles] = {}
        self.profiles: dict[str, Profiles] = {}  # by network, as the cases have refined them
        self.warnings: list[str] = notes_on_copies(cases)
        strata = activity(model.concepts, cases, [name for name in model.networks_for if name in cases.columns])
        self.folds: Sequence[Fold] = folds(strata, cases, min(FOLDS, cases.n), self.random)
        engine = Engine(model, Training())
        self.plan = engine.plan
        self.memory = WorkingMemory(engine, Answers(cases.columns, cases.n), steps=())  # by the answers' stand-ins
        self._taken: set[PlanStep] = set()
        self._learned: set[Key] = set()  # what rests on a network
        for step in self.plan.steps:
            if isinstance(step, NetworkStep) or not self._learned.isdisjoint(step.reads):
                self._learned.update(step.writes)
            else:
                self.walk([step])

    def walk(self, steps: Iterable[PlanStep]) -> None:
        for step in steps:
            if step in self._taken:
                continue
            self._taken.add(step)
            if isinstance(step, NetworkStep):
                self._network(step)
            elif isinstance(step, FusionStep) and step.concept in self.cases.columns:
                self._fusion(step)
            else:
                self.memory.take([step])
            if isinstance(step, FormulaStep | RulesStep) and step.concept in self.cases.columns:
                self._put_records(step.concept)

    def _put_records(self, name: str) -> None:
        concept, recorded, concluded = self.model.concepts[name], self.cases.columns[name], self.memory.cells[name]
        has_record = concept.known(recorded) & (concluded != concept.marks.inapplicable)
        self.memory.cells[name] = np.where(has_record, recorded, concluded)

    def _tally(self, names: Iterable[str]) -> None:
        for name in (name for name in names if name not in self.tallies):
            cells = self.memory.cells[name] if name in self.memory.cells else self.cases.columns[name]
            counted = self.counted | (name in self.model.networks_for)  # a rare value itself is still counted
            self.tallies[name] = stored_tally(self.model.concepts[name], cells, counted)

    def task(self, network: Network) -> tuple[Task, Array]:
        """Also gives the rows that it holds: those with a value for some output."""
        concepts, n = self.model.concepts, self.cases.n
        truths = {name: self.cases.columns.get(name, concepts[name].blank(n)) for name in network.outputs}
        labelled = {name: concepts[name].known(cells) for name, cells in truths.items()}
        if unlabelled := [name for name, cases in labelled.items() if not cases.any()]:
            raise ExpertError(f"no case has a value for `{unlabelled[0]}`, so network `{network.name}` cannot learn it")
        rows = np.flatnonzero(np.logical_or.reduce(list(labelled.values())))
        if len(rows) < n:
            self.warnings.append(f"skipped {count(n - len(rows), 'case')} with a blank {quoted(network.outputs)}")
        self._tally([*network.inputs, *network.outputs])
        inputs = {name: self.memory.cells[name] for name in network.inputs}
        cases = replace(self.cases, columns=inputs | truths).take(rows)
        premises = {name: rule_premises(self.memory, network, name, self._learned) for name in network.outputs}
        ruled = {name: each[rows] for name, each in premises.items() if each is not None}
        by_rules = [name for name in network.inputs if name in self.model.rules_for]
        own_folds = self._folds_of(rows)
        return Task(
            network, concepts, cases, self.tallies, self.random, self.progress, ruled, own_folds, by_rules
        ), rows

    def _folds_of(self, rows: Array) -> list[Fold]:
        """The folds, as places among some of the rows."""
        place = np.full(self.cases.n, -1)
        place[rows] = np.arange(len(rows))
        own = [(place[train][place[train] >= 0], place[test][place[test] >= 0]) for train, test in self.folds]
        return [(train if len(train) else np.arange(len(rows)), test) for train, test in own]

    def _put_network(self, step: NetworkStep, weights: Weights, fold_models: Sequence[Weights] = ()) -> OutOfFold:
        compiled = CompiledNetwork(self.model, step, weights, self.tallies)
        network = self.networks[step.network] = OutOfFold(compiled, fold_models, self.folds, self.cases.n)
        self.memory.put_outputs(step, network.run(self.memory.cells, np.arange(self.cases.n)))
        return network

    def _network(self, step: NetworkStep) -> None:
        network = self.model.networks[step.network]
        labels = ((self.model.concepts[name], self.cases.columns.get(name)) for name in network.outputs)
        has_labels = any(cells is not None and concept.known(cells).any() for concept, cells in labels)
        if network.profiles:
            self.profiles[network.name] = network.profiles
        if network.learn is None or ((network.theory or network.profiles) and not has_labels):
            self._tally(network.inputs)
            self._put_network(step, untrained(network, self.model, self.tallies))
            return
        task, rows = self.task(network)
        if (task := screened(task)).network is not network:
            idle = count(len(network.inputs) - len(task.inputs), "input")
            self.warnings.append(f"`{network.name}` ignores {idle} that the cases do not show to matter")
        self.warnings += check_cases(task)
        weights, report, fold_models = self._learn(task)
        self._check_converged(network, weights, report)
        trained = self._put_network(step, weights, fold_models() if self._needs_fold_models(network) else ())
        if task.cases.n >= LEAST_CASES_TO_CALIBRATE:
            self._learn_familiarity(task.network, weights)
        self.error_quantiles |= learn_error_quantiles(task, trained, self.memory.cells, rows)
        if network.theory:
            some = rows[:REVIEWED_CASES]
            facts = {name: self.memory.cells[name][some] for name in (*step.inputs, *step.required)}
            outcomes = {name: self.cases.columns[name][some] for name in network.outputs}
            fates = review_rules(network, self.model.concepts, trained.network, facts, outcomes)
            report = replace(report, theory=fates)
        scores = held_out_scores(task, self.memory.outputs[network.name], rows) if trained.fold_models else {}
        amounts = tuple(each.name for each in task.outputs if isinstance(each, Number))
        self.reports[network.name] = replace(report, held_out=scores, amounts=amounts)

    def _learn(self, task: Task) -> TrainedNetwork:
        network = task.network
        if network.profiles:
            trained, self.profiles[network.name] = learn_with_profiles(task)
            return trained
        return with_rules_restored(task, learn_by_recipe(task)) if network.own_recipe else learn_classically(task)

    def _check_converged(self, network: Network, weights: Weights, report: TrainingReport) -> None:
        failure = f"network `{network.name}` did not converge"
        if not weights.finite:
            raise ExpertError(f"{failure}: its weights grew without bound")
        if report.converged is False:
            error = report.curve[-1][1]
            self.warnings.append(f"{failure}: after {count(report.iterations, 'iteration')} its error is {error:.4g}")

    def _needs_fold_models(self, network: Network) -> bool:
        """The own recipe has them anyway. Any other is trained again only if a later step reads it."""
        feeds = any(Step(each) in needs for each in network.outputs for needs in self.model.needs.values())
        is_fused = any(each in self.model.fusions for each in network.outputs)
        return bool(self.folds) and (network.own_recipe or feeds or is_fused)

    def _fusion(self, step: FusionStep) -> None:
        fusion, concept = self.model.fusions[step.concept], self.model.concepts[step.concept]
        networks, truth = [self.networks[name] for name in step.networks], self.cases.columns[step.concept]
        held_out = np.concatenate([test for _, test in self.folds] or [np.empty(0, int)])
        credibility = learn_credibility(fusion, concept, networks, self.memory.cells, truth, held_out, self.random)
        self.credibilities[step.concept] = credibility
        self.memory.put_fusion(step, credibility)

    def training(self) -> Training:
        """Once every step has been taken."""
        model = self.model
        asked = {name: each for name, each in model.asked.items() if name in self.cases.columns}
        self._tally([*asked, *(name for name, each in model.concluded.items() if isinstance(each, Number))])
        answers = Cases({**self.cases.columns, **{name: self.memory.cells[name] for name in asked}}, self.cases.n)
        training = Training(
            weights={name: self.networks[name].network.weights for name in model.networks},
            reports=self.reports,
            tallies=self.tallies,
            credibilities=self.credibilities,
            familiarities=self.familiarities,
            error_quantiles=self.error_quantiles,
            unseen_pairs=unseen_pairs(asked.values(), answers),
            cases=self.cases.n,
            cases_hash=cases_hash(self.cases),
            seed=self.seed,
            warnings=tuple(dict.fromkeys(self.warnings)),
        )
        made_up: Columns = {}
        if self.profiles:
            name, profiles = next(iter(self.profiles.items()))  # the first, since the model of answers has one goal
            if name not in self.reports or self.reports[name].method == "profiles":
                return replace(training, latent_classes=latent_classes_of(profiles, model.asked))
            made_up = made_up_cases(profiles, model.concepts, answers.columns, self.random)
        fold_weights = self._fold_weights(training)
        return with_answer_model(model, training, answers, fold_weights, self.folds, self.random, made_up=made_up)

    def _fold_weights(self, training: Training) -> list[dict[str, Weights]]:
        """For each fold, every network as it was trained without that fold. Empty where none was."""
        trained = {name: each.fold_models for name, each in self.networks.items() if each.fold_models}
        return [{**training.weights, **dict(zip(trained, models))} for models in zip(*trained.values())]

    def _learn_familiarity(self, network: Network, weights: Weights) -> None:
        """For each of its goals that has one calibrated verdict. In a fusion, the conflict shows an odd case."""
        concepts = self.model.concepts
        for goal in (concepts[name] for name in weights.calibrations if name not in self.model.fusions):
            if isinstance(goal, Word):
                verdicts = self.memory.outputs[network.name][goal.name].cells()
                inputs = [concepts[name] for name in network.inputs]
                facts: Facts = {each.name: blanked(each, self.memory.cells[each.name], self.counted) for each in inputs}
                if familiarity := learn_familiarity(goal, inputs, facts, verdicts, self.cases.columns[goal.name]):
                    own = only_where_counted(familiarity, goal, verdicts) if network.profiles else familiarity
                    self.familiarities[goal.name] = own
