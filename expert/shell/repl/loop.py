"""The loop around a session: with prompt_toolkit on a terminal that it can drive, else with plain lines."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

from ...knowledge.errors import ExpertError
from ...knowledge.words import printable
from .. import terminal
from ..terminal import say
from . import journaling, troubleshooting
from .answers import is_answer
from .commands import NoOpenQuestion, execute
from .completion import completions
from .display import show_turn, show_verdicts, toolbar
from .session import Session

PROMPT = "> "
COMPLETION_LINES = 4  # kept free under the prompt; more would push the question up a small screen


def run(session: Session) -> None:
    if sys.stdin.isatty():
        _run_on_terminal(session)
    else:
        _run_on_pipe(session)


def _run_on_terminal(session: Session) -> None:
    say(session.kb.title or session.name, bold=True)
    if session.model.about:
        say(session.model.about)
    say("Type `unknown` if you cannot say, `why` or `?` about any question, and `:help` for more.", dim=True)
    journaling.announce(session)
    read_line = _line_reader(session)
    hinted = False
    warned = False
    while not session.over:
        is_new_verdict = not session.shown and not session.question
        show_turn(session)
        if is_new_verdict:
            journaling.keep_or_warn(session)
            journaling.offer(session)
            troubleshooting.offer(session)
        if not session.question and not hinted:
            say("Ask `how`, `why not …` or `what if …`; `restart` for a new case; Ctrl-D to leave.", dim=True)
            hinted = True
        _read_and_execute(session, read_line)
        if session.over and session.has_unsaved_cases and not warned:
            say("What you taught is not saved. `:export DIR` saves it; leave again to discard it.", fg="yellow")
            session.over = False
            warned = True
    if session.turn.question and session.answers:
        show_verdicts(session)
    journaling.finish(session)


def _read_and_execute(session: Session, read_line: Callable[[], str]) -> None:
    try:
        line = read_line()
    except (EOFError, KeyboardInterrupt):
        line = ":quit"
    try:
        execute(session, line)
    except ExpertError as error:
        say(str(error), fg="red")
    except KeyboardInterrupt:
        say("Stopped.")


def _read_plain_line() -> str:
    return input(PROMPT)


def _line_reader(session: Session) -> Callable[[], str]:
    """With completion and a toolbar, where the terminal allows. The history stays in memory."""
    if not terminal.has_cursor(sys.stdout):
        return _read_plain_line
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import Completer, Completion
    from prompt_toolkit.output import ColorDepth

    class SessionCompleter(Completer):
        def get_completions(self, document: Any, complete_event: Any) -> Iterator[Completion]:
            for text, replaces, remark in completions(session, document.text_before_cursor):
                yield Completion(text, -replaces, display=printable(text), display_meta=printable(remark))

    depth = None if terminal.coloured(sys.stdout) else ColorDepth.MONOCHROME
    try:
        prompt = PromptSession[str](
            PROMPT, completer=SessionCompleter(), color_depth=depth, reserve_space_for_menu=COMPLETION_LINES
        )
    except Exception:  # each platform has its own error for a console that cannot be driven
        return _read_plain_line

    def read_line() -> str:
        try:
            return prompt.prompt(bottom_toolbar=toolbar(session))
        except KeyboardInterrupt:
            if prompt.default_buffer.text:
                return ""  # Ctrl-C clears the line; on an empty one, it leaves
            raise

    return read_line


def _run_on_pipe(session: Session) -> None:
    """Reads a line at a time. A bad line is an error, and the verdict is given once, when the input ends."""
    journaling.announce(session)
    left_over = 0
    for number, line in enumerate(sys.stdin, 1):
        if session.question:
            show_turn(session)
        if line.strip():
            say(PROMPT + line.strip())
        try:
            execute(session, line)
        except ExpertError as error:
            if not _is_left_over(session, line, error):
                raise ExpertError(f"line {number}: {error}") from None
            say(f"note: line {number} was not needed: no question is open", err=True)
            left_over += 1
        endless = left_over > len(session.model.asked)  # as the output of `yes` is
        if session.over or endless:
            break
    if session.question:
        show_turn(session)
    show_verdicts(session)
    journaling.finish(session)
    if session.has_unsaved_cases:
        say("note: what was taught is not saved; `:export DIR` saves it", err=True)


def _is_left_over(session: Session, line: str, error: ExpertError) -> bool:
    """A script cannot know how few questions will be asked, so an answer after the last one is no fault."""
    questions = session.model.asked.values()
    return isinstance(error, NoOpenQuestion) and any(is_answer(question, line) for question in questions)
