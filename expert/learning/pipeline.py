"""Training a whole knowledge base: each network in turn, on what the steps before it make of the cases."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..cases.folds import Cases, Fold, activity, folds
from ..inference.distinct import places
from ..inference.engine import Engine
from ..inference.networks.forward import Encoder
from ..inference.networks.network import CompiledNetwork, NetworkOutput
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Array, Columns, Concept, Number, Several, Word
from ..knowledge.encodings import declared_heads
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model, Step
from ..knowledge.networks import Network
from ..knowledge.weights import Credibility, Tally, Training, TrainingReport, Weights
from ..knowledge.wiring import declared_activations, typed_in, wire
from ..knowledge.words import count, quoted
from .answer_model import MOST_GOAL_VALUES, AnswerModelFit
from .calibration.credibility import learn_trust
from .calibration.risk import caution
from .case_checks import check_cases
from .classic import declared_encodings, learn_classically
from .ensemble.recipe import learn_by_recipe
from .monotone import check_typed_weights
from .progress import Progress, quiet
from .tallies import tally, unseen_pairs
from .task import FOLDS, Task
from .theory.review import review_rules
from .theory.translation import CRISP_OMEGA, Translation


def untrained(network: Network, model: Model, tallies: Mapping[str, Tally]) -> Weights:
    """The weights that the author typed, or that behave as the theory's rules."""
    encodings, outputs = (
        declared_encodings(network, model.concepts, tallies),
        [model.concepts[each] for each in network.outputs],
    )
    if network.theory:
        layers = tuple(Translation(network, model.concepts, encodings, with_precedence=True).layers(CRISP_OMEGA))
        return Weights(encodings, layers, declared_heads(outputs, "sigmoid"), "completed", abstains=True)
    if not network.weights:
        raise ExpertError(
            f"network `{network.name}` needs cases to learn from\n"
            "  help: name their file under `cases`, or give it to `expert train`"
        )
    activations = declared_activations(network, len(network.weights))
    layers = typed_in(network, encodings, wire(network, model.concepts, encodings, network.hidden or (), activations))
    weights = Weights(encodings, layers, declared_heads(outputs, activations[-1]), "completed")
    if network.rising or network.falling:
        check_typed_weights(network, [model.concepts[name] for name in network.inputs], weights)
    return weights


def needs_cases(model: Model) -> bool:
    return any(not (network.weights or network.theory) for network in model.networks.values())


def columns_needed(model: Model, names: Sequence[str]) -> list[str]:
    """The concepts for which cases with these columns must have one."""
    present = {model.names[index] for name in names for index in model.vocabulary.find(name)}
    needed: list[str] = []
    for network in (each for each in model.networks.values() if each.learn):
        needed += model.questions_for(name for name in network.inputs if name not in present)
        needed += network.outputs if not network.theory or present.isdisjoint(model.networks_for) else ()
    return list(dict.fromkeys(needed))


def cases_hash(cases: Cases) -> str:
    digest = hashlib.sha256()
    for name, cells in sorted(cases.columns.items()):
        digest.update(
            name.encode(errors="replace") + (str(cells.tolist()).encode() if cells.dtype == object else cells.tobytes())
        )
    return digest.hexdigest()


def train(model: Model, cases: Cases | None, seed: int = 0, progress: Progress = quiet) -> Training:
    if cases is None:
        return Training({name: untrained(network, model, {}) for name, network in model.networks.items()}, seed=seed)
    from .threads import one_blas_thread

    with one_blas_thread():  # these matrices gain little from more, and one thread adds up the same way each time
        return Rehearsal(model, cases, seed, progress).training()


