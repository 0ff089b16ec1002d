"""New rows are parsed as the training rows were, or raise an error that names the column."""

import numpy as np
import pandas as pd
import pytest

import sizeup

NAN = np.nan
DATES = pd.date_range("2020-01-05", periods=12, freq="11D")
DAYS = (DATES - pd.Timestamp("1970-01-01")).days.tolist()


def apply_schema(training_cells, new_cells, **options):
    training_column = pd.concat([pd.Series(training_cells)] * 6, ignore_index=True)
    table = sizeup.read(pd.DataFrame({"a": training_column}), **options)
    return table.schema.apply(pd.DataFrame({"a": new_cells}))[:, 0]


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "expected"),
    [
        ([True, False], [1, 0], [1, 0]),
        ([True, False], [1.0, NAN], [1, NAN]),
        ([True, False], ["yes", "FALSE"], [1, 0]),
        (["Y", "N"], [True, False], [0, 1]),
        ([0, 1], ["True", "false"], [1, 0]),
        (["01", "02", "11"], [2, 11, 1], [1, 2, 0]),
        (["01", "02", "11"], ["2", "01", "7"], [1, 0, 3]),
        (["01", "1", "2"], ["1", "01"], [1, 0]),
        (pd.Categorical([1, 2, 3]), [3.0, NAN, 1.0], [2, NAN, 0]),
        (pd.Categorical(["low", "LOW", "null"]), ["LOW", "null", "low"], [1, 2, 0]),
        (pd.Categorical(["2.1", "2.2"]), ["2.10", "2.1"], [2, 0]),
        (["Male", "female"], [" MALE", "Female", "?"], [0, 1, NAN]),
        (["$1,200.50", "$3.00"], ["$(63.12)", "7"], [-63.12, 7]),
        ([*map(str, range(0, 60, 3)), "<5"], ["<10"], [NAN]),
        (DATES.strftime("%Y-%m-%d"), DATES.strftime("%d/%m/%Y"), DAYS),
        (DATES.strftime("%d/%m/%Y"), ["05/01/2020"], DAYS[:1]),
        (DATES.strftime("%m/%d/%y"), DATES, DAYS),
        (["20/01/45", "20/01/60"], ["20/01/50"], [-7286]),
        (["1:00:00", "0:30:00"], pd.to_timedelta([90], unit="s"), [90]),
        (pd.to_timedelta([1, 5], unit="h"), ["0 days 00:01:30"], [90]),
        (["3 days", "5 days"], pd.to_timedelta([36], unit="h"), [1.5]),
    ],
)
def test_apply_maps_other_spellings_to_training_values(training_cells, new_cells, expected):
    np.testing.assert_array_equal(apply_schema(training_cells, new_cells), expected)


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "message"),
    [
        ([1.5, 2.5], ["low", "medium", "high"], "held numbers"),
        ([1.5, 2.5], ["low"], "held numbers"),
        ([1.5, 2.5], DATES, "now holds dates"),
        (["3 kg", "5 kg"], ["3 lb"], "held numbers"),
        (DATES, [43835], "now holds numbers"),
        (DATES, ["05/01/2020"], "the day or the month"),
        (DATES, ["01/05/2020"], "the day or the month"),
        (DATES.strftime("%d/%m/%Y"), DATES.strftime("%m/%d/%Y"), "day first"),
        (["urban", "rural"], [1], "no known level"),
        (["urban", "rural"], ["U", "R"] * 3, "no known level"),
        ([True, False], [1, 2], "true as 1"),
        (["01", "001", "2"], [1], "any of the levels"),
        (pd.Categorical(["2.1", "2.10"]), [2.1], "any of the levels"),
    ],
)
def test_apply_raises_if_column_no_longer_parses(training_cells, new_cells, message):
    with pytest.raises(sizeup.InputError, match=f"Column 'a' .*{message}"):
        apply_schema(training_cells, new_cells)


@pytest.mark.parametrize(
    ("training_cells", "new_cells", "expected"),
    [
        (["urban", "rural"], ["suburb"] * 20, [2] * 20),
        ([1.5, 2.5], ["1"] * 19 + ["oops"], [1] * 19 + [NAN]),
    ],
)
def test_apply_warns_of_one_new_level_or_rare_typo(training_cells, new_cells, expected):
    with pytest.warns(UserWarning, match="Column 'a'"):
        np.testing.assert_array_equal(apply_schema(training_cells, new_cells), expected)


def test_apply_accepts_frame_from_split():
    table = sizeup.read(pd.DataFrame({"day": DATES, "code": ["01", "02"] * 6, "x": [0.5, 2] * 6}))
    np.testing.assert_array_equal(table.schema.apply(table.split()[0][3:]), table.values[3:])
