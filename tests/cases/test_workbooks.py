import datetime
import io
import warnings

import openpyxl
import pandas as pd
import pytest
import xlwt

import expert
from tests.cases import workbooks
from tests.cases.workbooks import Formula, Percent, Sheet


@pytest.fixture(params=["xlsx", "xls", "ods"])
def book(request, tmp_path):
    def write(*sheets):
        (path := tmp_path / f"book.{request.param}").write_bytes(getattr(workbooks, request.param)(*sheets))
        return path

    return write


def echo(keys="", rules=""):
    """A knowledge base whose verdict is the number that it read."""
    return expert.loads(f"goals: y\nconcepts:\n  x: {{type: number, {keys}}}\n  y: {{formula: x}}\n{rules}")


@pytest.mark.parametrize(
    ("keys", "read"),
    [('unit: "%"', 7.5), ("unit: percent", 7.5), ("range: [0, 100]", 7.5), ("range: [0, 1]", 0.075), ("", 0.075)],
)
def test_a_percentage_is_read_on_the_concepts_scale(book, keys, read):
    assert echo(keys).decide_many(book(Sheet([["x"], [Percent(0.075)]])))["y"].value.tolist() == [read]


def test_a_percentage_keeps_its_meaning_through_dicts_frames_and_files(book, tmp_path):
    table, kb = expert.read_table(book(Sheet([["x"], [Percent(0.98)], [5]]))), echo('unit: "%"')
    for name in ("t.csv", "t.xlsx", "t.jsonl"):
        expert.write_table(table, tmp_path / name)
    for form in (table.to_dicts(), pd.DataFrame(table.to_dicts()), *tmp_path.glob("t.*")):
        assert kb.decide_many(form)["y"].value.tolist() == [98, 5]


def test_a_percentage_is_no_fraction_where_a_rule_compares_it_with_90(book):
    kb = echo(rules="  low: {values: [yes]}\nrules: {r: if x < 90 then low is yes}")
    with pytest.raises(expert.ExpertError, match='needs `unit: "%"`'):
        kb.decide_many(book(Sheet([["x"], [Percent(0.98)]])))


def test_merged_cells_share_their_value_and_a_merged_title_is_a_title(book):
    rows = [["Ward round"], ["ward", "am", "pm"], ["icu", 1, 2], [None, 3, None], ["day", None, 4]]
    table = expert.read_table(book(Sheet(rows, [(0, 0, 0, 2), (2, 0, 3, 0), (3, 1, 3, 2)])))
    assert [list(row.values()) for row in table.to_dicts()] == [["icu", 1, 2], ["icu", 3, 3], ["day", None, 4]]


def test_cells_that_are_merged_only_for_room_make_one_column(book):
    sheet = Sheet([["name", None, "age"], ["Ann", None, 3]], [(0, 0, 0, 1), (1, 0, 1, 1)])
    assert expert.read_table(book(sheet)).to_dicts() == [{"name": "Ann", "age": 3}]


def test_a_merged_header_of_two_rows(book):
    rows = [["age", "left", None, "right", None], [None, "sys", "dia", "sys", "dia"], [50, 120, 80, 125, 85]]
    table = expert.read_table(book(Sheet(rows, [(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 0, 4)])))
    assert table.to_dicts() == [{"age": 50, "left sys": 120, "left dia": 80, "right sys": 125, "right dia": 85}]


def test_a_formula_with_no_result_is_a_fault_only_where_it_is_needed(book):
    path = book(Sheet([["x", "g"], [1, "a"], [Formula("A2*2"), "b"]]))
    for work in (lambda: echo().decide_many(path, bad_cells="unknown"), lambda: expert.draft(path, "g")):
        with pytest.raises(expert.ExpertError, match="recalculate"):
            work()
    assert echo().decide_many(book(Sheet([["x", "z"], [1, Formula("A2*2")]])))["y"].value.tolist() == [1]


def test_a_hidden_sheet_is_read_only_when_it_is_named(book):
    path = book(Sheet([["x", "y"], [1, 1]], hidden=True), Sheet([["x"], [2]]))
    assert echo().decide_many(path)["y"].value.tolist() == [2]
    assert echo().decide_many(expert.read_table(path, sheet="Sheet1"))["y"].value.tolist() == [1]


def test_long_codes_stay_apart(book):
    path = book(Sheet([["code", "g"], [9780140449136, "a"], [9780140449137, "b"]]))
    assert expert.loads(expert.draft(path, "g"), path).concepts["code"].names == ("9780140449136", "9780140449137")


def test_a_time_of_day_has_no_date(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("times")
    for place, (name, serial, form) in enumerate([("at", 0.25, "h:mm"), ("took", 1.5, "[h]:mm")]):
        sheet.write(0, place, name)
        sheet.write(1, place, serial, xlwt.easyxf(num_format_str=form))
    book.save(tmp_path / "t.xls")
    expert.write_table(expert.read_table(tmp_path / "t.xls"), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "at,took\n06:00:00,36:00:00\n"


@pytest.mark.parametrize("suffix", ["xlsx", "csv", "jsonl"])
def test_text_comes_back_as_it_was_written(tmp_path, suffix):
    rows = [{"n": "1", "text": text} for text in ("one\r\ntwo", "a\rb", "lot_x0041_b", "_x000D_", "a\uffffb", "\x07")]
    expert.write_table(expert.read_table(rows), path := tmp_path / f"t.{suffix}")
    assert expert.read_table(path, encoding="utf-8", header=1).to_dicts() == rows


def test_excels_own_escapes_are_read(tmp_path):
    (tmp_path / "t.xlsx").write_bytes(workbooks.xlsx(Sheet([["n", "text"], [1, "one\r\ntwo"], [2, "a_x0041_b"]])))
    assert [row["text"] for row in expert.read_table(tmp_path / "t.xlsx").to_dicts()] == ["one\r\ntwo", "a_x0041_b"]


def test_what_a_sheet_cannot_hold_is_written_as_text(tmp_path):
    expert.write_table(expert.read_table([{"id": 2**62 + 1, "born": datetime.date(1850, 1, 2)}]), tmp_path / "t.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)[1] == (str(2**62 + 1), "1850-01-02")


def test_filling_a_workbook_leaves_the_hosts_warnings_alone(book):
    before = list(warnings.filters)
    pieces = expert.filled(echo(), book(Sheet([["x"], [1]])))
    assert len(next(pieces)) == 1 and warnings.filters == before


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("<a>" * 60 + "</a>" * 60, "nested more than 50"),
        (
            '<table:table><table:table-row table:number-rows-repeated="99999999"><table:table-cell><text:p>x</text:p>'
            "</table:table-cell></table:table-row></table:table>",
            "more than 50,000,000 cells",
        ),
        ("<unclosed>", "cannot be read as ODS"),
    ],
)
def test_an_ods_file_has_limits(tmp_path, body, said):
    (tmp_path / "t.ods").write_bytes(workbooks.ods_of(body))
    with pytest.raises(expert.ExpertError, match=said):
        expert.read_table(tmp_path / "t.ods")


def test_a_workbook_is_not_taken_for_a_knowledge_base(cli, tmp_path):
    openpyxl.Workbook().save(out := io.BytesIO())
    (tmp_path / "x.xlsx").write_bytes(out.getvalue())
    assert "is a table of cases" in cli("check", "x.xlsx", code=1).stderr
