import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.preprocessing.encoding import MAX_INDICATORS, Encoding
from tests.support import get_note_columns, make_mixed_table

FRAME = make_mixed_table(300)


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_table_has_no_notes(seed):
    assert sizeup.read(make_mixed_table(200, seed), target="sold").notes == []


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        ("sold", FRAME["sold"].map({"often": "A", "seldom": "B"})),
        ("sold", (FRAME["sold"] == "often") * 10 + FRAME["weight"] / 10),
        ("sold", FRAME["price"].where(FRAME["sold"] == "often") * FRAME["weight"]),
        ("price", FRAME["price"] * 1.19),
        ("price", -np.log(FRAME["price"])),
    ],
)
def test_leaks_are_flagged_and_kept(target, leak):
    table = sizeup.read(FRAME.assign(extra=leak), target=target)
    assert (get_note_columns(table, "leak"), table.n_features) == (["extra"], 5)


def test_random_wide_table_has_no_leak_note():
    values = np.random.default_rng(0).normal(size=(12, 3000))
    assert get_note_columns(sizeup.read(values, np.arange(12) % 2), "leak") == []


def test_rescaled_and_relabelled_duplicate_columns_are_flagged():
    frame = FRAME.assign(pounds=FRAME["weight"] * 2.2 + 1, city=FRAME["town"].str[:2])
    assert get_note_columns(sizeup.read(frame, target="sold"), "copy") == ["pounds", "city"]


def test_infinity_becomes_missing_value_and_row_is_kept():
    table = sizeup.read(FRAME.assign(price=[np.inf, *FRAME["price"][1:]]), target="sold")
    assert (get_note_columns(table, "infinite"), table.n_rows) == (["price"], 300)


def test_duplicate_rows_do_not_lower_nearest_neighbour_error():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 4))).assign(y=rng.integers(2, size=150))
    profile = sizeup.profile(pd.concat([noise] * 3), target="y")
    assert get_note_columns(profile, "repeats") == [None]
    assert profile.values["landmarks.one_nn"] > 0.4  # About 0.02 if duplicates span folds.


def test_duplicates_expected_by_chance_are_not_grouped():
    values = np.random.default_rng(0).integers(4, size=(600, 4))
    assert sizeup.read(values, np.arange(600) % 2).groups is None


def test_indicator_count_is_limited_for_many_levels():
    table = sizeup.read(
        make_mixed_table(3000).assign(town=[f"t{n % 500}" for n in range(3000)]), target="sold"
    )
    encoded = Encoding.fit(table.values, table.schema.categorical).apply(table.values)
    assert (get_note_columns(table, "levels"), encoded.shape[1]) == (["town"], 3 + MAX_INDICATORS)
