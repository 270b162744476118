"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

Command = Callable[..., Any]

EVERY_CORE = -1  # as a number of jobs

_FORMAT = {
    "sheet": click.option("--sheet", help="A workbook's sheet, by name or number."),
    "encoding": click.option("--encoding", help="The file's encoding, if it is guessed wrongly."),
    "separator": click.option("--separator", help="The character between cells, or `tab`."),
    "header": click.option(
        "--header", type=click.IntRange(1), metavar="ROW", help="The row that names the columns, if it is not found."
    ),
    "decimal": click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark."),
    "dates": click.option(
        "--dates", type=click.Choice(["dmy", "mdy"]), help="Whether the day or the month comes first."
    ),
}

kb = click.argument("kb")
cases = click.argument("cases", required=False)
answers = click.argument("answers", nargs=-1, metavar="[NAME=VALUE]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="The same seed gives the same result."
)
goal = click.option("--goal", help="The goal that is meant, where there are several.")
partial = click.option("--partial", is_flag=True, help="Take questions that have no column as unknown.")
bad_cells = click.option(
    "--bad-cells",
    type=click.Choice(["error", "unknown"]),
    default="error",
    help="Stop at bad cells, or count them as unknown.",
)
journal = click.option("--journal", metavar="FILE", help="Keep the answers and the verdicts in this journal.")
group = click.option("--group", metavar="COLUMN", help="Keep cases that share this on one side.")
time = click.option("--time", metavar="COLUMN", help="Keep later cases out of training.")
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    callback=lambda _, __, jobs: jobs or EVERY_CORE,
    help="Processes to use; by default, one for each core.",
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator that does as these do, when they are written one above the other."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


source_output = together(
    click.option("-o", "--output", metavar="FILE", help="A .yaml or .kb file to write; by default, standard output."),
    click.option("--force", is_flag=True, help="Replace the file if it exists."),
)


def reading(command: Command) -> Command:
    """Adds the options on how tables are read, and passes them on as one `format`."""

    @functools.wraps(command)
    def with_format(**given: Any) -> Any:
        from ...cases.table import Format

        settings = {name: given.pop(name) for name in _FORMAT}
        return command(format=Format(**settings), **given)

    return together(*_FORMAT.values())(with_format)


def whole_number(context: click.Context, parameter: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    with suppress(ValueError):
        if (number := int(text)) >= 0:
            return number
    raise click.BadParameter(f"`{text}` is not a whole number of 0 or more")


def numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float]:
    try:
        return [float(part) for part in text.split(",")] if text else []
    except ValueError:
        raise click.BadParameter(f"`{text}` is not numbers with commas between them") from None
