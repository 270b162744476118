"""Questions, menus and verdicts, as a terminal shows them."""

from collections.abc import Mapping

from ...api.base import KnowledgeBase
from ...api.verdicts import Decision
from ...knowledge.concepts import Concept, Number, Several
from ...knowledge.model import Model
from ...wording import costs, sentences
from .. import terminal, vetoes
from ..terminal import say
from .answers import has_numbered_menu
from .session import Session
from .troubleshooting import ruled_out_so_far

MENU_VALUES = 60  # more would scroll the question off the screen
MENU_COLUMNS = 100  # a longer line is hard to scan
MENU_INDENT = "  "
MENU_GAP = "   "
TOOLBAR_GOALS = 2  # as many as fit on its one line
NEARLY_SURE = 0.99  # the most that is shown for a chance under 1, so that rounding hides no doubt


def show_turn(session: Session) -> None:
    """The question, or else the verdict, unless it has been shown."""
    if session.shown:
        return
    if question := session.question:
        say()
        say(question.asking, bold=True)
        _show_procedure(session)
        _show_menu(question)
    else:
        show_verdicts(session)
    session.shown = True


def _show_procedure(session: Session) -> None:
    question = None if session.reopened else session.turn.question
    if question and question.unpaid:
        say(f"  {costs.procedure_needed(session.model, question.concept, question.unpaid)}", fg="yellow")


def _show_menu(concept: Concept) -> None:
    if isinstance(concept, Number):
        say(f"  {concept.form}", dim=True)
        return
    items = [str(value) for value in concept.values[:MENU_VALUES]]
    if has_numbered_menu(concept):
        items = [f"{number}) {item}" for number, item in enumerate(items, 1)]
    for line in _menu_lines(items):
        say(MENU_INDENT + line)
    if left_out := len(concept.values) - len(items):
        say(f"  and {left_out:,} more: Tab completes them", dim=True)
    if isinstance(concept, Several):
        or_none = "" if concept.at_least else ", or `none`"
        say(f"  Give all that apply, with commas{or_none}.", dim=True)


def _menu_lines(items: list[str]) -> list[str]:
    """One line where that fits, and else a grid."""
    room = min(terminal.columns(), MENU_COLUMNS) - len(MENU_INDENT)
    widths = [terminal.width(item) + len(MENU_GAP) for item in items]
    if sum(widths) <= room:
        return [MENU_GAP.join(items)]
    widest = max(widths)
    across = max(room // widest, 1)
    padded = [item + " " * (widest - terminal.width(item)) for item in items]
    return ["".join(padded[start : start + across]).rstrip() for start in range(0, len(padded), across)]


def show_verdicts(session: Session) -> None:
    """Each goal's verdict with its reason, and where the consultation stands."""
    turn = session.turn
    say()
    for goal in session.goals:
        show_verdict(session.model, turn.decision, goal, missing=turn.status in ("open", "provisional"))
        why = session.kb.explain(session.answers, goal)
        if why.reason or why.opposing:
            say(f"  {sentences.reason(session.model, why)}")
        if ruled_out := ruled_out_so_far(session, goal):
            say(f"  {ruled_out}")
        if vetoes.is_exhausted(session.model, turn.decision[goal], session.answers):
            say(f"  {vetoes.NOTHING_LEFT}", fg="yellow")
            say(f"  `:answers` lists the answers, and `:change {goal}` brings back what was ruled out.")
    if spent := costs.spent(session.model, turn.cost):
        say(spent, dim=True)
    say(sentences.STATUSES[turn.status], dim=True)


def show_verdict(model: Model, decision: Decision, goal: str, missing: bool = True) -> None:
    say(sentences.headline(model.concepts[goal], decision[goal]), bold=True, fg="green")
    for remark in sentences.remarks(model, decision[goal], missing):
        say(f"  {remark.text}", fg="yellow" if remark.kind in ("caveat", "pending", "notice") else None)


def show_explanation(kb: KnowledgeBase, answers: Mapping[str, object], goal: str) -> None:
    for line in sentences.explanation(kb.engine.model, kb.explain(answers, goal)):
        say(f"  {line}")


def toolbar(session: Session) -> str:
    """The line under the prompt: the likeliest values so far."""
    summaries = [_summary(session, goal) for goal in session.goals[:TOOLBAR_GOALS]]
    return terminal.one_line(" " + "  |  ".join(summaries))


def _summary(session: Session, goal: str) -> str:
    concept = session.model.concepts[goal]
    verdict = session.turn.decision[goal]
    leaders = [f"{name} {_percent(share)}" for name, share in sentences.leaders(concept, verdict)]
    so_far = sentences.value(concept, verdict, by_label=True)
    summary = f"{concept.wording}: {' · '.join(leaders) or so_far}"
    if verdict.pending:
        summary += f" ({len(verdict.pending)} pending)"
    return summary


def _percent(share: float) -> str:
    return sentences.percent(min(share, NEARLY_SURE) if share < 1 else 1)
