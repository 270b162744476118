"""What a person types, as an answer: a word, a label, a unique prefix or a menu number."""

import re
from collections.abc import Iterable

from ..knowledge.concepts import NONE_OF_THEM, SEPARATORS, Answer, Concept, Number, Word
from ..knowledge.errors import ExpertError
from ..knowledge.model import Model
from ..knowledge.words import as_number, fold, is_blank, quoted

UNSURE = ("skip", "-", "don't know", "dont know", "not sure")


def numbered(concept: Concept) -> bool:
    """Whether the menu has numbers, which it has not where one could be taken for a value."""
    return bool(concept.values) and not any(as_number(word) is not None for word in concept.vocabulary.spellings)


def _value(concept: Concept, text: str) -> str:
    if concept.vocabulary.find(text):
        return concept.names[concept.index(text)]
    if numbered(concept) and as_number(text) in range(1, len(concept.values) + 1):
        return concept.names[int(as_number(text) or 0) - 1]
    starting = [
        each.name
        for each in concept.values
        if any(fold(word).startswith(fold(text)) for word in (each.name, each.label, *each.also))
    ]
    if len(starting) > 1 and as_number(text) is None:
        raise ExpertError(f"`{text}` could be {quoted(starting, 'or')}")
    return starting[0] if starting and as_number(text) is None else concept.names[concept.index(text)]


def answer(concept: Concept, text: str) -> Answer:
    text = text.strip()
    if not concept.vocabulary.find(text):
        if is_blank(text) or fold(text) in UNSURE:
            return None
        text = text[1:-1] if re.fullmatch(r"\".+\"|'.+'", text) else text
    if isinstance(concept, Number):
        return concept.answer(concept.read(text))
    if isinstance(concept, Word):
        return _value(concept, text)
    if concept.vocabulary.find(text) or fold(text) == NONE_OF_THEM:
        return concept.answer(concept.read(text))
    parts = text.split() if re.fullmatch(r"[\d ]+", text) else re.split(SEPARATORS, text)
    return concept.answer(concept.read([_value(concept, part.strip()) for part in parts if part.strip()]))


def fits(concept: Concept, text: str) -> bool:
    try:
        answer(concept, text)
    except ExpertError:
        return False
    return True


def fact(model: Model, text: str, concluded: bool = False) -> tuple[Concept, str]:
    """The concept and the rest of `name=value`, where either may hold `=` itself."""
    cuts = [found.start() for found in re.finditer("[=＝]", text)]
    if not cuts:
        raise ExpertError(f"`{text}` is not an answer\n  help: write name=value")
    cut = next((at for at in cuts if model.vocabulary.find(text[:at].strip())), cuts[0])
    name = text[:cut].strip()
    return model.concept(name) if concluded else model.question(name), text[cut + 1 :].strip()


def given(model: Model, texts: Iterable[str]) -> dict[str, str]:
    """The answers on a command line. These are read strictly, as a program's are."""
    answers = {}
    for concept, text in (fact(model, each) for each in texts):
        if concept.name in answers:
            raise ExpertError(f"`{concept.name}` is answered twice")
        answers[concept.name] = text
    return answers
