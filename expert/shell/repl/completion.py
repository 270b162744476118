"""What Tab offers: a pure function of the session and the line so far."""

import re
from typing import NamedTuple

from ...knowledge.concepts import Concept, Several
from ...knowledge.words import fold
from .commands import COMMANDS, Argument, Command
from .session import Session

Option = tuple[str, str]  # the text, and a remark on it


class Completion(NamedTuple):
    text: str
    replaces: int  # characters at the end of the line
    remark: str


def completions(session: Session, line: str) -> list[Completion]:
    model = session.model
    command, typed = _command_and_rest(line.lstrip())
    name, equals, answer = typed.partition("=")
    options: list[Option] = []
    if equals and (found := model.vocabulary.find(name.strip())):
        concept: Concept | None = model.concepts[model.names[found[0]]]
        typed = answer
    elif command:
        concept = model.concepts[session.goals[0]] if command.completes is Argument.VALUE else None
        options = _concept_names(session, command.completes)
    else:
        concept = session.question
        options = _line_starts(session, typed)

    if concept:
        values = [(value.name, value.label) for value in concept.values]
        if command is None:
            values.append(("unknown", "cannot say"))
        options = values + options
    if isinstance(concept, Several):
        typed = re.split("[,;]", typed)[-1]
    typed = typed.lstrip()
    return [Completion(text, len(typed), remark) for text, remark in options if fold(text).startswith(fold(typed))]


def _command_and_rest(line: str) -> tuple[Command | None, str]:
    word, space, rest = line.removeprefix(":").partition(" ")
    if space and word in COMMANDS:
        return COMMANDS[word], rest
    return None, line


def _concept_names(session: Session, argument: Argument | None) -> list[Option]:
    match argument:
        case Argument.QUESTION:
            return [(name, "") for name in session.model.asked]
        case Argument.FACT:
            return [(f"{name}=", "") for name in session.model.asked]
        case Argument.CONCLUDED:
            return [(name, "") for name in session.model.concluded]
    return []


def _line_starts(session: Session, typed: str) -> list[Option]:
    """Facts and commands. On an empty line they would bury the question's values."""
    if not typed:
        return []
    colon = ":" if typed.startswith(":") else ""
    facts = [(f"{name}=", concept.label) for name, concept in session.model.asked.items()]
    commands = [(colon + name, command.help) for name, command in COMMANDS.items() if name.isalpha()]
    return facts + commands
