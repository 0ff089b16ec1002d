"""Numbering a clusterer's clusters by descending size."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_is_fitted

from sizeup.cluster.base import OnSample


class SizeOrdered(ClusterMixin, BaseEstimator):
    """A clusterer whose clusters are numbered by descending size in the training rows.

    The numbers are mapped after the inner clusterer has assigned a row. Permuting its centres
    instead would move the rows that are equally near two of them.

    Parameters
    ----------
    clusterer : estimator
        Has `predict`, and sets `labels_` to integers from 0.

    Attributes
    ----------
    labels_ : ndarray
        The cluster of each training row, equal to the result of `predict` on these rows.
    n_clusters_ : int
        The number of clusters that have training rows.
    cluster_centers_ : ndarray
        Row i is the centre of cluster i. Present only if `clusterer` has centres.
    clusterer_ : estimator
        The fitted clone of `clusterer`, which has its own numbering.
    cluster_numbers_ : ndarray
        Element i is the number given to cluster i of `clusterer_`.
    """

    def __init__(self, clusterer: BaseEstimator) -> None:
        self.clusterer = clusterer

    def fit(self, X: object, y: object = None, **fit_options: object) -> Self:
        """Fit a clone of `clusterer` to `X` with `fit_options`, and number its clusters."""
        self.clusterer_ = clone(self.clusterer).fit(X, **fit_options)
        labels = _get_predictable_labels(self.clusterer_)
        centres = getattr(self.clusterer_, "cluster_centers_", None)
        cluster_count = int(self.clusterer_.labels_.max()) + 1 if centres is None else len(centres)
        # `np.bincount` would widen the one-byte labels of a file that exceeds memory.
        sizes = pd.Series(labels, copy=False).value_counts()
        sizes = sizes.reindex(range(cluster_count), fill_value=0)
        order = np.argsort(-sizes.to_numpy(), kind="stable")
        self.cluster_numbers_ = np.argsort(order).astype(labels.dtype)
        self.labels_ = self.cluster_numbers_[labels]
        self.n_clusters_ = int(np.count_nonzero(sizes))
        if centres is not None:
            self.cluster_centers_ = centres[order]
        return self

    def predict(self, X: object) -> NDArray[np.integer]:
        """Return the cluster of each row of `X`, numbered as in `labels_`."""
        check_is_fitted(self)
        return self.cluster_numbers_[self.clusterer_.predict(X)]


def _get_predictable_labels(clusterer: BaseEstimator) -> NDArray[np.integer]:
    """Return `labels_`, with identical rows in the one cluster that `predict` gives them."""
    labels = clusterer.labels_
    if not isinstance(clusterer, OnSample) or len(clusterer.sample_) < len(labels):
        return labels
    # A dendrogram can be cut between identical rows, where merge heights tie.
    is_duplicate = pd.DataFrame(clusterer.sample_).duplicated(keep=False).to_numpy()
    if is_duplicate.any():
        labels = labels.copy()
        labels[is_duplicate] = clusterer.assign_rows(clusterer.sample_[is_duplicate])
    return labels
