"""The functions of `sizeup.stats`, on three skewed columns that differ in location and scale."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from benches.support import make_normal
from benches.tables import GENERATED_SHAPES, MEDIUM_SHAPE, SMALLEST_SHAPE, TALLEST_SHAPE
from sizeup import stats


class Case(NamedTuple):
    is_correct: Callable
    """Checks the result of one function."""
    build_arguments: Callable = lambda scores: (scores,)


@cache
def make_scores(shape):
    row_count, _, _ = GENERATED_SHAPES[shape]
    noise = make_normal(row_count, 4)
    correlated_scores = np.exp(noise[:, :3] / 2 + noise[:, 3:] / 2)
    return pd.DataFrame(correlated_scores * [1, 2, 4]).add_prefix("m")


def is_significant(result):
    return result.p_value < 0.01


def separates_extremes(posthoc):
    return posthoc.different.loc["m0", "m2"]


def select_extremes(scores):
    return scores["m2"], scores["m0"]


def count_wins_and_losses(scores):
    win_count = int((scores["m2"] > scores["m0"]).sum())
    return win_count, len(scores) - win_count


def count_contingency_cells(scores):
    is_low = scores < scores.median()
    return np.bincount(2 * is_low["m0"] + is_low["m1"])[::-1].tolist()


CASES = {
    "shapiro_wilk, lilliefors": Case(is_significant, lambda scores: (scores["m0"],)),
    "levene, bartlett": Case(is_significant),
    "anova, welch_anova, blocked_anova": Case(is_significant),
    "friedman, kruskal_wallis": Case(is_significant),
    "t_test, wilcoxon, mann_whitney": Case(is_significant, select_extremes),
    "cohens_d, cliffs_delta": Case(lambda effect: effect.size > 0.5, select_extremes),
    "duncan, snk, regwq, bonferroni, tamhane, t_holm": Case(separates_extremes),
    "nemenyi, wilcoxon_holm, mann_whitney_holm": Case(separates_extremes),
    "corrected_t_test": Case(
        is_significant, lambda scores: (*select_extremes(scores), len(scores))
    ),
    "sign_test": Case(is_significant, count_wins_and_losses),
    "error_ratio": Case(lambda ratio: 3 < ratio < 5, select_extremes),
    "webb_table": Case(lambda table: len(table) == 6),
    "holm": Case(
        lambda p_values: p_values.max() == 1, lambda scores: (scores["m0"].rank(pct=True),)
    ),
    "rule_metrics": Case(lambda metrics: metrics["lift"] > 1, count_contingency_cells),
    "sphericity": Case(is_significant),
    "kmo": Case(lambda adequacy: 0.5 < adequacy[0] < 1),
    "varimax": Case(lambda loadings: (loadings.sum(axis=0) > 0).all()),
    "principal_components": Case(lambda components: components.shares.sum() > 0.5),
    "compare": Case(lambda result: result.ranks.index[0] == "m0", lambda scores: (scores, "lower")),
}
"""The key lists the functions that are timed together."""


@pytest.mark.parametrize("shape", [SMALLEST_SHAPE, MEDIUM_SHAPE, TALLEST_SHAPE])
@pytest.mark.parametrize("names", CASES)
def test_functions(time_on_table, names, shape):
    case = CASES[names]
    functions = [getattr(stats, name) for name in names.split(", ")]
    scores = make_scores(shape)

    def check_functions():
        for function in functions:
            assert case.is_correct(function(*case.build_arguments(scores)))

    time_on_table(names, shape, check_functions)
