"""The files of profiles that a source names, as `:export` takes them along."""

from ...cases.table import Table
from ...language.source import Source


def with_profiles_beside(source: Source) -> tuple[Source, dict[str, Table]]:
    """The source with each such path changed to a CSV file beside it; and those files' tables, by name."""
    places = {network: source.spans[("networks", network, "profiles")] for network in source.tables}
    text, tables = source.text, {}
    in_order = sorted(places, key=places.__getitem__)
    for number, network in reversed(list(enumerate(in_order, 1))):  # from the end, so that the places still hold
        file = "profiles.csv" if number == 1 else f"profiles-{number}.csv"
        start, end = places[network]
        words = f"profiles {file}" if source.spelling == "kb" else file  # in the DSL, the place is the whole line
        text = text[:start] + words + text[end:]
        header, *rows = source.tables[network].rows
        tables[file] = Table.of_rows(header, rows)
    return Source(text, source.name, source.spelling, tables=source.tables), tables
