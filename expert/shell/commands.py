"""The commands at the prompt. This one table drives dispatch, help and completion."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..knowledge.concepts import Concept, Several, Word
from ..knowledge.errors import ExpertError
from ..knowledge.words import fold, suggestion
from ..wording import sentences
from . import answering, saved, terminal
from .session import Session, show_verdict
from .terminal import say

if TYPE_CHECKING:
    from .teaching import Classbook


def _about(session: Session, _: str) -> None:
    if concept := session.question:
        say(f"  {concept.help}" if concept.help else f"  `{concept.name}`: {concept.expected}.")
        say("  Type `unknown` if you cannot say, `why` for the reason to ask, or `:help` for the commands.", dim=True)
    else:
        _help(session, "")


def _why(session: Session, rest: str) -> None:
    if fold(rest).startswith("not "):
        _why_not(session, rest[4:])
    elif session.turn.question and not session.asking:
        say(f"  {session.turn.question.why}")
    else:
        for goal in session.goals:
            say(
                f"  {session.model.concepts[goal].wording}: " * bool(session.goals[1:])
                + "  " * (not session.goals[1:])
                + sentences.reason(session.model, session.kb.explain(session.answers, goal))
            )


def _how(session: Session, rest: str) -> None:
    for goal in [session.model.goal(rest)] if rest else session.goals:
        show_verdict(session.model, session.turn.decision, goal)
        for line in sentences.explanation(session.model, session.kb.explain(session.answers, goal)):
            say(f"  {line}")


def _wanted(session: Session, text: str) -> tuple[Concept, str]:
    name, _, rest = text.partition("=")
    if rest and session.model.vocabulary.find(name.strip()):
        return session.model.concepts[session.model.goal(name.strip())], rest
    goals = [session.model.concepts[goal] for goal in session.goals if session.model.concepts[goal].values]
    if not goals:
        raise ExpertError("a number has no other value to ask about\n  help: try `:whatif name=value`")
    return next((goal for goal in goals if goal.vocabulary.find(text)), goals[0]), text


def _why_not(session: Session, rest: str) -> None:
    model, (goal, text) = session.model, _wanted(session, rest.strip())
    answer = answering.answer(goal, text)
    value = str(answer[0] if isinstance(answer, tuple) and answer else answer)
    why, index = session.kb.explain(session.answers, goal.name), goal.index(value)
    if value == why.value or (isinstance(why.value, tuple) and value in why.value):
        say(f"  {goal.call(value)} is the verdict.")
        return
    if (chances := why.verdict.probabilities) and goal.name in model.networks_for:
        say(f"  Its chance is {sentences.sureness(chances[value])}.")
    for line, link in zip(sentences.chain(model, why), why.chain):
        if link.concept == goal.name and (
            (link.kind == "rule" and isinstance(goal, Word)) or (link.kind == "veto" and link.value == value)
        ):
            say(f"  {line}")
    for rule in model.rules_for.get(goal.name, []):
        if any((each.concept, each.value, each.veto) == (goal.name, index, False) for each in rule.conclusions):
            say(
                f"  Rule {rule.name} "
                f"{'is pending' if rule.name in why.verdict.pending else 'could conclude it'}: {rule.text}."
            )
    for line in sentences.what_ifs(model, goal.name, why.why_not(value)) or [
        "No small change to the answers so far would give it."
    ]:
        say(f"  {line}")


def _what_if(session: Session, rest: str) -> None:
    decision = session.kb.decide(session.answers | session.facts(rest))
    for goal in session.goals:
        show_verdict(session.model, decision, goal)
    say("Your answers are as they were.", dim=True)


def _undo(session: Session, _: str) -> None:
    if not session.history:
        raise ExpertError("there is nothing to undo")
    session.become(session.history.pop(), remember=False)


def _change(session: Session, rest: str) -> None:
    if "=" in rest:
        session.become(session.answers | session.facts(rest))
    else:
        session.asking, session.fresh = session.model.question(rest), True


def _answers(session: Session, _: str) -> None:
    rows = [(name, session.model.concepts[name].say(answer)) for name, answer in session.answers.items()]
    terminal.table(("concept", "answer"), rows) if rows else say("  There are no answers yet.")


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text.strip("\"'")))


def _save(session: Session, rest: str) -> None:
    saved.save(_path(rest), session.kb, session.answers)
    say(f"  Saved the answers to {rest}.")


def resume(session: Session, rest: str) -> None:
    answers, fingerprint = saved.resume(_path(rest))
    if fingerprint != session.kb.fingerprint:
        say("The knowledge base has changed since these answers were saved.", err=True)
    session.adopt(session.kb, answers)


def _reload(session: Session, _: str) -> None:
    session.adopt(session.opener(), session.answers)
    say("  Reloaded." + " What you taught is kept: `:train` applies it." * bool(session.classbook))


def _classbook(session: Session) -> "Classbook":
    from .teaching import Classbook

    session.classbook = session.classbook or Classbook(session.name)
    return session.classbook


def _quit(session: Session, _: str) -> None:
    session.over = True


def _help(session: Session, _: str) -> None:
    say("Answer with a value, the start of one, or its number in the menu; `unknown` if you cannot say.")
    say("Give any fact at any time as name=value. The colon before a command may be left out.")
    terminal.table(
        ("command", "what it does"),
        ((f":{name} {each.takes}".replace(":?", "?"), each.help) for name, each in COMMANDS.items()),
    )


class Command(NamedTuple):
    run: Callable[[Session, str], None]
    takes: str  # in brackets if it may be left out
    help: str


COMMANDS = {
    "?": Command(_about, "", "more about this question"),
    "why": Command(_why, "[not VALUE]", "why this is asked; at the end, the reason for the verdict"),
    "how": Command(_how, "[CONCEPT]", "how the verdict was reached, and what would change it"),
    "whynot": Command(_why_not, "VALUE", "why the verdict is not this value"),
    "whatif": Command(_what_if, "NAME=VALUE", "the verdict with other answers, changing nothing"),
    "verdict": Command(lambda session, _: session.verdicts(), "", "the verdict so far"),
    "answers": Command(_answers, "", "list the answers"),
    "change": Command(_change, "NAME", "answer a question anew"),
    "undo": Command(_undo, "", "take back the last answer"),
    "restart": Command(lambda session, _: session.become({}), "", "begin a new case"),
    "save": Command(_save, "FILE", "write the answers to a file"),
    "resume": Command(resume, "FILE", "go on from saved answers"),
    "reload": Command(_reload, "", "read the knowledge base again, keeping the answers"),
    "teach": Command(
        lambda session, rest: _classbook(session).teach(session, rest),
        "[VALUE | remove N]",
        "add this case with its true outcome, or remove one; alone, list them",
    ),
    "train": Command(lambda session, _: _classbook(session).train(session), "", "train again on the cases as taught"),
    "export": Command(
        lambda session, rest: _classbook(session).export(_path(rest)),
        "DIR",
        "write the source and the cases to a new folder",
    ),
    "help": Command(_help, "", "this list"),
    "quit": Command(_quit, "", "leave; so does Ctrl-D"),
}
_SPELLINGS = {"exit": "quit", "q": "quit", "back": "undo", "load": "resume", "list": "answers", "explain": "how"}


def run(session: Session, line: str) -> bool:
    """Does what the line says, if it is a command."""
    marked = line.startswith(":")
    word, _, rest = re.sub(r"(?i)^(what|why)[ -](if|not)\b", r"\1\2", line.removeprefix(":").strip()).partition(" ")
    name, rest = fold(word), rest.strip()
    name = _SPELLINGS.get(name, name) if marked or name == "exit" else name
    if not marked and (name not in COMMANDS or rest.startswith("=") or (rest and not COMMANDS[name].takes)):
        return False
    if not marked and "=" in rest and session.model.vocabulary.find(line.partition("=")[0].strip()):
        return False  # a concept such as `change of address`
    if name not in COMMANDS:
        raise ExpertError(
            f"there is no command `:{word}`\n  help: {suggestion(word, COMMANDS) or '`:help` lists them'}"
        )
    if not rest and COMMANDS[name].takes[:1] not in ("", "["):
        raise ExpertError(f"`:{name}` needs more\n  help: write :{name} {COMMANDS[name].takes}")
    COMMANDS[name].run(session, rest)
    return True


def completions(session: Session, line: str) -> list[tuple[str, int, str]]:
    """What the line might go on with: the text, how much of the line it replaces, and a remark."""
    model, question = session.model, session.question
    word, space, rest = line.lstrip().removeprefix(":").partition(" ")
    takes = COMMANDS[word].takes if space and word in COMMANDS else None
    text, options = line.lstrip() if takes is None else rest, list[tuple[str, str]]()
    name, equals, after = text.partition("=")
    if equals and (found := model.vocabulary.find(name.strip())):
        question, text = model.concepts[model.names[found[0]]], after
    elif takes is not None:
        question = model.concepts[session.goals[0]] if "VALUE" in takes and "NAME" not in takes else None
        options += [
            (each + "=" * ("=" in takes), "")
            for each in (model.asked if "NAME" in takes else model.concluded if "CONCEPT" in takes else ())
        ]
    elif text:
        options += [(f"{each}=", concept.label) for each, concept in model.asked.items()]
        options += [
            (":" * text.startswith(":") + each, command.help) for each, command in COMMANDS.items() if each != "?"
        ]
    if question:
        text = re.split("[,;]", text)[-1] if isinstance(question, Several) else text
        options = [
            *((value.name, value.label) for value in question.values),
            *[("unknown", "cannot say")] * (takes is None),
            *options,
        ]
    start = fold(text := text.lstrip())
    return [(option, len(text), remark) for option, remark in options if fold(option).startswith(start)]
