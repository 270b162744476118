"""What a case turned out to be, as a person types it. It may be a value that the source lacks."""

from ...knowledge.concepts import Answer, Concept, Word
from ...knowledge.errors import ExpertError
from ...knowledge.words import as_number, fold, suggestion
from .answers import IN_QUOTES, is_partly_known, read_answer


def read_outcome(goal: Concept, text: str) -> Answer:
    """A word that is no value is taken as a new one. If it is nearly a value, it has to stand in quotes."""
    text = text.strip()
    if isinstance(goal, Word) and IN_QUOTES.fullmatch(text) and is_new(goal, word := text[1:-1].strip()):
        return word
    try:
        outcome = read_answer(goal, text)
    except ExpertError:
        if not isinstance(goal, Word) or not _could_be_new(goal, text):
            raise
        _refuse_near_miss(goal, text)
        return text
    if outcome is None or (goal.values and is_partly_known(goal, outcome)):
        raise ExpertError(f"a true outcome is one value of `{goal.name}`\n  help: {goal.expected}")
    return outcome


def is_new(goal: Concept, outcome: object) -> bool:
    """Whether it is a word that the source lacks."""
    if not isinstance(goal, Word) or not isinstance(outcome, str):
        return False
    return not goal.says_nothing(outcome) and not goal.vocabulary.find(outcome)


def _could_be_new(goal: Word, text: str) -> bool:
    """A number that is not on the menu is a slip, and so are `not …` and the start of several values."""
    starts_a_value = any(fold(spelling).startswith(fold(text)) for spelling in goal.vocabulary.spellings)
    is_word = any(character.isalpha() for character in text) and as_number(text) is None
    return is_word and not goal.is_denial(text) and not starts_a_value


def _refuse_near_miss(goal: Word, text: str) -> None:
    if near := suggestion(text, goal.vocabulary.spellings):
        help = f'{near} If it is something new, put it in quotes: "{text}"'
        raise ExpertError(f"`{goal.name}` has no value `{text}`\n  help: {help}")
