"""Knowledge acquisition at the prompt: `:teach`, `:train` and `:export`."""

from pathlib import Path

from ...knowledge.concepts import Answer
from ...knowledge.errors import ExpertError
from ...knowledge.words import count, listed, quoted
from .. import terminal
from ..terminal import say
from . import journaling
from .answers import read_answer, split_facts
from .case_base import NEW_OUTCOMES, CaseBase, values_lacking
from .outcomes import read_outcome
from .session import Session

LISTED_CASES = 40  # the latest, about a screenful
NAMED_BLANKS = 8  # about a line of names
NAMED_MATCHES = 5  # enough for an example


def _case_base(session: Session) -> CaseBase:
    if session.case_base is None:
        session.case_base = CaseBase(session.name, session.bad_cells)
    session.case_base.admit_waiting(session.model)
    return session.case_base


def teach(session: Session, text: str) -> None:
    cases = _case_base(session)
    if not text:
        _list_cases(cases)
        _report_new_outcomes(session, cases)
        return
    word, _, rest = text.partition(" ")
    is_value = any(session.model.concepts[goal].vocabulary.find(text) for goal in session.goals)
    if word == "remove" and not is_value:
        cases.remove(_case_number(session, cases, rest.strip()))
    else:
        case = _labelled_case(session, text)
        if values_lacking(session.model, case):
            cases.set_aside(case)
            _report_new_outcomes(session, cases)
            return
        cases.add(session.model, case)
    if len(cases.table) == 1:
        say("  There is now 1 case. `:train` learns from it.")
    else:
        say(f"  There are now {count(len(cases.table), 'case')}. `:train` learns from them.")


def _report_new_outcomes(session: Session, cases: CaseBase) -> None:
    if outcomes := cases.new_outcomes(session.model):
        kept = count(len(cases.waiting), "case")
        say(f"  The source lacks {quoted(outcomes)}: {kept} kept aside, and not learned from.", fg="yellow")
        say("  Add what it lacks to the source, then `:reload` and `:train`; or `:export DIR` for its author.")


def _list_cases(cases: CaseBase) -> None:
    if not len(cases.table):
        say("  There are no cases yet. `:teach VALUE` adds this one, with its true outcome.")
        return
    columns = [["" if cell is None else cell for cell in column.cells()] for column in cases.table.columns]
    rows = [(number, *row) for number, row in enumerate(zip(*columns), 1)]
    terminal.table(("case", *cases.table.names), rows[-LISTED_CASES:])


def _labelled_case(session: Session, text: str) -> dict[str, Answer]:
    """The answers so far, with the true outcome that the text gives: a value, or `name=value`."""
    model = session.model
    outcomes = [name for name in model.concluded if name in model.networks_for]
    case = {name: answer for name, answer in session.answers.items() if name in model.asked}
    if "=" not in text or any(model.concepts[name].vocabulary.find(text) for name in outcomes):
        goal = outcomes[0] if len(outcomes) == 1 else model.goal(session.goal)
        case[goal] = read_outcome(model.concepts[goal], text)
    else:
        for concept, answer in split_facts(model, text):
            is_outcome = concept.name in outcomes and not concept.says_nothing(answer)
            case[concept.name] = read_outcome(concept, answer) if is_outcome else read_answer(concept, answer)

    if all(case.get(name) is None for name in outcomes):
        example = outcomes[0] if outcomes else "NAME"
        raise ExpertError(f"a case needs its true outcome\n  help: write :teach {example}=VALUE")
    if all(case.get(name) is None for name in model.asked):
        raise ExpertError(
            "a case needs some answers\n  help: answer the questions first, or give them here as name=value"
        )
    if blanks := [name for name in model.questions_for(outcomes) if name not in case]:
        say(f"  Left unknown, since they were not answered: {listed(blanks, most=NAMED_BLANKS)}.")
    return case


def _case_number(session: Session, cases: CaseBase, text: str) -> int:
    """The one that is typed, or else that of the one case that has the answers given so far."""
    if text.isdecimal():
        return int(text)
    if text:
        raise ExpertError(f"`{text}` is not a case's number\n  help: `:teach` lists the cases")
    matches = cases.matching(session.model, session.answers)
    if len(matches) == 1:
        return matches[0]
    help = "give the number of one"
    if matches:
        help += f", such as {listed(matches, 'or', NAMED_MATCHES)}"
    raise ExpertError(f"{count(len(matches), 'case')} match these answers\n  help: {help}")


def train(session: Session) -> None:
    cases = _case_base(session)
    journaling.keep(session)  # with the verdict that was given, and not one that has learned from this very case
    with terminal.progress() as progress:
        kb = cases.train(progress)
    for name, report in kb.engine.training.reports.items():
        say(f"  {name}: {report}")
    session.switch_to(kb)
    _report_new_outcomes(session, cases)


def export(session: Session, folder: Path) -> None:
    cases = _case_base(session)
    source = cases.export(folder)
    say(f"  Wrote {source} and its {count(len(cases.table), 'case')}.")
    if outcomes := cases.new_outcomes(session.model):
        kept = f"{folder / NEW_OUTCOMES} holds {count(len(cases.waiting), 'case')} more"
        say(f"  For the author: the source lacks {quoted(outcomes)}. {kept}.", fg="yellow")
