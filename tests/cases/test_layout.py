"""Finding the cases in a file: its header, its totals, and the other formats' odd corners."""

import struct

import pytest

import expert

SHOPS = ["a,2,10.5,up", "b,4,20,down", "c,3,7,up", "d,9,11,up", "e,1,30,down", "f,5,12,down"]
HEADER = "shop,staff,sales,trend"
CLEAN = [dict(zip(HEADER.split(","), line.split(","))) for line in SHOPS]


@pytest.fixture
def read(tmp_path):
    def table(*lines, name="t.csv", **format):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return expert.read_table(tmp_path / name, **format)

    return table


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ([HEADER, *SHOPS, "Total,24,90.5,"], "totals, in row 8"),
        ([HEADER, *SHOPS, "", "GRAND TOTAL:,,95,", "Source: the tills"], "totals, in row 9"),
        ([HEADER, *SHOPS, "合计,24,90.5,"], "totals, in row 8"),
        ([HEADER, *SHOPS, ",24,90.5,"], "totals, in row 8"),
        ([HEADER, *SHOPS, "Yhteensä,24,90.5,"], "totals, in row 8"),
        ([HEADER, *SHOPS, "Total,24,90.5,", "Average,4,15.1,"], "totals, in rows 8 and 9"),
        ([HEADER, *SHOPS[:2], "East total,6,30.5,", *SHOPS[2:], "West total,18,60,"], "totals, in rows 4 and 9"),
        ([HEADER, *SHOPS[:3], HEADER, *SHOPS[3:]], "repeated header, in row 5"),
        ([HEADER, *SHOPS[:3], "\ufeff" + HEADER.upper(), *SHOPS[3:]], "repeated header, in row 5"),
        (["Sales by shop", HEADER, *SHOPS[:3], "Sales by shop", HEADER, *SHOPS[3:]], "in rows 6 and 7"),
        (["shop,Size,,trend", ",staff,sales,", *SHOPS], "header is rows 1 and 2"),
        ([HEADER, ",people,k€,", *SHOPS], "header is rows 1 and 2"),
        (["Where,Size,,How", HEADER, *SHOPS], "header is row"),
    ],
)
def test_what_is_no_case_is_left_out_and_reported(read, caplog, lines, said):
    assert read(*lines).to_dicts() == CLEAN and said in caplog.text


@pytest.mark.parametrize(
    "lines",
    [
        ["brand,pumps,sales", "Shell,4,20", "Esso,6,31", "Total,5,25"],
        ["kind,days", "partial,1", "partial,2", "total,3", "total,9", "partial,4", "total,2"],
        ["x1,x2", "0,0", "0,1", "1,0", "1,1"],
        ["grade,n", "good,1", "average,2", "bad,3", "average,2"],
        ["fever,cough", "fever,", "fever,cough", ",cough", "fever,cough"],
        ["name,age", "Ann,old", "Bob,30", "Cy,41", "Di,52", "Ed,28", "Flo,33"],
        ["city,2019,2020", "Rome,2018,2021", "Oslo,1990,2050"],
        ["0,1,2", "1,0,1", "0,2,2"],
        [",a,b", "r1,x,y", "r2,z,w"],
    ],
)
def test_a_case_that_only_looks_odd_is_kept(read, lines):
    assert [list(row.values()) for row in read(*lines).to_dicts()] == [line.split(",") for line in lines[1:]]


def test_an_unlabelled_total_is_found_below_many_chunks(read):
    assert len(read("a,b", *["1,2"] * 2500, "2500,5000")) == 2500
    assert len(read("a,b", *["1,2"] * 2500, "2400,5000")) == 2501


@pytest.mark.parametrize("lines", [SHOPS, ["My shops", *SHOPS], ["red,big", "blue,big", "red,small", "blue,small"] * 2])
def test_a_file_with_no_header_is_refused_unless_one_is_named(read, lines):
    with pytest.raises(expert.ExpertError, match=r"(?s)no header.*--header"):
        read(*lines)
    assert len(read(*lines[-4:], header=1)) == 3


