"""`sizeup.compare` and its peer autorank."""

import numpy as np
import pandas as pd
import pytest
from autorank import autorank

import sizeup


@pytest.mark.parametrize("implementation", ["sizeup", "autorank"])
@pytest.mark.parametrize(("algorithm_count", "dataset_count"), [(5, 20), (30, 500)])
def test_compare(time_call, algorithm_count, dataset_count, implementation):
    noise = np.random.default_rng(0).lognormal(size=(dataset_count, algorithm_count))
    scores = pd.DataFrame(noise + np.linspace(0, 1, algorithm_count)).add_prefix("m")
    functions = {
        "sizeup": lambda: sizeup.compare(scores, "higher").ranks,
        "autorank": lambda: autorank(scores, verbose=False).rankdf["meanrank"],
    }
    workload = f"compare, {algorithm_count} algorithms × {dataset_count}"
    ranks = time_call(workload, implementation, functions[implementation], rounds=3)
    expected = scores.rank(axis=1, ascending=False).mean()
    assert ranks.to_dict() == pytest.approx(expected.to_dict())
