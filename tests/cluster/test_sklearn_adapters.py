import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from sizeup.cluster import Mixture


def test_mixture_selected_on_sample_is_fitted_to_all_rows():
    X, y = datasets.make_blobs(15_000, centers=20 * np.eye(3), random_state=0)
    model = Mixture(random_state=0).fit(X)
    assert adjusted_rand_score(y, model.labels_) == 1
    # Separated components have their clusters' means. Those of a sample differ by about 0.001.
    standardised = pd.DataFrame((X - X.mean(axis=0)) / X.std(axis=0))
    expected = standardised.groupby(model.labels_).mean()
    np.testing.assert_allclose(model.mixture_.means_, expected, atol=1e-9)
