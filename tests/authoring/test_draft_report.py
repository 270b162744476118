import pandas as pd
import yaml

import expert


def test_a_draft_leaves_out_what_is_useless_and_reports_each_guess(caplog):
    size = range(30)
    frame = pd.DataFrame(
        {
            "id": size,
            "name": [f"person {n}" for n in size],
            "site": "x",
            "blank": None,
            "flag": [0, 1] * 15,
            "age": [*(str(20 + 2 * n) for n in range(29)), "old"],
            "sex": ["male", "Male", "female"] * 10,
            "stage": [1, 2, 3, 1, None] * 6,
        }
    )
    concepts = yaml.safe_load(expert.draft(frame, "stage"))["concepts"]
    assert concepts == {
        "flag": {"values": ["0", "1"]},
        "age": {"type": "number"},
        "sex": {"values": ["female", "male"]},
        "stage": {"values": ["1", "2", "3"]},
    }
    assert all(
        each in caplog.text
        for each in (
            "`id`",
            "`name`",
            "`site`",
            "`blank`",
            "stray text `old`",
            "`male` and `Male`",
            "6 cases with a blank",
        )
    )
