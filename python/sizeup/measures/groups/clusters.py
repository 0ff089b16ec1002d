"""The study's CLUS: how evenly four clusterers divide the rows, and how well they find classes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from sizeup import cluster
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, request, sampled_rows
from sizeup.measures.engine.citations import AMASYALI
from sizeup.measures.engine.registry import CLASSIFICATION, Intermediate, intermediate, measure
from sizeup.measures.intermediates.columns import (
    build_columns,
    normalise_columns,
    scale_to_unit_grid,
)
from sizeup.measures.landmarking.folds import landmark_rows
from sizeup.utils.arrays import FloatArray, compute_entropy

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


def _declare_clusterer(
    build_model: Callable[[], BaseEstimator], columns: Intermediate[FloatArray]
) -> Intermediate[BaseEstimator]:
    """Declare a fitted clusterer. `build_model` defers the import of scikit-learn."""

    def fit_model(X: FloatArray, request: MeasureRequest) -> BaseEstimator:
        model = build_model().set_params(random_state=request.seed)
        if "n_jobs" in model.get_params():
            model.set_params(n_jobs=request.thread_count)
        return model.fit(X)

    return Intermediate(fit_model, (columns, request))


@intermediate(landmark_rows)
def normalise_em_sample(sample: Sample) -> FloatArray:
    """Scale a smaller sample: EM finds more clusters in more rows, so its search is about cubic."""
    return np.ascontiguousarray(scale_to_unit_grid(build_columns(sample).values))


_em = _declare_clusterer(lambda: cluster.EM(), normalise_em_sample)
_farthest_first = _declare_clusterer(lambda: cluster.FarthestFirst(), normalise_columns)
_kmeans = _declare_clusterer(lambda: cluster.XMeans(2, 2, max_rounds=0), normalise_columns)
_xmeans = _declare_clusterer(
    lambda: cluster.XMeans(2, 4, max_rounds=1, criterion="weka"), normalise_columns
)


@measure("clusters.em_n_clusters", _em, citation=AMASYALI)
def count_em_clusters(model: BaseEstimator) -> float:
    """The number of Gaussians that cross-validation chooses."""
    return model.n_clusters_


def _compute_cluster_entropy(model: BaseEstimator) -> float:
    return compute_entropy(np.bincount(model.labels_))


def _compute_class_agreement(model: BaseEstimator, sample: Sample) -> float:
    """Compute the mutual information of clusters and classes, over the mean of their entropies."""
    from sklearn.metrics import normalized_mutual_info_score

    return float(normalized_mutual_info_score(sample.labels, model.labels_))


def _declare_cluster_measures(
    name: str, title: str, model: Intermediate[BaseEstimator], rows: Intermediate[Sample]
) -> None:
    measure(
        f"clusters.{name}_entropy",
        model,
        meaning=f"The entropy, in bits, of the proportions of rows in {title}.",
        citation=AMASYALI,
    )(_compute_cluster_entropy)
    measure(
        f"clusters.{name}_agreement",
        model,
        rows,
        meaning=f"The normalised mutual information of the classes and {title}.",
        tasks=CLASSIFICATION,
        citation=AMASYALI,
    )(_compute_class_agreement)


_declare_cluster_measures("em", "a Gaussian mixture", _em, landmark_rows)
_declare_cluster_measures(
    "farthest_first", "two farthest-first clusters", _farthest_first, sampled_rows
)
_declare_cluster_measures("kmeans", "two k-means clusters", _kmeans, sampled_rows)
_declare_cluster_measures("xmeans", "two to four X-means clusters", _xmeans, sampled_rows)
