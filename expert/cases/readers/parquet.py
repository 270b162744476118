"""Parquet, through Arrow or polars."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import IO, Any

from ...knowledge.errors import ExpertError
from ..table import Table
from .frames import of_frame
from .job import Job


def tables(stream: IO[bytes], job: Job) -> Iterator[Table]:
    with job.library_errors("Parquet"):
        table = of_frame(_frame(stream, job), origin=job.origin, format=job.format)
    yield table


def _frame(stream: IO[bytes], job: Job) -> Any:
    if find_spec("pyarrow"):
        import pyarrow.parquet

        return pyarrow.parquet.ParquetFile(stream).read()
    if find_spec("polars"):
        import polars

        return polars.read_parquet(stream.read())
    raise ExpertError(f"{job.origin} is Parquet, which needs Arrow or polars\n  help: pip install pyarrow")
