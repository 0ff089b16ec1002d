"""Reading files, and `recommend` as a function and as a command."""

import numpy as np
import pandas as pd
import pytest
from pyarrow import Table, csv

import sizeup
from benches.support import make_normal, make_two_classes, run_code, run_command


@pytest.fixture(scope="module", params=["numbers", "mixed"])
def large_csv_path(request, tmp_path_factory):
    frame = pd.DataFrame(make_normal(1_000_000, 50).round(5)).add_prefix("x")
    if request.param == "mixed":
        levels = np.array(["north", "south", "east", "west", "centre"])
        for name in frame.columns[:10]:
            frame[name] = levels[(frame[name] * 1e5).astype(int) % 5]
        frame.iloc[::50, 10:20] = np.nan
    path = tmp_path_factory.mktemp("tables") / f"{request.param}.csv"
    csv.write_csv(Table.from_pandas(frame), path, csv.WriteOptions(quoting_style="none"))
    yield path
    path.unlink()


@pytest.mark.parametrize("implementation", ["sizeup", "sizeup recommend", "pandas.read_csv"])
def test_reading(time_call, large_csv_path, implementation):
    functions = {
        "sizeup": lambda: sizeup.read(large_csv_path, target="x49").y,
        "sizeup recommend": lambda: sizeup.recommend(large_csv_path, target="x49").table.y,
        "pandas.read_csv": lambda: pd.read_csv(large_csv_path)["x49"],
    }
    workload = f"CSV of {large_csv_path.stem}, 1,000,000 × 50"
    y = time_call(workload, implementation, functions[implementation], rounds=2)
    np.testing.assert_allclose(y, make_normal(1_000_000, 50)[:, 49], atol=1e-5)


@pytest.mark.parametrize("implementation", ["sizeup command", "a process that only reads it"])
@pytest.mark.parametrize("column_count", [10, 20, 50])
def test_advice_on_million_rows(time_call, tmp_path, column_count, implementation):
    frame = pd.DataFrame(make_normal(1_000_000, column_count).round(5)).add_prefix("x")
    noise = frame.pop("x2")
    frame["y"] = (frame["x0"] * frame["x1"] + noise).round(5)
    path = tmp_path / "large.csv"
    csv.write_csv(Table.from_pandas(frame), path)
    read_code = f"print(sizeup.read({str(path)!r}, 'y'))"
    functions = {
        "sizeup command": lambda: run_command("recommend", path, "-t", "y"),
        "a process that only reads it": lambda: run_code(read_code),
    }
    workload = f"advice, 1,000,000 × {column_count}"
    result = time_call(workload, implementation, functions[implementation], rounds=2)
    path.unlink()
    assert "1,000,000 rows" in result.stdout


@pytest.mark.parametrize(
    "implementation", ["sizeup function", "sizeup command", "importing scikit-learn"]
)
@pytest.mark.parametrize("row_count", [100, 1000, 10_000])
def test_advice(time_call, tmp_path, row_count, implementation):
    X, y = make_two_classes(row_count)
    path = tmp_path / "table.csv"
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(path, index=False)
    functions = {
        "sizeup function": lambda: repr(sizeup.recommend(path, target="y")),
        "sizeup command": lambda: run_command("recommend", path, "-t", "y"),
        "importing scikit-learn": lambda: run_code("import pandas, sklearn.ensemble"),
    }
    workload = f"advice, {row_count:,} × 20"
    result = time_call(workload, implementation, functions[implementation], rounds=3)
    assert ("random_forest" in str(result)) == implementation.startswith("sizeup")
