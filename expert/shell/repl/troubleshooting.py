"""Troubleshooting at the prompt: `:tried` rules out a verdict, and the next candidate takes its place."""

from ...knowledge.concepts import Answer
from ...knowledge.errors import ExpertError
from ...knowledge.words import fold, listed, quoted
from .. import vetoes
from ..terminal import say
from .answers import read_veto
from .session import Session

_THE_VERDICT = ("", "that", "it", "this")  # as in `tried that`


def tried(session: Session, text: str) -> None:
    """The text names a value, as `VALUE` or `GOAL=VALUE`, or a goal; or else it means the verdict."""
    model = session.model
    goals = [goal for goal in session.goals if model.takes_vetoes(goal)]
    if not goals:
        raise ExpertError("only a verdict of one word can be ruled out\n  help: `:change NAME` changes an answer")
    name, _, value = text.partition("=")
    if any(model.concepts[goal].vocabulary.find(text) for goal in goals):
        veto = read_veto(model, goals, f"not {text}", session.answers)
    elif fold(text) in _THE_VERDICT:
        veto = _veto_of_verdict(session, goal_at_hand(session, goals, ":tried"))
    elif not model.vocabulary.find(name.strip()):
        veto = read_veto(model, goals, f"not {text}", session.answers)
    elif (goal := model.goal(name.strip())) not in goals:
        raise ExpertError(f"`{goal}` has no verdict to rule out\n  help: name {listed(goals, 'or')}")
    elif value:
        veto = read_veto(model, [goal], f"not {value}", session.answers)
    else:
        veto = _veto_of_verdict(session, goal)
    session.add_answers(veto)
    for goal in veto:
        say(f"  {ruled_out_so_far(session, goal)} `:undo` takes back the last.")


def goal_at_hand(session: Session, goals: list[str], command: str) -> str:
    """Of these goals, the one whose verdict a person would mean by "that"."""
    decision = session.turn.decision
    with_verdict = [goal for goal in goals if decision[goal].value is not None]
    meant = worth_trying(session) or with_verdict
    if not meant:
        raise ExpertError("there is no verdict at present\n  help: `:answers` lists what has been said")
    if len(meant) > 1:
        choices = quoted((f"{command} {goal}" for goal in meant), "or")
        raise ExpertError(f"say which verdict is meant\n  help: write {choices}")
    return meant[0]


def _veto_of_verdict(session: Session, goal: str) -> dict[str, Answer]:
    veto = vetoes.veto_of(session.model, goal, session.turn.decision[goal].value, session.answers)
    if veto is None:
        raise ExpertError(f"`{goal}` has no verdict to rule out\n  help: `:answers` lists what has been said")
    return {goal: veto}


def worth_trying(session: Session) -> list[str]:
    """The goals whose verdicts are candidates to try."""
    decision = session.turn.decision
    return [goal for goal in session.goals if vetoes.is_worth_trying(session.model, decision[goal], session.answers)]


def ruled_out_so_far(session: Session, goal: str) -> str:
    """Empty if nothing has been."""
    concept = session.model.concepts[goal]
    values = [concept.call(value) for value in vetoes.ruled_out(concept, session.answers)]
    of_goal = f" for {concept.wording}" if len(session.goals) > 1 else ""
    return f"Ruled out{of_goal}: {listed(values)}." if values else ""


def offer(session: Session) -> None:
    """The line after a verdict that says how to go on to the next candidate."""
    goals = worth_trying(session)
    if len(goals) == 1 and len(session.goals) == 1:
        say("Tried that, and it was not it? Type `:tried` for the next candidate.")
        return
    for goal in goals:
        verdict = session.model.concepts[goal].call(session.turn.decision[goal].value)
        say(f"Tried {verdict}, and it was not it? Type `:tried {goal}` for the next candidate.")
