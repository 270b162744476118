import csv
import io
import json

import openpyxl
import pandas as pd
import pytest

import expert
from expert.cases.dates import times
from expert.cases.readers import grid

KB = """
concepts:
  code: {values: ["007", "None", "no", "NA", "café crème"]}
  weight: {type: number}
  size: {values: [big, small], otherwise: small}
rules:
  heavy: if weight > 2.25 and code is not NA then size is big
"""
CLEAN = "code,weight\n007,2.5\nNone,1.5\nno,1200\nNA,9\ncafé crème,\n"
VERDICTS = ["big", "small", "big", "small", None]


@pytest.fixture
def verdicts(tmp_path):
    def read(content, name="cases.csv", **how):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return expert.loads(KB).decide_many(tmp_path / name, **how)["size"].value.tolist()

    return read


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


UNTIDY = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "a title": "Parcels, second quarter\n\n" + CLEAN,
    "notes below": CLEAN + "\nSource: the post room\nchecked\n",
    "empty rows": "\n" + CLEAN.replace("\nno", "\n,\n\nno") + ",\n",
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "padding around quotes": CLEAN.replace("007,", ' "007" ,'),
    "letter case": CLEAN.replace("code,weight", "CODE,Weight").replace("None", "NONE"),
    "column order": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "Persian digits": CLEAN.replace("2.5", "۲٫۵").replace("1200", "۱۲۰۰"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "a workbook": workbook(
        [
            ["Parcels"],
            [],
            ["code", "weight"],
            ["007", 2.5],
            ["None", 1.5],
            ["no", 1200],
            ["NA", "9"],
            ["café crème"],
            [],
            ["A note here"],
        ]
    ),
    "JSON lines": "".join(json.dumps(row) + "\n" for row in csv.DictReader(io.StringIO(CLEAN))),
}


@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_gives_the_verdicts_of_the_clean_one(verdicts, form):
    assert verdicts(UNTIDY[form]) == VERDICTS


def test_a_legacy_encoding_is_read(tmp_path):
    (tmp_path / "t.csv").write_bytes("城市,病床数\n北京,很好\n上海,一般\n广州,很好\n".encode("gbk"))
    assert expert.read_table(tmp_path / "t.csv").to_dicts()[1] == {"城市": "上海", "病床数": "一般"}


def test_the_sheet_that_holds_the_concepts_is_read(verdicts):
    book = openpyxl.load_workbook(io.BytesIO(UNTIDY["a workbook"]))
    book.create_sheet("cover", 0).append(["About", "these parcels"])
    book.save(out := io.BytesIO())
    assert verdicts(out.getvalue()) == VERDICTS


def test_parquet(verdicts):
    assert (
        verdicts(
            pd.read_csv(io.StringIO(CLEAN), dtype={"code": str}, keep_default_na=False, na_values=[""]).to_parquet(),
            "t.parquet",
        )
        == VERDICTS
    )


