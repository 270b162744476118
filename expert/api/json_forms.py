"""The JSON of each result, as its `to_dict()` gives it.

The OpenAPI document's schemas are made from these types, and a docstring here is a description there. Consulting must
start fast, so this module imports nothing but `typing_extensions`, whose `TypedDict` pydantic needs before Python 3.12.
"""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

Answer = str | float | list[str] | None  # a value, a number, several values, or "cannot say"
Answers = dict[str, Answer]  # by concept
ByValue = dict[str, float]


class WatchedChance(TypedDict):
    """A watched value's chance in this case, and its share of the past cases."""

    chance: float
    usual: float | None


class Verdict(TypedDict):
    """What is concluded of one concept in one case."""

    value: Answer
    confidence: float | None
    probabilities: ByValue | None
    outputs: ByValue | None
    source: str | None
    pending: list[str]
    missing: list[str]
    notices: list[str]
    advice: str | None
    # Of a number: the least and the greatest that it could be, with None for an open end.
    bounds: NotRequired[list[float | None] | None]
    # Of a number from a network: where the truth lies nine times in ten.
    interval: NotRequired[list[float] | None]
    # With a fusion or strengths.
    belief: NotRequired[ByValue | None]
    plausibility: NotRequired[ByValue | None]
    conflict: NotRequired[float]
    # Of a goal that has watched values. Empty where there is no chance to give.
    watched: NotRequired[dict[str, WatchedChance]]


Decision = dict[str, Verdict]  # by goal


class ConceptDescription(TypedDict):
    """All that a form needs to ask about a concept."""

    concept: str
    label: str
    text: str
    help: str
    kind: str
    values: list[str]
    labels: dict[str, str]
    at_least: int
    unit: str
    range: list[float] | None
    whole: bool


class Question(ConceptDescription):
    """The concept to ask about next, and why."""

    why: str
    procedure: str | None
    cost: float  # that an answer adds to the turn's


class Turn(TypedDict):
    """Where a consultation stands. There is no question when it is over."""

    question: Question | None
    status: Literal["open", "final", "settled", "provisional"]
    decision: Decision
    cost: float  # of the answers so far


class Link(TypedDict):
    """One step on the way to a verdict."""

    concept: str
    value: Answer
    kind: Literal["rule", "overruled", "veto", "evidence", "network", "fusion", "formula", "otherwise"]
    name: str
    text: str
    because: str
    bounds: list[float | None] | None  # of a number that has no value


class Counterfactual(TypedDict):
    """Changes to the answers, and the verdict that they would give."""

    changes: Answers
    value: Answer


class Explanation(TypedDict):
    """Why a verdict is what it is, and what would change it."""

    goal: str
    value: Answer
    reason: Answers
    proof: Answers | None
    supporting: Answers
    opposing: Answers
    caveats: list[str]  # why it is not the likeliest value, and which earlier verdicts put it in doubt
    chain: list[Link]
    counterfactuals: list[Counterfactual]
    verdict: Verdict


class ListedConcept(ConceptDescription):
    """A concept, and whether it is asked or concluded."""

    asked: bool


class Procedure(TypedDict):
    """It is paid for once, and gives several answers."""

    cost: float
    gives: list[str]


class KnowledgeBase(TypedDict):
    """What an app needs to draw its own form."""

    title: str
    about: str
    version: str
    goals: list[str]
    concepts: dict[str, ListedConcept]
    procedures: dict[str, Procedure]
    fingerprint: str
    journal: NotRequired[bool]  # true from a service that keeps what is sent to `/record`


class Recorded(TypedDict):
    """The new entry of the journal. Whoever holds its id can give its outcome."""

    id: str


class Outcome(TypedDict):
    """An entry's outcome as it now stands, and the part of it that the knowledge base had no value for."""

    id: str
    outcome: Answers | None
    new_values: Answers


class Health(TypedDict):
    """That the service is up, and which knowledge base it has."""

    status: Literal["ok"]
    fingerprint: str


class Error(TypedDict):
    """Why a request is refused. For a bad answer, it names the concept and its values."""

    error: str
    concept: NotRequired[str]
    values: NotRequired[list[str]]
