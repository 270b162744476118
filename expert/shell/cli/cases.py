"""`expert cases …`: assembling training and test sets."""

import re
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from ... import cases as tools
from ...knowledge.words import count, listed
from .. import terminal
from ..terminal import say
from . import options, outputs

if TYPE_CHECKING:
    from ...cases.table import Format, Table

BAR_COLUMNS = 16  # of the longest bar; two fit beside each other on a small terminal
_SPAN = re.compile(r"(\d{1,7})(?:-(\d{1,7}))?")  # few enough digits that a span's numbers fit in memory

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
    from ...cases.readers import read

    return read(file, format)


def _write(table: "Table", output: str | None, file: str) -> None:
    from ...cases.writers import csv_text, write_table

    outputs.check(output, reads=[file])
    if output:
        write_table(table, output)
    else:
        terminal.emit("".join(csv_text([table])))


def _numbers(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    parts = [part.strip() for text in texts for part in text.split(",")]
    return [number for part in parts for number in _span(part)]


def _span(text: str) -> range:
    if found := _SPAN.fullmatch(text):
        first = int(found[1])
        last = int(found[2] or first)
        if first <= last:
            return range(first, last + 1)
    raise click.BadParameter("give the cases' numbers, as in 3 or 5-9,12")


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
    from ...cases.writers import write_tables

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
        terminal.emit_json(patterns)
        return
    runs = [(pattern, len(list(run))) for pattern, run in groupby(patterns)]
    rows = []
    first = 1
    for pattern, length in runs:
        last = first + length - 1
        rows.append((f"{first}-{last}" if length > 1 else first, pattern))
        first = last + 1
    terminal.table(("cases", "output"), rows)
    longest = max((length for _, length in runs), default=0)
    say(f"{count(len(patterns), 'case')}; the longest run of one output is {longest:,}.", err=True)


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
        which = f": {listed(numbers)}" if numbers else ""
        say(f"Took out {count(len(numbers), 'case')} {why}{which}.", err=True)


@cases.command()
@file
@click.argument("test", required=False)
@goal
@several
@options.as_json
@options.reading
def stats(file: str, test: str | None, as_json: bool, format: "Format", **how: Any) -> None:
    """Show how often each output is active, training beside test."""
    training_set = _read(file, format)
    test_set = _read(test, format) if test else None
    found = tools.stats(training_set, test_set, **how)
    if as_json:
        terminal.emit_json(found)
        return
    titles = ["training", "test"] if test else ["cases"]
    for name, counts in found["outputs"].items():
        _show_histogram(name, counts, dict(zip(titles, found["cases"])))


def _show_histogram(output: str, counts: dict[str, list[int]], sizes: dict[str, int]) -> None:
    """`counts` has each value's cases in each set, and `sizes` each set's title and all its cases."""
    shares = {value: [n / max(size, 1) for n, size in zip(own, sizes.values())] for value, own in counts.items()}
    greatest = max(map(max, shares.values()), default=0) or 1
    header = [output]
    for title in sizes:
        header += [title, "", ""]
    rows = []
    for value in counts:
        row: list[object] = [value]
        for n, share in zip(counts[value], shares[value]):
            row += [n, f"{share:.1%}", "█" * round(share / greatest * BAR_COLUMNS)]
        rows.append(row)
    terminal.table(header, rows)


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
    unlabelled = table.columns[-1].cells().count(None)
    say(f"{unlabelled:,} of {count(len(table), 'record')} stay unlabelled: their windows are still open.", err=True)