def test_a_header_that_comes_again_in_another_order_is_refused(read):
    with pytest.raises(expert.ExpertError, match="row 4, repeats the header"):
        read("a,b", "1,2", "3,4", "b,a", "5,6")


def test_one_column_of_decimal_commas_keeps_its_header(read):
    assert read("x", "1,5", "2", "-2,25").to_dicts() == [{"x": "1,5"}, {"x": "2"}, {"x": "-2,25"}]


def test_a_faulty_row_is_named_by_the_line_where_it_begins(read):
    with pytest.raises(expert.ExpertError, match="line 3, has a cell of more than 131,072"):
        read("a,b", "1,2", "3," + "x" * 140_000)
    with pytest.raises(expert.ExpertError, match="line 2, is not valid CSV"):
        read("a,b", '1,"2', "3,4", "5,6")


def test_columns_with_no_name_are_left_out_if_empty_and_else_kept(read, tmp_path):
    read("x1,x2,,,", *["0,1,,,"] * 1500, "1,1,,late,")
    expert.write_table(expert.filled(expert.load("xor"), tmp_path / "t.csv"), tmp_path / "o.jsonl")
    last = expert.read_table(tmp_path / "o.jsonl").to_dicts()[-1]
    assert list(last.items())[:3] == [("x1", "1"), ("x2", "1"), ("column 3", "late")] and list(last)[3] == "z"


def test_arff_as_weka_allows_it(read, caplog):
    head = ["@relation r", "@attribute a numeric % years", "@attribute\tb\t{'5% up',x}", "@data"]
    table = read(*head, "1\tx", "2,'5% up' % a note", "3,x,{2}", "{0 4, 1 x}, {0.5}", name="t.arff")
    assert [tuple(row.values()) for row in table.to_dicts()] == [(1, "x"), (2, "5% up"), (3, "x"), (4, "x")]
    assert "weights" in caplog.text


def dbf(fields, records, driver=0):
    sizes = 33 + 32 * len(fields), 1 + sum(size for _, _, size in fields)
    head = struct.pack("<4BIHH17xB2x", 0x83, 124, 1, 1, len(records), *sizes, driver)
    head += b"".join(struct.pack("<11sc4xB15x", name, kind, size) for name, kind, size in fields) + b"\r"
    rows = (b" " + b"".join(cell.ljust(size) for cell, (_, _, size) in zip(row, fields)) for row in records)
    return head + b"".join(rows) + b"\x1a"


def test_a_dbf_file_follows_its_code_page_file_whatever_its_name(tmp_path):
    (tmp_path / "a[1].dbf").write_bytes(dbf([(b"N", b"C", 12)], [["Łódź".encode("cp1250")]], driver=0x57))
    (tmp_path / "a[1].CPG").write_text("1250\n")
    assert expert.read_table(tmp_path / "a[1].dbf").to_dicts() == [{"N": "Łódź"}]


def test_a_dbf_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "t.dbf").write_bytes(dbf([(b"X", b"N", 3)], [[b"120"]] * 3)[:-2])
    with pytest.raises(expert.ExpertError, match="should hold 3 records, and holds 2"):
        expert.read_table(tmp_path / "t.dbf")


def test_a_missing_memo_file_matters_only_where_its_text_is_needed(tmp_path):
    for memo in (b"NOTE", b"X2"):
        fields = [(b"X1", b"N", 1), (memo, b"M", 10)]
        (tmp_path / f"{memo.decode()}.dbf").write_bytes(dbf(fields, [[b"1", b"7"]]))
    assert len(expert.load("xor").decide_many(tmp_path / "NOTE.dbf", partial=True)["z"].value) == 1
    with pytest.raises(expert.ExpertError, match="memo file"):
        expert.load("xor").decide_many(tmp_path / "X2.dbf", bad_cells="unknown")
