import numpy as np
import pandas as pd
import pytest

from sizeup import InputError, stats
from tests.stats.support import make_tied_scores

PAIRED_FUNCTIONS = {
    "t_test": lambda x, y: stats.t_test(x, y, paired=True),
    "corrected_t_test": lambda x, y: stats.corrected_t_test(x, y, 10),
    "wilcoxon": stats.wilcoxon,
    "cohens_d": lambda x, y: stats.cohens_d(x, y, paired=True),
    "cliffs_delta": lambda x, y: stats.cliffs_delta(x, y, paired=True),
    "friedman": lambda x, y: stats.friedman({"x": x, "y": y}),
    "blocked_anova": lambda x, y: stats.blocked_anova({"x": x, "y": y}),
    "webb_table": lambda x, y: stats.webb_table({"x": x, "y": y})["wins"].tolist(),
    "t_holm": lambda x, y: stats.t_holm({"x": x, "y": y}, paired=True).p_values.iloc[0, 1],
    "compare": lambda x, y: stats.compare({"x": x, "y": y}, "lower").p_value,
}


@pytest.mark.parametrize("name", PAIRED_FUNCTIONS)
def test_series_are_paired_by_label(name):
    x = pd.Series(np.linspace(1, 2, 10), list("abcdefghij"))
    y = x + np.random.default_rng(0).uniform(0, 0.05, 10)
    function = PAIRED_FUNCTIONS[name]
    assert function(x, y[::-1]) == function(x.to_numpy(), y.to_numpy())


def test_series_with_partly_different_labels_raise():
    with pytest.raises(InputError, match="only 'y' has 'd'"):
        stats.wilcoxon(pd.Series([1, 2, 3], list("abc")), pd.Series([1, 2, 3], list("bcd")))


def test_groups_with_duplicate_names_raise():
    with pytest.raises(InputError, match="'a' repeats"):
        stats.friedman(pd.DataFrame(make_tied_scores(0), columns=list("abca")))
