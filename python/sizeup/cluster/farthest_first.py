"""The farthest-first traversal."""

import numpy as np
from scipy.spatial.distance import cdist

from sizeup.cluster.centroid_base import CentroidClusterer
from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.validation import check_count


class FarthestFirst(CentroidClusterer):
    """Selects a random row as a centre, and then repeatedly the row farthest from all centres.

    The largest radius is at most twice the optimum (Hochbaum and Shmoys 1985).

    Parameters
    ----------
    n_clusters : int, default=2
        The number of clusters.
    random_state : int or RandomState, default=None
        Seeds the first centre.

    Attributes
    ----------
    cluster_centers_, labels_
        As in `KMeans`.
    n_clusters_ : int
        `n_clusters`, or fewer if too few rows are distinct.
    """

    def __init__(self, n_clusters: int = 2, *, random_state: RandomStateLike = None) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def _compute_centres(self, X: FloatArray, rng: np.random.RandomState) -> FloatArray:
        check_count("n_clusters", self.n_clusters, 1)
        centre_indices = [rng.randint(len(X))]
        min_distances = np.full(len(X), np.inf)
        while len(centre_indices) < min(self.n_clusters, len(X)):
            distances = cdist(X, X[centre_indices[-1:]])[:, 0]
            min_distances = np.minimum(min_distances, distances)
            is_farthest = min_distances >= min_distances.max() * (1 - 1e-9)
            centre_indices.append(int(np.argmax(is_farthest)))
        return X[centre_indices]
