"""Weka's ARFF. liac-arff reads it, once each line is in the narrower form that it knows."""

import re
from collections.abc import Iterator

import arff

from ..files import Lines
from ..table import Table
from .job import Job

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s,}}'\"])%.*")
_WEIGHT = re.compile(r"(?<=[^\s,])[\s,]+\{\s*([\d.eE+-]+)\s*\}$")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+|,")
_KEYWORD = re.compile(r"^(@\w+)\s+")
_TYPE = re.compile(rf"(?i)^(@attribute (?:{_QUOTED}|\S+))\s+(date|integer)\b.*")
_READ_AS = {"date": "string", "integer": "numeric"}  # it reads no dates, and cuts a fraction off, which Weka does not


def _plain_lines(lines: Lines, job: Job) -> Iterator[str]:
    weighted = False
    for text in lines:
        line = _COMMENT.sub(r"\1", text).strip() if "%" in text else text.strip()
        if line.startswith("@"):
            yield _TYPE.sub(lambda found: f"{found[1]} {_READ_AS[found[2].lower()]}", _KEYWORD.sub(r"\1 ", line))
            continue
        if line.endswith("}") and (weight := _WEIGHT.search(line)):
            line, weighted = line[: weight.start()], weighted or float(weight[1]) != 1
        if not line.startswith("{") and "," not in (values := _VALUE.findall(line)):
            line = ",".join(values)  # Weka also parts values by tabs or spaces
        yield line
    if weighted:
        job.note("its cases have weights, which are not used: each counts once")


def tables(lines: Lines, job: Job) -> Iterator[Table]:
    with job.library_errors("ARFF"):
        found = arff.load(_plain_lines(lines, job))
    names = [name for name, _ in found["attributes"]]
    yield Table.of_rows(names, found["data"], origin=job.origin, format=job.format, guess=lines.guess)
