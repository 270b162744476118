"""A cell means the same however its table reaches the knowledge base."""

import datetime
import subprocess
import sys

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import expert
from expert.cases.dates import times


def echo(keys=""):
    """A knowledge base whose verdict is the number that it read."""
    return expert.loads(f"concepts:\n  x: {{type: number, {keys}}}\n  y: {{formula: x}}")


def readings(path):
    kb, rows = echo(), expert.read_table(path).to_dicts()
    yield lambda: [row["y"] for piece in expert.filled(kb, path) for row in piece.to_dicts()]
    for table in (path, rows, pd.DataFrame(rows), pl.DataFrame(rows)):
        yield lambda table=table: kb.decide_many(table)["y"].value.tolist()


@pytest.mark.parametrize(
    ("early", "late", "read"),
    [
        ("1.200", "80,5", [1200, 80.5]),
        ("1.200", "80.5", [1.2, 80.5]),
        ("1.200", "7", [1.2, 7]),
        ("1,200", "80.5", [1200, 80.5]),
        ("1,200", "0,125", [1.2, 0.125]),
        ("80,5", "1.200", [80.5, 1200]),
        ("1.200 €", "1.000.000 €", [1200, 1e6]),
    ],
)
def test_the_last_row_settles_the_first(tmp_path, early, late, read):
    (tmp_path / "t.csv").write_text("n;x\n" + f"a;{early}\n" * 2500 + f"a;{late}\n")
    for reading in readings(tmp_path / "t.csv"):
        assert reading() == [read[0]] * 2500 + [read[1]]


@pytest.mark.parametrize(
    ("early", "late", "said"),
    [("a;1.200\na;2.5", "a;80,5", "--decimal"), ("2,5;1.200", "2,5;7", "--decimal"), ("a;$5", "a;€5", "mixes")],
)
def test_an_ambiguous_file_is_refused_however_it_is_read(tmp_path, early, late, said):
    (tmp_path / "t.csv").write_text("n;x\n" + f"{early}\n" * 2500 + f"{late}\n")
    for reading in readings(tmp_path / "t.csv"):
        with pytest.raises(expert.ExpertError, match=said):
            reading()


@pytest.mark.parametrize(
    ("unit", "text", "number"),
    [
        ("years", "80 years", 80),
        ("years", "1 Year", 1),
        ("kg", "70,5kg", 70.5),
        ('"%"', "۷۵٪", 75),
        ("m²", "12 m2", 12),
        ("10^9/L", "5 10^9/L", 5),
        ("", "$7,109.00", 7109),
        ("", "-$7,109", -7109),
        ("$", "($5.00)", -5),
        ("EUR", "1.234,50 €", 1234.5),
        ("dollars a month", "$5", 5),
        ("", "₹1,00,000", 100_000),
        ("kg", "154 lb", None),
        ("m", "5 ms", None),
        ("EUR", "$5", None),
        ("k$", "$5", None),
        ("", "$5k", None),
        ("", "75%", None),
        ("", "120/80", None),
        ("", "1,234", None),
    ],
)
def test_a_number_may_carry_its_own_unit_and_no_other(cli, tmp_path, unit, text, number):
    (tmp_path / "kb.kbz").write_bytes((kb := echo(f"unit: {unit}")).to_bytes())
    if number is None:
        for reading in (lambda: kb.decide({"x": text}), lambda: kb.decide_many([{"x": text}])):
            with pytest.raises(expert.ExpertError):
                reading()
    else:
        assert kb.decide({"x": text})["y"].value == kb.decide_many([{"x": text}])["y"].value[0] == number
        assert f"y: {number}" in cli("consult", "kb.kbz", input=text).stdout


@pytest.mark.parametrize(
    ("text", "format", "moment"),
    [
        ("Thu 12/03/2020", {"dates": "dmy"}, "2020-03-12"),
        ("10:30 12.03.2020", {"dates": "dmy"}, "2020-03-12T10:30"),
        ("Mar 04 2020 10:00 GMT+0300", {}, "2020-03-04T07:00"),
        ("Wed Mar 04 2020 10:00:00 UTC-5 (Eastern Time)", {}, "2020-03-04T15:00"),
        ("4 Mar 2020 10:00 PST", {}, "2020-03-04T18:00"),
    ],
)
def test_a_date_is_read_as_its_writer_meant_it(text, format, moment):
    expected = times(expert.read_table([{"t": moment}]), "t")
    assert times(expert.read_table([{"t": text}], **format), "t") == expected


def test_a_guessed_encoding_is_named_and_bad_cells_mention_the_option(tmp_path, caplog):
    kb = expert.loads("concepts: {s: {values: [é, b]}, g: {values: [u]}}\nrules: {r: if s is b then g is u}")
    (tmp_path / "t.csv").write_bytes("s,n\n男,1\n女,2\n".encode("gbk"))
    with pytest.raises(expert.ExpertError, match="give --encoding"):
        kb.decide_many(tmp_path / "t.csv")
    assert "guessed that its encoding is" in caplog.text


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_polars_datetimes_in_any_unit(unit):
    days = pl.Series([datetime.datetime(2020, 1, 1 + n % 9) for n in range(12)]).cast(pl.Datetime(unit))
    frame = pl.DataFrame({"when": days, "x": np.arange(12) % 5 / 2, "g": ["a", "b"] * 6})
    assert "left out `when`: it holds dates" in expert.draft(frame, "g")
    assert next(expert.filled(echo(), frame)).to_dicts()[1]["when"] == datetime.datetime(2020, 1, 2)


