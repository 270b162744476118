"""A knowledge base, ready for use."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..cases.files import PathLike
from ..inference.engine import Engine
from ..inference.one_case import FastPath
from ..inference.rules.formulas import Miscalculation
from ..inference.working_memory import WorkingMemory
from ..knowledge.concepts import Concept
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.weights import make_read_only
from ..knowledge.words import as_number
from ..language import trained
from .case_files import CaseFiles, same_file
from .verdicts import Decision, Decisions

if TYPE_CHECKING:
    from ..cases.table import Table
    from .consultations import Explanation, Turn

Answers = Mapping[str, Any]
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".dbf", ".arff", ".jsonl", ".parquet")


class KnowledgeBase:
    """Immutable, picklable and safe across threads. Get one from `expert.load`, `expert.loads` or `expert.train`."""

    def __init__(self, contents: trained.Contents, model: Model, folder: Path | None = None) -> None:
        make_read_only(contents.training)
        self._contents, self._engine, self._folder = contents, Engine(model, contents.training), folder
        self._fast_path = FastPath(self._engine)

    @property
    def case_files(self) -> CaseFiles:
        return CaseFiles.named_in(self._contents.document, self._folder)

    @property
    def engine(self) -> Engine:
        return self._engine

    @property
    def contents(self) -> trained.Contents:
        return self._contents

    @property
    def title(self) -> str:
        return self._engine.model.title

    @property
    def version(self) -> str:
        """The author's own name for this edition, which a journal keeps with each entry."""
        return self._engine.model.version

    @property
    def goals(self) -> tuple[str, ...]:
        return self._engine.model.goals

    @property
    def concepts(self) -> dict[str, Concept]:
        """Every concept by name, in the author's order."""
        return dict(self._engine.model.concepts)

    @property
    def questions(self) -> dict[str, Concept]:
        """The concepts that are asked."""
        return dict(self._engine.model.asked)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What training found in the cases."""
        return self._engine.training.warnings

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the source and the weights."""
        return trained.fingerprint(self._contents)

    def decide(self, answers: Answers) -> Decision:
        """The verdict on each goal. An answer that is absent or None is unknown."""
        return Decision(self._fast_path, self._fast_path.read(answers))

    def decide_many(self, table: Any, partial: bool = False, bad_cells: str = "error") -> Decisions:
        """The verdicts on a table of cases. `partial` lets it lack a column for some questions."""
        from ..cases.binding import BadCells, bind_questions, goals_with_vetoes, warn_of_vetoes
        from ..cases.readers import read

        model, bad = self._engine.model, BadCells(bad_cells)
        found = read(table, self.case_files.format_for(table, None), model)
        answers = bind_questions(found, model, partial, bad)
        bad.report()
        warn_of_vetoes(goals_with_vetoes(found, model))
        with rows_named(found):
            return Decisions(WorkingMemory(self._engine, answers))

    def consult(
        self, answers: Answers | None = None, certainty: float = 0.99, goal: str | None = None, most: int | None = None
    ) -> "Turn":
        """The next question, or the reason to stop. An answer of None means "cannot say", and is not asked again.

        Once `most` answers are in hand, it asks only what a pending rule or `required` needs.
        """
        from .consultations import turn

        model, sureness = self._engine.model, as_number(certainty)
        if sureness is None or not 0 <= sureness <= 1:
            raise ExpertError(f"certainty is a number from 0 to 1, not {certainty}")
        goals = model.goals if goal is None else (model.goal(goal),)
        answers = {} if answers is None else answers
        decision = self.decide(answers)
        return turn(decision, [model.concept(name).name for name in answers], goals, sureness, _limit(most))

    def explain(self, answers: Answers, goal: str | None = None) -> "Explanation":
        """Why the verdict is what it is, and what would change it."""
        from .consultations import Explanation

        return Explanation(self.decide(answers), self._engine.model.goal(goal))

    def to_bytes(self) -> bytes:
        """The trained file."""
        return trained.pack(self._contents, self._engine.model)

    def save(self, path: PathLike) -> None:
        """Writes the trained file. An old one stays whole until the new one is."""
        from ..cases.saving import write

        check_trained_name(path)
        if self.case_files.holds(path):
            raise ExpertError(f"{path} holds the cases of this knowledge base\n  help: name another file")
        if any(same_file(path, each) for each in self.case_files.profiles):
            raise ExpertError(f"{path} holds the profiles of this knowledge base\n  help: name another file")
        write(path, self.to_bytes())

    def to_dict(self) -> dict[str, Any]:
        """What an app needs to draw its own form."""
        model = self._engine.model
        concepts = {
            name: {**concept.described(), "asked": name in model.asked} for name, concept in model.concepts.items()
        }
        procedures = {name: {"cost": each.cost, "gives": list(each.gives)} for name, each in model.procedures.items()}
        return {
            "title": model.title,
            "about": model.about,
            "version": model.version,
            "goals": list(model.goals),
            "concepts": concepts,
            "procedures": procedures,
            "fingerprint": self.fingerprint,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return KnowledgeBase, (self._contents, self._engine.model, self._folder)

    def __repr__(self) -> str:
        return f"<knowledge base {self.title or self._contents.source.name!r}>"


def _limit(most: object) -> int | None:
    if most is None:
        return None
    number = as_number(most)
    if number is None or number < 0 or not number.is_integer():
        raise ExpertError(f"`most` is a whole number of answers, 0 or more, not `{most}`")
    return int(number)


def check_trained_name(path: PathLike) -> None:
    if str(path).lower().endswith((".yaml", ".yml", ".kb", *TABLE_SUFFIXES)):
        raise ExpertError(f"{path} is not the name of a trained file\n  help: end it in .kbz")


@contextmanager
def rows_named(table: "Table") -> Iterator[None]:
    try:
        yield
    except Miscalculation as error:
        raise ExpertError(f"{table.origin}, row {table.rows[error.row]}: {error}") from None
