"""What a line at the prompt does. One table of commands drives dispatch, help and completion."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ...knowledge.concepts import Answer, Concept, Number, Word
from ...knowledge.errors import ExpertError
from ...knowledge.words import fold, suggestion
from ...wording import sentences
from .. import terminal
from ..terminal import say
from . import acquisition, explanations, journaling, session_file, troubleshooting
from .answers import is_answer, is_fact, read_answer, read_facts, read_veto
from .display import show_verdicts
from .session import Session


class NoOpenQuestion(ExpertError):
    """An answer came when no question was open."""


class Argument(Enum):
    """What Tab offers after a command."""

    VALUE = auto()  # of the first goal
    QUESTION = auto()
    FACT = auto()  # a question, and then its answer
    CONCLUDED = auto()


@dataclass(frozen=True)
class Command:
    run: Callable[[Session, str], None]  # given the rest of the line
    help: str
    takes: str = ""  # its argument, as the help writes it
    optional: bool = False  # whether the argument may be left out
    completes: Argument | None = None


def _about(session: Session, _: str) -> None:
    concept = session.question
    if concept is None:
        _help(session, "")
        return
    say(f"  {concept.help}" if concept.help else f"  `{concept.name}`: {concept.expected}.")
    if forms := _partly_known_forms(concept):
        say(f"  If you know only part, say so: {forms}.", dim=True)
    say("  Type `unknown` if you cannot say, `why` for the reason to ask, or `:help` for the commands.", dim=True)


def _partly_known_forms(concept: Concept) -> str:
    if isinstance(concept, Number):
        return "a limit as in `<5` or `>=5`, or a range as in `3 to 8`"
    if isinstance(concept, Word) and len(concept.names) > 2:
        first, second, *_, last = concept.names
        return f"`{first} or {second}`, or `not {last}`"
    return ""


def _change(session: Session, text: str) -> None:
    if is_fact(session.model, text):
        session.add_answers(read_facts(session.model, text, earlier=session.answers))
    elif (name := session.model.concept(text).name) in session.answers and name not in session.model.asked:
        session.add_answers({name: None})
        say(f"  You no longer rule out any value of {session.model.concepts[name].wording}.")
    else:
        session.reopen(session.model.question(text))


def _answers(session: Session, _: str) -> None:
    if not session.answers:
        say("  There are no answers yet.")
        return
    rows = [(name, session.model.concepts[name].say(answer)) for name, answer in session.answers.items()]
    terminal.table(("concept", "answer"), rows)


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text.strip("\"'")))


def _save(session: Session, file: str) -> None:
    journaling.keep_or_warn(session)  # first, so that resuming goes on with the same entry
    session_file.save(_path(file), session.kb, session.answers, session.record.id)
    say(f"  Saved the answers to {file}.")


def resume(session: Session, file: str) -> None:
    answers, fingerprint, entry = session_file.resume(_path(file))
    if fingerprint != session.kb.fingerprint:
        say("The knowledge base has changed since these answers were saved.", err=True)
    journaling.leave_case(session)
    session.restore(answers, journaling.record_to_continue(session, entry))


def _restart(session: Session, _: str) -> None:
    journaling.leave_case(session)
    session.restart()


def _reload(session: Session, _: str) -> None:
    journaling.keep(session)  # with the verdict that was given
    session.switch_to(session.load())
    if session.case_base is None:
        say("  Reloaded.")
    else:
        say("  Reloaded. What you taught is kept: `:train` applies it.")


def _quit(session: Session, _: str) -> None:
    session.over = True


def _help(session: Session, _: str) -> None:
    say("Answer with a value, the start of one, or its number in the menu; `unknown` if you cannot say.")
    say("If you know only part, say so: `a or b`, `not a`, `<5`, `3 to 8`. `not v` also rules out a verdict.")
    say("Give any fact at any time as name=value. The colon before a command may be left out.")
    terminal.table(("command", "what it does"), [(_usage(name), command.help) for name, command in COMMANDS.items()])


def _usage(name: str) -> str:
    command = COMMANDS[name]
    colon = ":" if name.isalpha() else ""
    argument = f"[{command.takes}]" if command.optional else command.takes
    return f"{colon}{name} {argument}".rstrip()


COMMANDS = {
    "?": Command(_about, "more about this question"),
    "why": Command(
        explanations.why,
        "why this is asked; at the end, the reason for the verdict",
        takes="not VALUE",
        optional=True,
        completes=Argument.VALUE,
    ),
    "how": Command(
        explanations.how,
        "how the verdict was reached, and what would change it",
        takes="CONCEPT",
        optional=True,
        completes=Argument.CONCLUDED,
    ),
    "whynot": Command(
        explanations.why_not, "why the verdict is not this value", takes="VALUE", completes=Argument.VALUE
    ),
    "whatif": Command(
        explanations.what_if,
        "the verdict with other answers, changing nothing",
        takes="NAME=VALUE",
        completes=Argument.FACT,
    ),
    "verdict": Command(lambda session, _: show_verdicts(session), "the verdict so far"),
    "tried": Command(
        troubleshooting.tried,
        "tried that, and it was not it: rule out the verdict, and go on to the next",
        takes="VALUE | GOAL",
        optional=True,
        completes=Argument.VALUE,
    ),
    "solved": Command(
        journaling.solved,
        "that was it: put the verdict in the journal as the outcome",
        takes="GOAL",
        optional=True,
        completes=Argument.CONCLUDED,
    ),
    "outcome": Command(
        journaling.outcome, "put what it turned out to be in the journal", takes="VALUE", completes=Argument.VALUE
    ),
    "record": Command(lambda session, _: journaling.record_now(session), "put the case in the journal now"),
    "answers": Command(_answers, "list the answers"),
    "change": Command(
        _change, "answer a question anew, or take back what you ruled out", takes="NAME", completes=Argument.QUESTION
    ),
    "undo": Command(lambda session, _: session.undo(), "take back the last answer"),
    "restart": Command(_restart, "begin a new case"),
    "save": Command(_save, "write the answers to a file", takes="FILE"),
    "resume": Command(resume, "go on from saved answers", takes="FILE"),
    "reload": Command(_reload, "read the knowledge base again, keeping the answers"),
    "teach": Command(
        acquisition.teach,
        "add this case with its true outcome, or remove one; alone, list them",
        takes="VALUE | remove N",
        optional=True,
        completes=Argument.VALUE,
    ),
    "train": Command(lambda session, _: acquisition.train(session), "train again on the cases as taught"),
    "export": Command(
        lambda session, folder: acquisition.export(session, _path(folder)),
        "write the source and the cases to a new folder",
        takes="DIR",
    ),
    "help": Command(_help, "this list"),
    "quit": Command(_quit, "leave; so does Ctrl-D"),
}
_ALIASES = {"exit": "quit"}
# These are likely starts of an answer, so they are commands only after a colon.
_COLON_ALIASES = {"q": "quit", "back": "undo", "load": "resume", "list": "answers", "explain": "how"}
_TWO_WORDS = re.compile(r"(?i)^(what|why)[ -](if|not)\b")  # which the table spells as one
_PHRASES = {"that was it": "solved", "tried that and it was not it": "tried"}  # as the prompt itself words them


def execute(session: Session, line: str) -> None:
    """A line is a value of the open question, or else a command, facts, or some other form of an answer."""
    line = line.strip()
    if not line:
        return
    question = session.question
    if question and question.vocabulary.find(line):
        session.add_answers({question.name: read_answer(question, line)})
    elif line.startswith(":") or _is_bare_command(session, line):
        _run_command(session, line.removeprefix(":"))
    elif is_fact(session.model, line):
        session.add_answers(read_facts(session.model, line, earlier=session.answers))
    elif question:
        _answer(session, question, line)
    else:
        _answer_nothing(session, line)


def _answer(session: Session, question: Concept, line: str) -> None:
    """`not v` rules out a verdict only where it is no answer to the question."""
    veto = {}
    if not is_answer(question, line):
        with suppress(ExpertError):  # the question's own error is the likelier help
            veto = read_veto(session.model, session.goals, line, session.answers)
    if veto:
        _rule_out(session, veto)
    else:
        session.add_answers({question.name: read_answer(question, line)})


def _answer_nothing(session: Session, line: str) -> None:
    try:
        veto = read_veto(session.model, session.goals, line, session.answers)
    except ExpertError as error:
        raise NoOpenQuestion(str(error)) from None
    if not veto:
        raise NoOpenQuestion(
            f"no question is open, so `{line}` answers nothing\n  help: write name=value, or :help for the commands"
        )
    _rule_out(session, veto)


def _rule_out(session: Session, veto: Mapping[str, Answer]) -> None:
    """Says how a bare `not v` was taken, since it may have been meant for a question."""
    session.add_answers(veto)
    say(f"  Noted: {sentences.facts(session.model, veto)}.")


def _word_and_argument(line: str) -> tuple[str, str]:
    line = _PHRASES.get(fold(line).replace(",", "").rstrip(".!"), line)
    word, _, argument = _TWO_WORDS.sub(r"\1\2", line.strip()).partition(" ")
    return word, argument.strip()


def _is_bare_command(session: Session, line: str) -> bool:
    """Whether a line is a command with its colon left out."""
    word, argument = _word_and_argument(line)
    command = COMMANDS.get(_ALIASES.get(fold(word), fold(word)))
    if command is None or argument.startswith("=") or (argument and not command.takes):
        return False
    name, equals, _ = line.partition("=")
    is_fact = equals and session.model.vocabulary.find(name.strip())  # such as `change of address=yes`
    return not is_fact


def _run_command(session: Session, line: str) -> None:
    word, argument = _word_and_argument(line)
    name = (_ALIASES | _COLON_ALIASES).get(fold(word), fold(word))
    if name not in COMMANDS:
        help = suggestion(word, COMMANDS) or "`:help` lists them"
        raise ExpertError(f"there is no command `:{word}`\n  help: {help}")
    command = COMMANDS[name]
    if command.takes and not command.optional and not argument:
        raise ExpertError(f"`:{name}` needs more\n  help: write {_usage(name)}")
    command.run(session, argument)
