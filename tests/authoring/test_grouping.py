import numpy as np
import pandas as pd
import yaml

import expert


def test_proposed_groups_keep_like_inputs_together():
    random = np.random.default_rng(0)
    one, other = random.normal(size=(2, 100))
    frame = pd.DataFrame(
        {"a": one, "b": other, "c": one + 0.1 * other, "d": other * 2 + 0.1 * one, "goal": ["x", "y"] * 50}
    )
    networks = yaml.safe_load(expert.draft(frame, "goal", groups=2))["networks"]
    assert sorted(each["inputs"] for each in networks.values()) == [["a", "c"], ["b", "d"]]
