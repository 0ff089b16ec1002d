import numpy as np
from scipy.spatial.distance import cdist, pdist

from sizeup.cluster import FarthestFirst


def test_farthest_first_radius_is_at_most_distance_between_centres():
    X = np.random.default_rng(0).normal(size=(300, 3))
    model = FarthestFirst(6, random_state=0).fit(X)
    distances = cdist(X, model.cluster_centers_)
    assert distances.min(axis=1).max() <= pdist(model.cluster_centers_).min()
    np.testing.assert_array_equal(model.labels_, distances.argmin(axis=1))