def test_arrows_string_view():
    words = pa.array(["0", "1", None], pa.string_view())
    table = pa.table({"x1": words, "x2": pa.array(["1"] * 3, pa.string_view())})
    assert expert.load("xor").decide_many(table)["z"].value[:2].round().tolist() == [1, 0]


def test_a_32_bit_float_is_the_number_that_it_shows():
    assert echo().decide_many([{"x": np.float32(0.7)}])["y"].value.tolist() == [0.7]


def test_parquet_on_standard_input():
    command = [sys.executable, "-m", "expert", "decide", "xor", "--cases", "-"]
    done = subprocess.run(command, input=pd.DataFrame({"x1": [0], "x2": [1]}).to_parquet(), capture_output=True)
    assert done.stdout.splitlines()[1].startswith(b"0,1,0.98")


def test_partitions_can_be_saved_and_a_bad_row_is_counted_through_the_whole_frame(tmp_path):
    frame, kb = pd.DataFrame({"x1": [0, 1] * 50, "x2": 1}), expert.load("xor")
    expert.decide_partitions(kb, dask.dataframe.from_pandas(frame, 4)).to_parquet(tmp_path / "out")
    assert pd.read_parquet(tmp_path / "out").z.round().tolist() == [1, 0] * 50
    words = dask.dataframe.from_pandas(pd.DataFrame({"smoker": ["yes", None], "n": 1}), 2)
    expert.decide_partitions(expert.loads(TICKS), words).to_parquet(tmp_path / "words")
    assert pd.read_parquet(tmp_path / "words").risk.tolist() == ["high", "low"]
    frame.loc[89, "x1"] = 7
    with pytest.raises(expert.ExpertError, match="row 90,"):
        expert.decide_partitions(kb, dask.dataframe.from_pandas(frame, 4)).compute(scheduler="sync")
    with pytest.raises(expert.ExpertError, match=r"(?s)partition 3 .*row 15,"):
        expert.decide_partitions(kb, dask.dataframe.from_pandas(frame, 4).reset_index()).compute(scheduler="sync")


TICKS = """
concepts:
  smoker: {values: ["no", "yes"], blank: "no"}
  n: {type: number}
  risk: {values: [low, high], otherwise: low}
rules: {r: if smoker is yes then risk is high}
"""


def test_blank_reads_only_the_empty_cells_of_a_column_that_is_there(tmp_path):
    kb = expert.loads(expert.convert(expert.loads(TICKS), "kb"))
    (tmp_path / "a.csv").write_text("Smoker,n\nyes,1\n,2\n?,3\n")
    (tmp_path / "b.csv").write_text("n\n4\n")
    assert kb.decide_many([tmp_path / "a.csv", tmp_path / "b.csv"])["risk"].value.tolist() == [
        "high",
        "low",
        None,
        None,
    ]
    assert kb.decide({"smoker": None})["risk"].value is None


def test_each_of_several_files_keeps_its_own_decimal_mark(tmp_path):
    (tmp_path / "a.csv").write_text("n;x\na;1.200\nb;2,5\n")
    (tmp_path / "b.csv").write_text("X,n\n1.200,a\n2.5,b\n")
    assert echo().decide_many([tmp_path / "a.csv", tmp_path / "b.csv"])["y"].value.tolist() == [1200, 2.5, 1.2, 2.5]


def test_a_filled_table_is_decided_afresh_but_for_a_persons_labels(caplog):
    kb = expert.loads(TICKS)
    (first,) = expert.filled(kb, [{"smoker": "no", "n": n, "risk": "high" if n == 1 else None} for n in range(4)])
    rows = [row | {"smoker": "yes"} for row in first.to_dicts()]
    rows[2] |= {"risk": "low", "risk_source": ""}
    rows[3] |= {"risk": "low", "risk_source": "Given"}
    (second,) = expert.filled(kb, rows)
    assert [(row["risk"], row["risk_source"], row["risk_confidence"]) for row in second.to_dicts()] == [
        ("high", "r", 1),
        ("high", "given", None),
        ("low", "given", None),
        ("low", "given", None),
    ]
    assert "1 verdict of an earlier run changed" in caplog.text


def test_a_users_own_source_column_does_not_unmake_a_label():
    (table,) = expert.filled(expert.loads(TICKS), [{"smoker": "no", "n": 1, "risk": "high", "risk_source": "biopsy"}])
    assert (table.to_dicts()[0]["risk"], table.to_dicts()[0]["risk_source"]) == ("high", "biopsy")
