import numpy as np

from sizeup import stats


def test_snk_rejects_no_pair_inside_non_significant_range():
    # The extreme means are 3.5 apart. The critical range is 3.67 for three means, 3.01 for two.
    noise = np.array([-1, 1] * 3) * np.sqrt(5)
    result = stats.snk({"a": noise, "b": noise + 0.2, "c": noise + 3.5})
    assert result.p_values.loc["b", "c"] < 0.05
    assert result.subsets == [["a", "b", "c"]]