def test_bad_cells_are_reported_together_or_counted(verdicts, caplog):
    bad = CLEAN.replace("None", "Nome").replace(",9", ",nine")
    with pytest.raises(
        expert.ExpertError,
        match=(
            r"(?s)2 bad cells.*row 3, column `code`: `Nome`.*did you mean `None`.*row 5, column `weight`: `nine`; "
            r"it is a number"
        ),
    ):
        verdicts(bad)
    assert verdicts(bad, bad_cells="unknown") == VERDICTS and "took 2 bad cells as unknown" in caplog.text


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('code,weight\nno,"1,234"\n', "--decimal"),
        (CLEAN + "no,1,2\nno,3\n", "row 7 has 3 cells"),
        (CLEAN + "no\n", "row 7 has 1 cell"),
        (CLEAN.replace("1200", "#DIV/0!"), "#DIV/0!"),
        (workbook([["code", "weight"], ["no", "#DIV/0!"]]), "#DIV/0!"),
        ("code,weight,Weight\nno,1,2\n", "stands twice"),
        (CLEAN.replace("no,", '"no,'), "not valid CSV"),
        ("", "is empty"),
        (b"PK\3\4 broken", "cannot be read"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_a_fault_is_never_an_unknown(verdicts, content, said):
    with pytest.raises(expert.ExpertError, match=said):
        verdicts(content, bad_cells="unknown")


def test_an_option_settles_an_ambiguous_number(tmp_path):
    (tmp_path / "t.csv").write_text('code,weight\nno,"1,234"\n')
    sizes = [
        expert.loads(KB).decide_many(expert.read_table(tmp_path / "t.csv", decimal=mark))["size"].value[0]
        for mark in ("point", "comma")
    ]
    assert sizes == ["big", "small"]


@pytest.mark.parametrize(
    "spelling",
    [
        "2020-04-13",
        "13/04/2020",
        "4/13/2020",
        "13.4.2020",
        "13 Apr 2020",
        "April 13, 2020",
        "2020/4/13",
        "20200413",
        "2020年4月13日",
        "۲۰۲۰-۰۴-۱۳",
    ],
)
def test_the_usual_spellings_of_a_date(spelling):
    assert times(expert.read_table([{"day": spelling}]), "day").tolist() == [18365]


def test_an_ambiguous_date_names_the_option_that_settles_it():
    with pytest.raises(expert.ExpertError, match="--dates"):
        times(expert.read_table([{"day": "03/04/2020"}]), "day")
    assert times(expert.read_table([{"day": "03/04/2020"}], dates="dmy"), "day").tolist() == [18355]
    assert times(expert.read_table([{"day": "03/04/2020"}, {"day": "13/04/2020"}]), "day").tolist() == [18355, 18365]


def test_every_sample_file_has_the_shape_that_its_source_gives(shared):
    lines = [
        line.split(" | ")
        for line in (shared / "formats" / "SOURCES.md").read_text().splitlines()
        if line.startswith("| ") and "." in line[:30]
    ]
    assert len(lines) == 13
    for name, rows, columns, *_ in lines:
        shapes = zip(rows.replace("10 a sheet", "10, 10").split(", "), columns.split(", ") * 2)
        for sheet, shape in enumerate(shapes, 1):
            table = expert.read_table(shared / "formats" / name[2:], sheet=sheet if ".xls" in name else None)
            assert (len(table), len(table.names)) == tuple(map(int, shape)), name


def test_filling_a_table_keeps_its_columns_its_order_and_its_labels(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "CHUNK", 240)
    (tmp_path / "kb.yaml").write_text(KB)
    rows = [
        [str(number), "no", "5" if number % 2 else "", "small" if number == 501 else "", 'a, "b"\nc']
        for number in range(1000)
    ]
    with open("in.csv", "w", newline="") as stream:
        csv.writer(stream).writerows([["id", "code", "weight", "Size", "note"], *rows])
    cli("decide", "kb.yaml", "--cases", "in.csv", "-o", "out.csv")
    out = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert out.drop(columns="Size").iloc[:, :4].values.tolist() == [[*row[:3], row[4]] for row in rows]
    assert out.loc[499:501, ["Size", "Size_confidence", "Size_source", "Size_pending"]].values.tolist() == [
        ["big", "1", "heavy", ""],
        ["", "", "", "heavy"],
        ["small", "", "given", ""],
    ]


def test_a_failed_run_leaves_the_old_output_whole(cli, tmp_path):
    (tmp_path / "kb.yaml").write_text(KB)
    (tmp_path / "out.csv").write_text("old")
    (tmp_path / "in.csv").write_text(CLEAN + "oops,1\n")
    assert "row 7" in cli("decide", "kb.yaml", "--cases", "in.csv", "-o", "out.csv", code=1).stderr
    assert (tmp_path / "out.csv").read_text() == "old" and len(list(tmp_path.iterdir())) == 3


def test_text_that_looks_like_a_formula_stays_text(tmp_path):
    table = expert.read_table([{"=head": cell} for cell in ("=1+1", "@SUM(A1)", "-2+3", "-5", "-")])
    for name in ("t.csv", "t.xlsx", "t.jsonl"):
        expert.write_table(table, tmp_path / name)
    assert (tmp_path / "t.csv").read_text().split() == ["'=head", "'=1+1", "'@SUM(A1)", "'-2+3", "-5", "-"]
    assert [(cell.value, cell.data_type) for (cell,) in openpyxl.load_workbook(tmp_path / "t.xlsx").active][:2] == [
        ("=head", "s"),
        ("=1+1", "s"),
    ]
    assert expert.read_table(tmp_path / "t.jsonl").to_dicts() == table.to_dicts()