class Rehearsal(WorkingMemory):
    """A run on the training cases, in which each network is trained when it is reached."""

    def __init__(self, model: Model, cases: Cases, seed: int, progress: Progress = quiet) -> None:
        self.cases, self.seed, self.progress, self.random = cases, seed, progress, np.random.default_rng(seed)
        self.tallies: dict[str, Tally] = {}
        self.accounts: dict[str, TrainingReport] = {}
        self.trusts: dict[str, Credibility] = {}
        self.fold_models: dict[str, Sequence[Weights]] = {}
        self.warnings: list[str] = []
        outputs = [name for name in model.networks_for if name in cases.columns]
        self.folds: Sequence[Fold] = folds(
            activity(model.concepts, cases, outputs), cases, min(FOLDS, cases.n), self.random
        )
        super().__init__(
            Engine(model, Training(tallies=self.tallies, credibilities=self.trusts)), cases.columns, cases.n, steps=()
        )
        self.learning = {Step(name, True) for name in model.networks}
        self.early = [step for step in self.engine.steps if self.learning.isdisjoint(model.upstream([step]))]
        self.take(self.early)

    def training(self) -> Training:
        self.take([step for step in self.engine.steps if step not in set(self.early)])
        model = self.model
        asked = {name: each for name, each in model.asked.items() if name in self.cases.columns}
        self._tally([*asked, *(name for name in model.concluded if isinstance(model.concepts[name], Number))])
        weights = {name: self.engine.runners[name].weights for name in model.networks}
        answers = Cases({**self.cases.columns, **{name: self.cells[name] for name in asked}}, self.n)
        training = Training(
            weights,
            self.accounts,
            self.tallies,
            self.trusts,
            None,
            unseen_pairs(asked.values(), answers),
            self.n,
            cases_hash(self.cases),
            self.seed,
            tuple(dict.fromkeys(self.warnings)),
        )
        if not any(each.known(self.cells[name]).any() for name, each in asked.items()):
            return training
        goals = (model.concepts[name] for name in (*model.goals, *model.networks_for) if name in self.cases.columns)
        goal = next((each for each in goals if isinstance(each, Word) and len(each.values) <= MOST_GOAL_VALUES), None)
        counts = AnswerModelFit(asked, answers, goal, self.random, steps=_steps(weights), limits=model.limits)
        factor = 1.0
        if self.folds and self.fold_models:
            held = self.folds[-1][1]
            others = {name: each[-1] for name, each in self.fold_models.items()}
            factor = caution(
                Engine(model, replace(training, weights=weights | others, latent_classes=counts.latent_classes(held))),
                answers.take(held),
                self.random,
            )
        return replace(training, latent_classes=replace(counts.latent_classes(), risk_factor=factor))

    def _tally(self, names: Sequence[str]) -> None:
        for name in (name for name in names if name not in self.tallies):
            cells = self.cells[name] if name in self.cells else self.cases.columns[name]
            self.tallies[name] = tally(self.model.concepts[name], cells)

    def task(self, network: Network) -> tuple[Task, Array]:
        """Also gives the rows that it holds: those with a value for some output."""
        model, truths = (
            self.model,
            {name: self.cases.columns.get(name, self.model.concepts[name].blank(self.n)) for name in network.outputs},
        )
        rows = np.flatnonzero(np.any([model.concepts[name].known(cells) for name, cells in truths.items()], axis=0))
        for name, cells in truths.items():
            if not model.concepts[name].known(cells).any():
                raise ExpertError(f"no case has a value for `{name}`, so network `{network.name}` cannot learn it")
        if len(rows) < self.n:
            self.warnings.append(f"skipped {count(self.n - len(rows), 'case')} with a blank {quoted(network.outputs)}")
        self._tally([*network.inputs, *network.outputs])
        place = np.full(self.n, -1)
        place[rows] = np.arange(len(rows))
        own = [(place[train][place[train] >= 0], place[test][place[test] >= 0]) for train, test in self.folds]
        cases = replace(self.cases, columns={**{name: self.cells[name] for name in network.inputs}, **truths}).take(
            rows
        )
        ruled = {name: reads[rows] for name in network.outputs if (reads := self._ruled(network, name)) is not None}
        usable = [(train if len(train) else np.arange(len(rows)), test) for train, test in own]
        return Task(network, model.concepts, cases, self.tallies, self.random, self.progress, ruled, usable), rows

    def _ruled(self, network: Network, name: str) -> Array | None:
        """(cases, inputs): the inputs from which a firm rule concludes this output, where one does."""
        book, model = self.engine.rulebooks.get(name), self.model
        early = {*model.asked, *(step.name for step in self.early)}
        if (
            not book
            or isinstance(book.concept, Several)
            or name in self.engine.chanced
            or not all(early.issuperset(each.reads) for each in book.clauses)
        ):
            return None
        standings, which = np.unique(book.standing_many(self.cells, self.n, False), return_inverse=True)
        rests = [model.questions_for([each]) for each in network.inputs]
        reads = np.zeros((len(standings), len(rests)), bool)
        for row, standing in zip(reads, standings.tolist()):
            for place in places(book.ruling(standing).fired):
                premises = set(model.questions_for(book.clauses[place].reads))
                if premises <= {each for rest in rests for each in rest}:
                    row[:] = [not premises.isdisjoint(rest) for rest in rests]
        return reads[which] if reads.any() and not reads.any(1).all() else None

    def _run_network(self, name: str) -> None:
        model, network = self.model, self.model.networks[name]
        if network.learn is None or (
            network.theory and not any(each in self.cases.columns for each in network.outputs)
        ):
            self._tally(network.inputs)
            self.engine.runners[name] = CompiledNetwork(
                model, network, untrained(network, model, self.tallies), self.tallies
            )
            super()._run_network(name)
            return
        task, rows = self.task(network)
        self.warnings += check_cases(task)
        weights, account, fold_models = (learn_by_recipe if network.own_recipe else learn_classically)(task)
        if not weights.finite:
            raise ExpertError(f"network `{name}` did not converge: its weights grew without bound")
        if account.converged is False:
            self.warnings.append(
                f"network `{name}` did not converge: after {count(account.iterations, 'iteration')} its error "
                f"is {account.curve[-1][1]:.4g}"
            )
        self.engine.runners[name] = CompiledNetwork(model, network, weights, self.tallies)
        feeds = any(Step(each) in needs for each in network.outputs for step, needs in model.needs.items())
        if self.folds and (network.own_recipe or feeds or any(each in model.fusions for each in network.outputs)):
            self.fold_models[name] = fold_models()
        super()._run_network(name)
        if network.theory:
            account = replace(account, theory=self._fates(network, weights, rows))
        amounts = tuple(each.name for each in task.outputs if isinstance(each, Number))
        self.accounts[name] = replace(account, held_out=self._scores(network, task, rows), amounts=amounts)

    def read(self, name: str) -> dict[str, NetworkOutput]:
        return self._held_out(name, self.cells, np.arange(self.n))

    def _held_out(self, name: str, columns: Columns, rows: Array) -> dict[str, NetworkOutput]:
        """What a network says of these training cases, each through weights that were learned without it."""
        runner, network = self.engine.runners[name], self.model.networks[name]
        if name not in self.fold_models:
            return runner.many(columns, len(rows))
        sums = np.empty((len(rows), len(runner.layers[-1].nodes)), runner.encoder.dtype)
        fold = np.full(self.n, -1)
        for place, (_, test) in enumerate(self.folds):
            fold[test] = place
        for place, weights in enumerate([runner.weights, *self.fold_models[name]], -1):
            own = np.flatnonzero(fold[rows] == place)
            sums[own] = runner.sums({each: columns[each][own] for each in network.inputs}, len(own), weights.layers)
        return runner.many(columns, len(rows), sums)

    def _scores(self, network: Network, task: Task, rows: Array) -> dict[str, float]:
        scores = {}
        for concept in task.outputs if network.name in self.fold_models else ():
            said, truth = self.readings[network.name][concept.name].cells()[rows], task.cases.columns[concept.name]
            tested = np.isin(np.arange(len(rows)), np.concatenate([test for _, test in task.folds]))
            if concept.name in task.rule_premises:
                tested &= ~task.rule_premises[concept.name].any(1)
            if (known := tested & concept.known(truth) & concept.known(said)).any():
                scores[concept.name] = float(
                    np.mean(abs(said - truth)[known] if isinstance(concept, Number) else (said == truth)[known])
                )
        return scores

    def _fates(self, network: Network, weights: Weights, rows: Array) -> tuple[str, ...]:
        columns = {name: self.cells[name][rows[:3000]] for name in network.inputs}
        readings = self.engine.runners[network.name].many(columns, len(rows[:3000])).values()
        concluded = np.hstack(
            [each.concept.bits(each.cells()) if each.concept.values else each.silent[:, None] for each in readings]
        )
        inputs = Encoder(self.model.concepts, weights.encodings, np.float64).many(columns)
        return review_rules(network, self.model.concepts, weights.encodings, weights.heads, inputs, concluded)

    def _settle(self, concept: Concept) -> None:
        name, column = concept.name, self.cases.columns.get(concept.name)
        if name in self.model.fusions and column is not None:
            self.trusts[name] = self._trust(concept, column)
        super()._settle(concept)
        if column is not None and name in self.model.concluded:
            recorded = concept.known(column) & (self.cells[name] != concept.marks.inapplicable)
            self.cells[name] = np.where(recorded, column, self.cells[name])

    def _trust(self, concept: Concept, truth: Array) -> Credibility:
        networks = self.model.networks_for[concept.name]
        some = self.random.permutation(np.concatenate([test for _, test in self.folds] or [np.empty(0, int)]))[:3000]
        rows, (whole, hiding, mixed) = np.tile(some, 3), np.repeat(np.eye(3, dtype=bool), len(some), 1)
        hidden, false = self.random.random(len(rows)) * hiding, self.random.integers(len(networks), size=len(rows))
        readings = []
        for place, network in enumerate(networks):
            own = np.where(mixed & (false == place), self.random.permutation(rows), rows)
            blanks = {name: self.model.concepts[name].marks.unknown for name in network.inputs}
            columns = {
                name: np.where(self.random.random(len(rows)) < hidden, blank, self.cells[name][own])
                for name, blank in blanks.items()
            }
            readings.append(self._held_out(network.name, columns, own)[concept.name])
        return learn_trust(self.model.fusions[concept.name], concept, readings, truth[rows], whole, mixed)


def _steps(weights: Mapping[str, Weights]) -> dict[str, list[float]]:
    """By number concept, where the networks' step nodes turn."""
    encodings = (each for network in weights.values() for each in network.encodings if len(each.table) == 4)
    return {each.concept: each.table[0, each.steps].tolist() for each in encodings}
