"""Generated data for the tests of the learners."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from sklearn.datasets import make_friedman1

SEEDS = st.integers(0, 10_000)


def make_linear_data(seed, row_count=80, column_count=5):
    """Return correlated columns, and a noisy linear target."""
    rng = np.random.default_rng(seed)
    independent = rng.normal(size=(row_count, column_count))
    mixing = np.eye(column_count) + rng.random((column_count, column_count)) ** 4
    X = independent @ mixing
    slopes = rng.normal(size=column_count) ** 3
    return X, X @ slopes + rng.normal(size=row_count)


def make_nonlinear_data(seed, row_count=120):
    return make_friedman1(row_count, 5, noise=0.5, random_state=seed)


def make_sales(row_count=80, seed=0):
    """Return raw text columns, and a target that is exactly linear in their parsed values."""
    rng = np.random.default_rng(seed)
    price = rng.uniform(1000, 3000, row_count).round(2)
    day = rng.integers(0, 300, row_count)
    branch = rng.integers(1, 4, row_count)
    frame = pd.DataFrame(
        {
            "order_id": range(row_count),
            "price": [f"${value:,.2f}" for value in price],
            "sold": (pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")).strftime("%d/%m/%Y"),
            "branch": [f"{code:02}" for code in branch],
        }
    )
    return frame, pd.Series(price + 10 * day + 500 * (branch == 2), name="y")
