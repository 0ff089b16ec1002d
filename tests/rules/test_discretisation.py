import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.rules import cascade, discretise
from tests.rules.tables import make_planted_table


def test_bins_have_equal_frequency_or_follow_cuts():
    x = np.random.default_rng(0).exponential(size=90)
    frame = pd.DataFrame({"x": x, "y": np.arange(90) % 5})
    texts = discretise(frame, target="y", cuts={"y": [0, 2.5]}).frame()
    assert texts["x"].value_counts().tolist() == [30, 30, 30]
    assert texts["y"].value_counts().to_dict() == {"y <= 0": 18, "0 < y <= 2.5": 36, "y > 2.5": 36}
    with pytest.raises(sizeup.InputError, match="must be one or more numbers"):
        discretise(frame, cuts={"x": ["a"]})


def test_heavily_tied_value_gets_its_own_bin():
    is_nonzero = np.arange(3000) % 5 > 1
    values = np.where(is_nonzero, np.random.default_rng(0).normal(size=3000), 0)
    bin_sizes = np.bincount(discretise(values).attributes[0].codes)
    assert bin_sizes == pytest.approx([900, 1200, 900], abs=60)


def test_max_columns_does_not_favour_many_levels():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1000)
    weak_predictor = np.where(rng.random(1000) < 0.6, y, 1 - y)
    frame = pd.DataFrame({"noise": rng.integers(100, size=1000), "weak": weak_predictor, "y": y})
    table = discretise(frame, target="y", types={"noise": "category"}, max_columns=1)
    assert [attribute.column.name for attribute in table.attributes] == ["weak"]


def test_new_target_for_a_discretised_table_raises():
    with pytest.raises(sizeup.InputError, match="already discretised"):
        cascade(discretise(make_planted_table(50, 2)), target="y")
