"""Typed remarks: what inference has to say, before it is put into anyone's words."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..knowledge.concepts import Answer
from ..knowledge.profiles import Column, Sign

# What a person should know beside a verdict


@dataclass(frozen=True)
class IgnoredAnswer:
    """It was given, but does not apply."""

    concept: str


@dataclass(frozen=True)
class RequiredAnswer:
    """It is lacking, so no network concludes."""

    concept: str


@dataclass(frozen=True)
class OutsideTheCases:
    concept: str
    low: float
    high: float


@dataclass(frozen=True)
class UnseenAnswers:
    """No past case had this answer, or these two together."""

    answers: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class UnlikePastCases:
    """The past cases that got this verdict had other answers, above all to this question."""

    concept: str
    value: str
    question: str


@dataclass(frozen=True)
class View:
    """What one network or rule says."""

    source: str
    value: Answer
    against: bool = False


@dataclass(frozen=True)
class Disagreement:
    concept: str
    views: tuple[View, ...]


Notice = IgnoredAnswer | RequiredAnswer | OutsideTheCases | UnseenAnswers | UnlikePastCases | Disagreement

# Where a verdict comes from


class Origin(NamedTuple):
    """`scores` are those of networks, a fusion or rules with a strength; firm rules may have added to them."""

    kind: Literal["rule", "scores", "formula", "otherwise"]
    names: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return ", ".join(self.names) or self.kind


# Why a verdict is not the likeliest value, or is in doubt


@dataclass(frozen=True)
class CostlyMistake:
    """`mistakes` chose the verdict over a likelier value, above all for fear of one truth: often the verdict itself."""

    likelier: str
    feared: str
    cost_of_likelier: float  # of saying it, where the feared value is true
    cost_of_verdict: float  # likewise
    cost_of_false_alarm: float  # of saying the verdict, where the likelier value is true


@dataclass(frozen=True)
class VetoedFavourite:
    """Rules have ruled out the likeliest value."""

    value: str
    rules: tuple[str, ...]


@dataclass(frozen=True)
class OverruledNetwork:
    """A network or fusion gives another value, which these firm rules overrule. Evidence alone has no `source`."""

    rules: tuple[str, ...]
    source: str
    value: str


@dataclass(frozen=True)
class EarlierDoubt:
    """An earlier verdict may well be wrong, and this one would then change."""

    concept: str
    value: Answer
    chance: float


@dataclass(frozen=True)
class EarlierEstimate:
    """A number from a network, whose error is part of this verdict's doubt."""

    concept: str
    value: Answer
    decimals: int | None = field(default=None, compare=False)  # that its error supports


@dataclass(frozen=True)
class LikelierValue:
    """Once every doubt is counted, it is ahead of the verdict; or, of several values, likelier had than not."""

    value: str
    chance: float


Caveat = CostlyMistake | VetoedFavourite | OverruledNetwork | EarlierDoubt | EarlierEstimate | LikelierValue

# What the author's profiles say of a verdict


@dataclass(frozen=True)
class ProfileContrast:
    """In this column, the verdict's cell clearly differs from a rival's."""

    sign: Sign = field(repr=False)
    column: Column
    rival: str
    present: bool  # whether the case shows what the column is about
    favours: bool  # the verdict


# The chance of a watched value


class WatchedChance(NamedTuple):
    chance: float  # in this case
    usual: float | None  # its share of the past cases, if they record the goal


# Why a question is asked


@dataclass(frozen=True)
class GuardsQuestion:
    concept: str


@dataclass(frozen=True)
class NeededByRules:
    rules: tuple[str, ...]


@dataclass(frozen=True)
class NeededByNetwork:
    """It is `required`."""


@dataclass(frozen=True)
class TellsApart:
    """It could change the verdict on a goal: above all between these values, if there are two or more."""

    goal: str
    values: tuple[Answer, ...] = ()


Purpose = GuardsQuestion | NeededByRules | NeededByNetwork | TellsApart
