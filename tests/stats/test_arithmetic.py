import pytest

from sizeup import stats


@pytest.mark.parametrize(
    "run_test",
    [
        stats.anova,
        stats.blocked_anova,
        stats.levene,
        stats.bartlett,
        stats.friedman,
        stats.kruskal_wallis,
    ],
)
def test_p_value_is_one_if_scores_differ_only_by_rounding_error(run_test):
    assert run_test({"a": [0.1 + 0.2] * 9, "b": [0.3] * 9, "c": [0.7 - 0.4] * 9}).p_value == 1
