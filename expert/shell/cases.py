"""`expert cases …`: assembling training and test sets."""

import re
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from .. import cases as tools
from ..knowledge.words import count, listed
from . import options, outputs, terminal
from .terminal import say

if TYPE_CHECKING:
    from ..cases.table import Format, Table

file = click.argument("file")
goal = click.option(
    "--goal",
    multiple=True,
    metavar="COLUMN",
    callback=lambda _, __, names: list(names) or None,
    help="An output column; by default, the last. Repeat it for several.",
)
several = click.option(
    "--several", is_flag=True, help="Read commas in an output as parting several values, as semicolons always do."
)
output = click.option(
    "-o", "--output", metavar="FILE", help="A .csv, .tsv, .xlsx or .jsonl file; by default, standard output."
)


def _read(file: str, format: "Format") -> "Table":
    from ..cases.readers import read

    return read(file, format)


def _write(table: "Table", output: str | None, file: str) -> None:
    from ..cases.writers import csv_text, write_table

    outputs.check(output, reads=[file])
    write_table(table, output) if output else terminal.emit("".join(csv_text([table])))


def _numbers(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    spans = [re.fullmatch(r"(\d{1,7})(?:-(\d{1,7}))?", part.strip()) for text in texts for part in text.split(",")]
    if not all(span and int(span[1]) <= int(span[2] or span[1]) for span in spans):
        raise click.BadParameter("give the cases' numbers, as in 3 or 5-9,12")
    return [number for span in spans if span for number in range(int(span[1]), int(span[2] or span[1]) + 1)]


@click.group()
def cases() -> None:
    """Assemble training and test sets."""


@cases.command()
@file
@click.option("--train", "train_file", required=True, metavar="FILE", help="Where the training set goes.")
@click.option("--test", "test_file", required=True, metavar="FILE", help="Where the test set goes.")
@click.option("--share", type=float, default=0.25, show_default=True, help="The test set's share of the cases.")
@goal
@several
@options.group
@options.time
@options.seed
@options.reading
def split(file: str, train_file: str, test_file: str, share: float, format: "Format", **how: Any) -> None:
    """Make training and test sets with like shares of each output."""
    from ..cases.writers import write_tables

    outputs.check(train_file, test_file, reads=[file])
    train, test = tools.split(_read(file, format), test=share, **how)
    write_tables([(train, train_file), (test, test_file)])
    say(f"Wrote {count(len(train), 'case')} to {train_file} and {len(test):,} to {test_file}.", err=True)


@cases.command()
@file
@click.option("--alternate", is_flag=True, help="Avoid runs of one output pattern.")
@goal
@options.seed
@output
@options.reading
def shuffle(file: str, output: str | None, format: "Format", **how: Any) -> None:
    """Put the cases in a random order."""
    _write(tools.shuffle(_read(file, format), **how), output, file)


@cases.command()
@file
@click.argument("numbers", nargs=-1, required=True, callback=_numbers)
@output
@options.reading
def drop(file: str, numbers: list[int], output: str | None, format: "Format") -> None:
    """Leave out cases, by the numbers that `list` gives them."""
    _write(tools.drop(_read(file, format), numbers), output, file)


@cases.command()
@file
@click.argument("numbers", nargs=-1, required=True, callback=_numbers)
@click.option("--to", type=int, required=True, help="The number that the first of them gets.")
@output
@options.reading
def move(file: str, numbers: list[int], to: int, output: str | None, format: "Format") -> None:
    """Move cases to another place."""
    _write(tools.move(_read(file, format), numbers, to), output, file)


@cases.command("list")
@file
@goal
@options.as_json
@options.reading
def sequence(file: str, goal: list[str] | None, as_json: bool, format: "Format") -> None:
    """List the sequence of outputs."""
    patterns = tools.patterns(_read(file, format), goal)
    if as_json:
        return terminal.emit_json(patterns)
    runs = [
        ([number for number, _ in run], pattern)
        for pattern, run in groupby(enumerate(patterns, 1), lambda pair: pair[1])
    ]
    terminal.table(
        ("cases", "output"), ((f"{run[0]}" + f"-{run[-1]}" * bool(run[1:]), pattern) for run, pattern in runs)
    )
    say(
        f"{count(len(patterns), 'case')}; the longest run of one output is {max(len(run) for run, _ in runs):,}.",
        err=True,
    )


@cases.command()
@file
@goal
@several
@click.option(
    "--ignore", multiple=True, metavar="COLUMN", help="A column, such as an identifier, to leave out of the comparison."
)
@click.option("--allow-none", is_flag=True, help="Keep cases whose output is `none`.")
@output
@options.reading
def clean(file: str, output: str | None, format: "Format", **how: Any) -> None:
    """Take out duplicates, contradictions and cases with no active output."""
    cleaning = tools.clean(_read(file, format), **how)
    _write(cleaning.table, output, file)
    for numbers, why in (
        (cleaning.duplicates, "as duplicates"),
        (cleaning.contradictions, "as contradictions"),
        (cleaning.inactive, "with no active output"),
    ):
        say(f"Took out {count(len(numbers), 'case')} {why}" + f": {listed(numbers)}" * bool(numbers) + ".", err=True)


@cases.command()
@file
@click.argument("test", required=False)
@goal
@several
@options.as_json
@options.reading
def stats(file: str, test: str | None, as_json: bool, format: "Format", **how: Any) -> None:
    """Show how often each output is active, training beside test."""
    found = tools.stats(_read(file, format), test and _read(test, format), **how)
    if as_json:
        return terminal.emit_json(found)
    for name, values in found["outputs"].items():
        shares = {
            value: [n / max(total, 1) for n, total in zip(counts, found["cases"])] for value, counts in values.items()
        }
        top = max((share for each in shares.values() for share in each), default=0) or 1
        rows = (
            [
                value,
                *(
                    part
                    for n, share in zip(values[value], each)
                    for part in (n, f"{share:.1%}", "█" * round(share / top * 16) or " ")
                ),
            ]
            for value, each in shares.items()
        )
        terminal.table(
            [name, *["training" if test else "cases", "", "", "test", "", ""][: 3 * len(found["cases"])]], rows
        )


@cases.command()
@file
@click.option("--unit", required=True, metavar="COLUMN", help="Which machine a record is of.")
@click.option("--time", required=True, metavar="COLUMN", help="Its date, or a number.")
@click.option("--failure", required=True, metavar="COLUMN", help="Blank, 0 or no where there was no failure.")
@click.option(
    "--windows", required=True, callback=options.numbers, metavar="A,B,…", help="Where each window ends, in days."
)
@click.option(
    "--names",
    callback=lambda _, __, text: text and text.split(","),
    metavar="A,B,…",
    help="The labels, one more than the windows.",
)
@click.option("--column", default="window", show_default=True, help="The name of the new column.")
@click.option("--until", metavar="DATE", help="When watching ended; by default, at each unit's last record.")
@output
@options.reading
def label(file: str, output: str | None, format: "Format", **how: Any) -> None:
    """Label a log's records by when each unit next fails."""
    table = tools.label(_read(file, format), **how)
    _write(table, output, file)
    say(
        f"{table.columns[-1].cells().count(None):,} of {count(len(table), 'record')} stay unlabelled: their "
        "windows are still open.",
        err=True,
    )
