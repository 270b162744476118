"""What a person types, as answers: a word, a label, a unique prefix, a menu number, or `name=value`."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product

from ...knowledge.concepts import NONE_OF_THEM, SEPARATORS, Answer, Concept, Number, Value, Word
from ...knowledge.errors import ExpertError
from ...knowledge.model import Model
from ...knowledge.words import as_number, fold, is_blank, quoted
from ..vetoes import joined_veto

UNSURE = ("skip", "-", "don't know", "dont know", "not sure")  # at the prompt, more ways to say "cannot say"
EQUALS = re.compile("[=＝]")  # a Chinese keyboard types the wide one
_SIGN = re.compile("[=＝<>≤≥]")
IN_QUOTES = re.compile(r"\".+\"|'.+'")
_MENU_NUMBERS = re.compile(r"[\d ]+")
_NEXT_NAME = re.compile(r"(?<=[\s,;])([^\s,;=<>≤≥]+)\s*[=<>≤≥]")
_WHOLE_FACT = re.compile(r"[=<>≤≥].*\S")


def has_numbered_menu(concept: Concept) -> bool:
    """A menu has no numbers where one could be taken for a value."""
    return bool(concept.values) and all(as_number(word) is None for word in concept.vocabulary.spellings)


def read_answer(concept: Concept, text: str) -> Answer:
    text = text.strip()
    if not concept.vocabulary.find(text):
        if is_blank(text) or fold(text) in UNSURE:
            return None
        if IN_QUOTES.fullmatch(text):
            text = text[1:-1]
    if isinstance(concept, Number):
        return concept.answer(concept.read_any(text))
    if isinstance(concept, Word):
        return _read_word(concept, text)
    return _read_several(concept, text)


def is_answer(concept: Concept, text: str) -> bool:
    try:
        read_answer(concept, text)
    except ExpertError:
        return False
    return True


def _index(concept: Concept, text: str) -> int:
    return concept.names.index(_read_value(concept, text))


def _read_word(concept: Word, text: str) -> Answer:
    """One value; else a partly known answer, each of whose values may be a shorthand."""
    try:
        return _read_value(concept, text)
    except ExpertError:
        if (found := concept.read_partial(text, partial(_index, concept))) is None:
            raise
        return concept.answer(found)


def read_veto(model: Model, goals: Iterable[str], text: str, answers: Mapping[str, Answer]) -> dict[str, Answer]:
    """`not v`, for the first of these goals that has such a value. It adds to what has been ruled out before.

    Empty if the text is no veto; an error if no goal has the value. A declared spelling wins over a shorthand.
    """
    words = [goal for name in goals if isinstance(goal := model.concepts[name], Word) and model.takes_vetoes(name)]
    errors = {}
    for shorthand, goal in product((False, True), words):
        try:
            if veto := goal.read_veto(text, partial(_index, goal) if shorthand else None):
                return {goal.name: joined_veto(goal, answers.get(goal.name), veto.values)}
        except ExpertError as error:
            errors[goal.name] = str(error)
    if errors:
        raise ExpertError("\n".join(errors.values()))
    return {}


def _read_several(concept: Concept, text: str) -> Answer:
    if concept.vocabulary.find(text) or fold(text) == NONE_OF_THEM:
        return concept.answer(concept.read(text))
    parts = text.split() if _MENU_NUMBERS.fullmatch(text) else re.split(SEPARATORS, text)
    values = [_read_value(concept, part.strip()) for part in parts if part.strip()]
    return concept.answer(concept.read(values))


def _read_value(concept: Concept, text: str) -> str:
    """The name of the value that is meant. A declared spelling wins over a shorthand."""
    if not concept.vocabulary.find(text) and (name := _read_shorthand(concept, text)) is not None:
        return name
    return concept.names[concept.index(text)]


def _read_shorthand(concept: Concept, text: str) -> str | None:
    """A number in the menu, or the start of one value."""
    if (number := as_number(text)) is not None:
        in_menu = has_numbered_menu(concept) and number in range(1, len(concept.values) + 1)
        return concept.names[int(number) - 1] if in_menu else None
    names = [value.name for value in concept.values if _starts_with(value, text)]
    if len(names) > 1:
        raise ExpertError(f"`{text}` could be {quoted(names, 'or')}")
    return names[0] if names else None


def _starts_with(value: Value, text: str) -> bool:
    return any(fold(word).startswith(fold(text)) for word in (value.name, value.label, *value.also))


def is_fact(model: Model, text: str) -> bool:
    """Whether text is `name=value`, or a comparison such as `age<5`. A bare `>= 60` is neither."""
    sign = _SIGN.search(text)
    return bool(sign and text[: sign.start()].strip() and (EQUALS.search(text) or _names_concept(model, text, sign)))


def _names_concept(model: Model, text: str, sign: re.Match[str]) -> bool:
    return bool(model.vocabulary.find(text[: sign.start()].strip()))


def _split_fact(model: Model, text: str) -> tuple[Concept, str]:
    """The concept and the rest of `name=value` or `name<5`, where either may hold such signs itself."""
    signs = [*EQUALS.finditer(text), *_SIGN.finditer(text)]
    if not signs:
        raise ExpertError(f"`{text}` is not an answer\n  help: write name=value")
    first = min(signs, key=lambda each: each.start())
    sign = next((each for each in signs if _names_concept(model, text, each)), first)
    answer = text[sign.end() if EQUALS.match(sign[0]) else sign.start() :]
    return model.concept(text[: sign.start()].strip()), answer.strip()


def split_facts(model: Model, text: str) -> list[tuple[Concept, str]]:
    """One `name=value`, or several with commas or spaces between them: each concept, and the text of its answer."""
    starts = [0]
    for found in _NEXT_NAME.finditer(text):
        before = text[starts[-1] : found.start()]
        if model.vocabulary.find(found[1]) and _WHOLE_FACT.search(before):
            starts.append(found.start())
    return [_split_fact(model, text[start:end].strip(" ,;")) for start, end in zip(starts, [*starts[1:], len(text)])]


def read_facts(model: Model, text: str, earlier: Mapping[str, Answer] | None = None) -> dict[str, Answer]:
    """A goal takes only a veto, beside `earlier` ones, or "cannot say", which takes those back."""
    facts = {}
    for concept, answer in split_facts(model, text):
        if concept.name in model.asked:
            facts[concept.name] = read_answer(concept, answer)
        else:
            facts |= _read_of_goal(model, concept, answer, {**(earlier or {}), **facts})
    return facts


def _read_of_goal(model: Model, goal: Concept, text: str, earlier: Mapping[str, Answer]) -> dict[str, Answer]:
    if goal.name in earlier and goal.says_nothing(text):
        return {goal.name: None}
    # Reading it strictly says what is wrong with one that is no veto.
    return read_veto(model, [goal.name], text, earlier) or read_strictly(model, {goal.name: text})


def is_partly_known(concept: Concept, answer: Answer) -> bool:
    return isinstance(answer, str) and answer not in concept.names


def read_arguments(model: Model, arguments: Iterable[str]) -> dict[str, str]:
    """The answers on a command line. These are left as text, to be read strictly, as a program's are."""
    answers = {}
    for argument in arguments:
        concept, text = _split_fact(model, argument)
        if concept.name in answers:
            raise ExpertError(f"`{concept.name}` is answered twice")
        answers[concept.name] = text
    return answers


def read_strictly(model: Model, given: Mapping[str, object]) -> dict[str, Answer]:
    """Answers from a command line or a file, as a session keeps them."""
    return {name: model.concepts[name].answer(cell) for name, cell in model.read(given).items()}
