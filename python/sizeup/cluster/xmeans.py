"""X-means: k-means that splits its clusters while the Bayesian information criterion rises."""

from typing import NamedTuple

import numpy as np

from sizeup.cluster.assignment import run_lloyd
from sizeup.cluster.centroid_base import CentroidClusterer
from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.errors import build_unknown_name_error
from sizeup.utils.validation import check_count


class _Split(NamedTuple):
    score_gain: float
    cluster_index: int
    child_centres: FloatArray


class XMeans(CentroidClusterer):
    """k-means that selects k (Pelleg and Moore 2000).

    Each round tries to split every cluster in two. The round with the best criterion is retained.

    Parameters
    ----------
    min_clusters, max_clusters : int, default=2 and 20
        The range of k.
    max_rounds : int, default=20
        The maximum number of rounds of splits.
    criterion : {"bic", "weka"}, default="bic"
        "bic" assumes spherical Gaussians. "weka" is Weka's variant, whose variance is a mean of
        unsquared distances, and so suits only columns of unit range.
    random_state : int or RandomState, default=None
        Seeds the initial centres and the directions of splits.

    Attributes
    ----------
    cluster_centers_, labels_
        As in `KMeans`.
    n_clusters_ : int
        The selected k.
    """

    def __init__(
        self,
        min_clusters: int = 2,
        max_clusters: int = 20,
        *,
        max_rounds: int = 20,
        criterion: str = "bic",
        random_state: RandomStateLike = None,
    ) -> None:
        self.min_clusters = min_clusters
        self.max_clusters = max_clusters
        self.max_rounds = max_rounds
        self.criterion = criterion
        self.random_state = random_state

    def _compute_centres(self, X: FloatArray, rng: np.random.RandomState) -> FloatArray:
        check_count("min_clusters", self.min_clusters, 1)
        check_count("max_clusters", self.max_clusters, self.min_clusters)
        check_count("max_rounds", self.max_rounds, 0)
        if self.criterion not in ("bic", "weka"):
            raise build_unknown_name_error("criterion", self.criterion, ["bic", "weka"])
        initial_indices = rng.choice(len(X), min(self.min_clusters, len(X)), replace=False)
        centres, labels = run_lloyd(X, X[initial_indices])
        best_centres = centres
        best_score = self._compute_criterion(X, centres, labels)
        for _ in range(self.max_rounds):
            split_centres = self._split_clusters(X, centres, labels, rng)
            if len(split_centres) == len(centres):
                break
            centres, labels = run_lloyd(X, split_centres)
            score = self._compute_criterion(X, centres, labels)
            if score > best_score:
                best_centres = centres
                best_score = score
        return best_centres

    def _split_clusters(
        self, X: FloatArray, centres: FloatArray, labels: IntArray, rng: np.random.RandomState
    ) -> FloatArray:
        """Apply the splits that raise the criterion, or else the best, as later rounds may gain."""
        splits = []
        for index, centre in enumerate(centres):
            rows = X[labels == index]
            if len(rows) <= 2 or not np.ptp(rows, axis=0).any():
                continue
            offset = rng.standard_normal(len(centre)) * rows.std(axis=0)
            initial_centres = np.array([centre + offset, centre - offset])
            child_centres, child_labels = run_lloyd(rows, initial_centres)
            parent_labels = np.zeros(len(rows), np.int64)
            parent_score = self._compute_criterion(rows, centre[None], parent_labels)
            child_score = self._compute_criterion(rows, child_centres, child_labels)
            splits.append(_Split(child_score - parent_score, index, child_centres))
        splits.sort(key=lambda split: -split.score_gain)
        candidates = [split for split in splits if split.score_gain > 0] or splits[:1]
        accepted = candidates[: self.max_clusters - len(centres)]
        unsplit_centres = np.delete(centres, [split.cluster_index for split in accepted], axis=0)
        return np.vstack([unsplit_centres, *(split.child_centres for split in accepted)])

    def _compute_criterion(self, X: FloatArray, centres: FloatArray, labels: IntArray) -> float:
        """Compute the penalised log-likelihood; higher is better."""
        row_count, column_count = X.shape
        k = len(centres)
        squared_distances = ((X - centres[labels]) ** 2).sum(axis=1)
        sizes = np.bincount(labels, minlength=k).clip(min=1)
        if self.criterion == "weka":
            distance_sums = np.bincount(labels, np.sqrt(squared_distances) * self.scale_factor_, k)
            variances = np.where(
                distance_sums > 1e-12, distance_sums / (sizes - 1).clip(min=1), 1.0
            )
            log_normalisers = np.log(2 * np.pi) + column_count * np.log(variances)
            deviance = sizes @ log_normalisers + row_count - k
            parameter_count = k * (column_count + 2) - 1
        else:
            df = column_count * max(row_count - k, 1)
            variance = max(squared_distances.sum() / df, 1e-30)
            deviance = column_count * (row_count * np.log(2 * np.pi * variance) + row_count - k)
            parameter_count = k * (column_count + 1)
        log_prior = sizes @ np.log(sizes / row_count)
        return float(log_prior - (deviance + parameter_count * np.log(row_count)) / 2)
