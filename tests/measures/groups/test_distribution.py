"""The groups `general`, `distribution` and `pca`, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA

import sizeup
from tests.measures.oracles import compute_histogram

STATISTICS = {
    "mean": lambda values: values.mean(axis=0),
    "std": lambda values: values.std(axis=0, ddof=1),
    "skew": stats.skew,
    "kurt": lambda values: stats.kurtosis(values, fisher=False),
    "mom3": lambda values: stats.moment(values, 3),
    "mom4": lambda values: stats.moment(values, 4),
}


def get_bin_values(values, stem):
    return values[[f"{stem}_{number}" for number in range(1, 11)]].to_numpy()


def assert_histogram(values, stem, observations):
    centres, frequencies = compute_histogram(observations)
    actual_centres = get_bin_values(values, f"{stem}center")
    np.testing.assert_allclose(actual_centres, centres, rtol=1e-7, atol=1e-10)
    np.testing.assert_allclose(get_bin_values(values, f"{stem}freq"), frequencies)


@settings(max_examples=8)
@given(st.integers(0, 10_000), st.sampled_from([(80, 9), (15, 40)]))
def test_distribution_and_pca_match_scipy_and_sklearn(seed, shape):
    rng = np.random.default_rng(seed)
    _, column_count = shape
    sources = rng.gamma(2, size=shape)
    mixing_matrix = np.eye(column_count) + rng.random((column_count, column_count)) ** 8
    X = sources @ mixing_matrix
    y = X[:, 0] + rng.normal(size=len(X))
    values = sizeup.profile(X, y, measures=["distribution", "pca"]).values
    for name, statistic in STATISTICS.items():
        assert_histogram(values, f"distribution.x_{name}_", statistic(X))
        assert values[f"distribution.y_{name}"] == pytest.approx(statistic(y))
    pair_correlations = np.corrcoef(X.T)[np.triu_indices(column_count, 1)]
    target_correlations = stats.pearsonr(X, y[:, None]).statistic
    for name, correlations in (("xx", pair_correlations), ("xy", target_correlations)):
        assert_histogram(values, f"distribution.corr_{name}_", correlations)
        high_fraction = np.mean(np.abs(correlations) > 0.5)
        assert values[f"distribution.corr_{name}_high_fraction"] == high_fraction
        _, frequencies = compute_histogram(correlations)
        kurtosis = STATISTICS["kurt"](frequencies)
        assert values[f"distribution.corr_{name}_freq_kurt"] == pytest.approx(kurtosis)
    sorted_frequencies = get_bin_values(values, "distribution.y_freq_sorted")
    _, target_frequencies = compute_histogram(y)
    np.testing.assert_allclose(sorted_frequencies, np.sort(target_frequencies))

    ratios = PCA().fit(X).explained_variance_ratio_
    assert_histogram(values, "pca.", 100 * np.pad(ratios, (0, column_count - len(ratios))))
    assert values["pca.first"] == pytest.approx(100 * ratios[0])
    assert values["pca.95_fraction"] == PCA(0.95).fit(X).n_components_ / column_count


def test_general_counts_match_worked_example():
    frame = pd.DataFrame(
        {
            "two": [0.5, 1.5] * 6,
            "three": list("abc") * 4,
            "many": [np.nan, *np.sqrt(range(11))],
            # The quartiles are 3.5 and 9.5: 30 is 3.4 ranges beyond, and 100 is 15.
            "y": [1.0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 30, 100],
        }
    )
    values = sizeup.profile(frame, target="y", measures="general").values
    expected = {
        "n_rows": 12,
        "n_features": 3,
        "n_binary": 1,
        "ternary_fraction": 1 / 3,
        "categorical_fraction": 1 / 3,
        "missing_fraction": 1 / 36,
        "n_outliers": 1,
        "extreme_fraction": 1 / 12,
    }
    assert {name: values[f"general.{name}"] for name in expected} == pytest.approx(expected)


def test_class_proportions_match_worked_example():
    y = list("aaaaaabbbc")
    values = sizeup.profile(np.sqrt(range(10)), y, measures="general").values
    assert values["general.class_entropy"] == pytest.approx(stats.entropy([6, 3, 1], base=2))
    assert values["general.majority_fraction"] == 0.6
    assert values["general.minority_fraction"] == 0.1
