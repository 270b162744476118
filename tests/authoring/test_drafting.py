import pytest
import yaml

import expert


def drafted(name, cells):
    rows = [{name: cell, "other": "pq"[at % 2], "goal": "abc"[at % 3]} for at, cell in enumerate(cells)]
    return yaml.safe_load(expert.draft(rows, "goal"))["concepts"].get(name)


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["13%", "9%", "2.5%"], {"type": "number", "unit": "%"}),
        (["$7,109.00", "$12.50", "$3"], {"type": "number", "unit": "$"}),
        (["80 years", "1 year", "33 years"], {"type": "number", "unit": "years"}),
        (["1st", "2nd", "3rd"], {"values": ["1st", "2nd", "3rd"]}),
        (["3 kg", "3 lb", "4 kg"], {"values": ["3 kg", "3 lb", "4 kg"]}),
        (["2 Jan 2024", "13 Feb 2024", "March 3, 2024"], None),
        (["Bb", "BB", "bb"], {"values": ["BB", "Bb", "bb"]}),
        (["AaBb", "AABb", "aabb"], {"values": ["AABb", "AaBb", "aabb"]}),
        (["Yes", "Yes", "yes", "YES", "No", "No", "NO"], {"values": ["No", "Yes"]}),
        (["M", "M", "m", "F", "F", "f"], {"values": ["F", "M"]}),
        (["2.1", "2.10", "2.2"], {"values": ["2.1", "2.10", "2.2"]}),
        (["2.5", "2.50", "beta"], {"values": ["2.5", "2.50", "beta"]}),
        (["2.5", "2.50", "3.1", "4"], {"type": "number"}),
        (["12345678901234567", "12345678901234568"], {"values": ["12345678901234567", "12345678901234568"]}),
        (["yes", "", "Yes", "yes"], {"values": ["no", "yes"], "blank": "no"}),
        (["x", None, None], {"values": ["no", "x"], "blank": "no"}),
    ],
)
def test_a_column_is_drafted_as_what_it_holds(cells, keys):
    assert drafted("column", cells * 3) == keys


def test_a_name_alone_makes_no_identifier():
    assert drafted("centroid_row", [n * 7 % 60 for n in range(200)]) == {"type": "number"}
    assert drafted("patient_id", [n * 7 for n in range(200)]) is None
    assert drafted("income", [n * 7 for n in range(200)]) == {"type": "number"}


def test_few_measurements_are_kept_though_nearly_all_differ():
    unordered = [n * 97 % 251 for n in range(30)]
    assert drafted("centroid_row", [*unordered, unordered[3]]) == {"type": "number"}
    assert drafted("mass index", unordered[:12]) == {"type": "number"}
    assert drafted("sheet_row", unordered) is None
    assert drafted("sheet_row", sorted([*unordered, unordered[3]])) is None
    assert drafted("patient_id", [*unordered, unordered[3]]) is None


def test_no_can_be_answered_where_the_cases_left_it_blank():
    rows = [{"rash": "yes" if n % 2 else None, "ill": "yes" if n % 2 else "no"} for n in range(60)]
    kb = expert.loads(expert.draft(rows, "ill"), rows)
    assert [kb.decide({"rash": answer})["ill"].value for answer in ("no", "yes")] == ["no", "yes"]


def test_a_doubtful_encoding_is_refused_and_a_sure_one_is_written_down(tmp_path):
    (tmp_path / "few.csv").write_bytes(("°C,g\n" + "20.5,a\n21.5,b\n" * 40).encode("cp1252"))
    with pytest.raises(expert.ExpertError, match="--encoding"):
        expert.draft(tmp_path / "few.csv", "g")
    (tmp_path / "many.csv").write_bytes(("城市,评价\n" + "北京,很好\n上海,一般\n" * 20).encode("gbk"))
    source = yaml.safe_load(expert.draft(tmp_path / "many.csv", "评价"))
    assert "上海".encode("gbk").decode(source["reading"]["encoding"]) in source["concepts"]["城市"]["values"]
