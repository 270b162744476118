import expert


def test_diff_lists_the_verdicts_that_an_edit_moves():
    old, new = (
        expert.loads(
            "concept age is a number\nconcept adult is one of yes, no\n otherwise no\n"
            f"rule r: if age >= {limit} then adult is yes"
        )
        for limit in (18, 21)
    )
    found = expert.diff(old, new, [{"age": age, "adult": "yes"} for age in (10, 19, 30)]).to_dict()
    assert (found["changed"], found["now_wrong"]) == (1, 1) and found["changes"][0].items() >= {
        "row": 2,
        "old": "yes",
        "new": "no",
    }.items()
