"""The loop around a session: with prompt_toolkit on a terminal that it can drive, else with plain lines."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from ..knowledge.errors import ExpertError
from ..knowledge.words import printable
from ..wording import sentences
from . import answering, terminal
from .commands import completions
from .session import Session, Surplus
from .terminal import say


def toolbar(session: Session) -> str:
    parts = []
    for goal in session.goals[:2]:
        concept, verdict = session.model.concepts[goal], session.turn.decision[goal]
        leading = " · ".join(
            f"{name} {sentences.percent(min(share, 0.99) if share < 1 else 1)}"
            for name, share in sentences.leaders(concept, verdict)
        )
        parts.append(
            f"{concept.wording}: {leading or concept.call(verdict.value)}"
            + f" ({len(verdict.pending)} pending)" * bool(verdict.pending)
        )
    return printable(" " + "  |  ".join(parts)).replace("\n", " ")


def _prompter(session: Session) -> Callable[[], str]:
    if not sys.stdout.isatty() or os.environ.get("TERM") in ("dumb", "unknown"):
        return lambda: input("> ")
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import Completer, Completion
    from prompt_toolkit.output import ColorDepth

    class Choices(Completer):
        def get_completions(self, document: Any, complete_event: Any) -> Iterator[Completion]:
            for text, replaced, remark in completions(session, document.text_before_cursor):
                yield Completion(text, -replaced, display=printable(text), display_meta=printable(remark))

    try:
        depth = None if terminal.coloured(sys.stdout) else ColorDepth.MONOCHROME
        prompt = PromptSession[str](
            "> ", completer=Choices(), color_depth=depth, reserve_space_for_menu=4
        )  # its history stays in memory
    except Exception:  # each platform has its own error for a console that cannot be driven
        return lambda: input("> ")

    def ask() -> str:
        try:
            return prompt.prompt(bottom_toolbar=toolbar(session))
        except KeyboardInterrupt:
            if prompt.default_buffer.text:
                return ""  # Ctrl-C clears the line; on an empty one, it leaves
            raise

    return ask


def converse(session: Session) -> None:
    say(session.kb.title or session.name, bold=True)
    if session.model.about:
        say(session.model.about)
    say("Type `unknown` if you cannot say, `why` or `?` about any question, and `:help` for more.", dim=True)
    ask, warned, hinted = _prompter(session), False, False
    while True:
        session.show()
        if not session.question and not hinted:
            say("Ask `how`, `why not …` or `what if …`; `restart` for a new case; Ctrl-D to leave.", dim=True)
            hinted = True
        try:
            line = ask()
        except (EOFError, KeyboardInterrupt):
            line = ":quit"
        try:
            session.hear(line)
        except ExpertError as error:
            say(str(error), fg="red")
        except KeyboardInterrupt:
            say("Stopped.")
        if session.over and session.classbook and session.classbook.unsaved and not warned:
            say("What you taught is not saved. `:export DIR` saves it; leave again to discard it.", fg="yellow")
            session.over, warned = False, True
        if session.over:
            break
    if session.turn.question and session.answers:
        session.verdicts()


def follow(session: Session) -> None:
    """Reads a pipe a line at a time. A bad line is an error, and the verdict is given once, when the input ends."""
    surplus = 0
    for number, line in enumerate(sys.stdin, 1):
        if session.question:
            session.show()
        if line.strip():
            say(f"> {line.strip()}")
        try:
            session.hear(line)
        except ExpertError as error:
            # A script cannot know how few questions will be asked, so answers that are left over are no fault.
            if not isinstance(error, Surplus) or not any(
                answering.fits(each, line) for each in session.model.asked.values()
            ):
                raise ExpertError(f"line {number}: {error}") from None
            say(f"note: line {number} was not needed: no question is open", err=True)
            surplus += 1
        if session.over or surplus > len(session.model.asked):
            break
    if session.question:
        session.show()
    session.verdicts()
