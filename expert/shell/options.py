"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from . import terminal

if TYPE_CHECKING:
    from ..api.base import KnowledgeBase
    from ..cases.table import Format

Command = Callable[..., Any]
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
group = click.option("--group", metavar="COLUMN", help="Keep cases that share this on one side.")
time = click.option("--time", metavar="COLUMN", help="Keep later cases out of training.")
jobs = click.option("--jobs", type=click.IntRange(1), help="Processes to use; by default, one for each core.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")


def reading(command: Command) -> Command:
    """Adds the options on how tables are read, and passes them on as one `format`."""

    @functools.wraps(command)
    def with_format(**given: Any) -> Any:
        from ..cases import table

        return command(format=table.Format(**{name: given.pop(name) for name in _FORMAT}), **given)

    return functools.reduce(lambda inner, option: option(inner), reversed(_FORMAT.values()), with_format)


def numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> list[float]:
    try:
        return [float(part) for part in text.split(",")] if text else []
    except ValueError:
        raise click.BadParameter(f"`{text}` is not numbers with commas between them") from None


def opened(name: str, bad_cells: str = "error") -> "KnowledgeBase":
    from ..api.loading import load

    with terminal.progress() as progress:
        return load(name, progress, bad_cells=bad_cells)


def table(kb: str, cases: str | Sequence[str] | None, format: "Format", own: bool = True) -> Any:
    """The table that the command line names. Where only the format is given, the source's own, read that way."""
    from ..api.loading import parsed_source

    if not cases and (format == type(format)() or not own):
        return None
    return parsed_source(kb).table(cases or None, format)


def source_output(command: Command) -> Command:
    command = click.option("--force", is_flag=True, help="Replace the file if it exists.")(command)
    return click.option(
        "-o", "--output", metavar="FILE", help="A .yaml or .kb file to write; by default, standard output."
    )(command)


def spelling(output: str | None) -> str | None:
    return None if output is None else "kb" if output.lower().endswith(".kb") else "yaml"
