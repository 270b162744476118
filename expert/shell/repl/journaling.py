"""The journal at the prompt: one entry for each case, kept up to date, and its outcome."""

import os
import shlex
from typing import TYPE_CHECKING

from ...cases.journal.entries import Entry, NoSuchEntry
from ...knowledge.concepts import Answer, plain
from ...knowledge.errors import ExpertError
from ...knowledge.words import listed
from .. import terminal, vetoes
from ..terminal import say
from .answers import split_facts
from .outcomes import is_new, read_outcome
from .record import Record
from .session import Session
from .troubleshooting import goal_at_hand

if TYPE_CHECKING:
    from ...api.journal import Journal


def _journal(session: Session) -> "Journal":
    if session.journal is None:
        raise ExpertError("nothing is kept, since there is no journal\n  help: start `consult` with --journal FILE")
    return session.journal


def announce(session: Session) -> None:
    if session.journal is not None:
        say(f"Your answers and the verdict are kept in the journal {os.fspath(session.journal)}.")


# Writing the entry


def _write(session: Session) -> str:
    """Makes the case's entry, or brings it up to date, and says so. Gives its id."""
    journal, record, answers = _journal(session), session.record, plain(session.answers)
    if not answers:
        raise ExpertError("there are no answers to record\n  help: answer the questions first")
    if record.id is None:
        record.id = journal.record(session.kb, session.answers)
    elif record.answers != answers:
        note = _revise(session, record.id)
        say(f"Its entry in the journal is brought up to date.{note}")
    record.answers, record.failure_seen = answers, False
    if not record.id_shown:
        _show_id(session, record.id)
        record.id_shown = True
    return record.id


def _revise(session: Session, id: str) -> str:
    """Gives a note on what has become of its outcome, if it has one."""
    try:
        entry = _journal(session).revise(id, session.kb, session.answers)
    except NoSuchEntry:
        session.record.id, session.record.id_shown = None, False
        raise ExpertError(f"entry {id} has been deleted from the journal") from None
    if not entry.outcome:
        return ""
    earlier = session.record.answers or {}
    disproved = {
        name: None
        for name, value in entry.outcome.items()
        if value in vetoes.ruled_out(goal := session.model.concepts[name], session.answers)
        and value not in vetoes.ruled_out(goal, earlier)
    }
    if disproved:
        _journal(session).outcome(id, disproved)
        return " Its outcome is taken back, since you have ruled that out."
    return f" Its outcome is still that {_outcome_in_words(session, entry)}. For a new case, `:restart` first."


def _show_id(session: Session, id: str) -> None:
    file = shlex.quote(os.fspath(_journal(session)))
    goals = " ".join(shlex.quote(f"{goal}=VALUE") for goal in session.goals)
    say(f"Recorded as {id}. To give the outcome later:")
    command = terminal.one_line(f"expert journal {file} --outcome {id} {goals}")
    terminal.emit(f"  {command}\n")  # never wrapped, so that it can be copied


def _is_due(session: Session) -> bool:
    """A case is recorded once it is finished. From then on, its entry follows its answers."""
    is_wanted = session.turn.question is None or session.record.id is not None
    return session.journal is not None and bool(session.answers) and is_wanted


def keep(session: Session) -> None:
    """Writes what is due."""
    if _is_due(session):
        _write(session)


def keep_or_warn(session: Session) -> None:
    """For a terminal, where the consultation goes on after a failure."""
    try:
        keep(session)
    except ExpertError as error:
        say(f"Not recorded: {error}\n  help: `:record` tries again, and `:save FILE` keeps the answers", fg="red")
        session.record.failure_seen = True


def finish(session: Session) -> None:
    """The last word on a case. A failure is an error."""
    keep(session)
    if session.journal is not None and session.answers and session.record.id is None:
        say("This case is not recorded, since it is not finished.")


def leave_case(session: Session) -> None:
    """Before another case begins. A failed write stands in the way only until the person has been told of it."""
    if session.record.failure_seen:
        keep_or_warn(session)
        return
    try:
        finish(session)
    except ExpertError:
        session.record.failure_seen = True
        raise


def record_now(session: Session) -> None:
    """Even if it is not finished."""
    session.record.id_shown = False
    _write(session)


def record_to_continue(session: Session, id: object) -> Record:
    """For saved answers, which may have an entry already."""
    entry = session.journal.get(id) if session.journal is not None and isinstance(id, str) else None
    if entry is None or tuple(entry.adviser.goals) != session.model.goals:
        return Record()
    return Record(entry.id, entry.answers)


# The outcome


def offer(session: Session) -> None:
    """The line after a verdict that says how to give the outcome at once."""
    if session.journal is not None and session.answers:
        say("Know the outcome? Type `:solved` if that was it, or else `:outcome VALUE`.")


def solved(session: Session, text: str) -> None:
    """The verdict is the outcome: that of the goal which the text names, or else of the one at hand."""
    _journal(session)
    goal = session.model.goal(text) if text else goal_at_hand(session, list(session.goals), ":solved")
    if (value := session.turn.decision[goal].value) is None:
        raise ExpertError(f"`{goal}` has no verdict\n  help: write :outcome {goal}=VALUE")
    _give_outcome(session, {goal: value})


def outcome(session: Session, text: str) -> None:
    """The text is a value, or `GOAL=VALUE` for each of several goals. `unknown` takes an outcome back."""
    _journal(session)
    model = session.model
    goals = [model.concepts[goal] for goal in session.goals]
    having = [goal for goal in goals if goal.vocabulary.find(text)]
    if "=" in text and not having:
        given = [(model.concepts[model.goal(concept.name)], value) for concept, value in split_facts(model, text)]
    elif len(meant := having or goals) == 1:
        given = [(meant[0], text)]
    else:
        choices = listed((f"`:outcome {goal.name}=VALUE`" for goal in meant), "or")
        raise ExpertError(f"say which goal is meant\n  help: write {choices}")
    _give_outcome(
        session, {goal.name: None if goal.says_nothing(value) else read_outcome(goal, value) for goal, value in given}
    )


def _give_outcome(session: Session, values: dict[str, Answer]) -> None:
    id = _write(session)
    entry = _journal(session).outcome(id, values)
    say(f"  Outcome recorded: {_outcome_in_words(session, entry)}." if entry.outcome else "  It now has no outcome.")
    for value in entry.new_values.values():
        say(f"  The knowledge base lacks `{value}`. It is kept for its author to see.", fg="yellow")


def _outcome_in_words(session: Session, entry: Entry) -> str:
    clauses = []
    for name, value in (entry.outcome or {}).items():
        goal = session.model.concepts[name]
        answer = tuple(value) if isinstance(value, list) else value
        is_unknown_to_it = name in entry.new_values or is_new(goal, value)
        clauses.append(f"{goal.wording} is {value if is_unknown_to_it else goal.call(answer)}")
    return listed(clauses)
