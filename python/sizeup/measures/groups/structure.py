"""The cluster structure of the rows, measured on standardised columns and without a target."""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sizeup import _core, cluster
from sizeup.cluster.metrics import compute_silhouette
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, declare_row_sample, request
from sizeup.measures.engine.citations import LANDMARKING
from sizeup.measures.engine.registry import Intermediate, Undefined, intermediate, measure
from sizeup.measures.landmarking.folds import round_to_grid
from sizeup.preprocessing.decomposition import Decomposition
from sizeup.preprocessing.encoding import Encoding
from sizeup.utils.arrays import FloatArray, IntArray, compute_entropy

if TYPE_CHECKING:
    from sizeup.cluster.k_selection import Elbow

MAX_CLUSTERED_ROWS = 1000
"""The maximum size of the sample that is clustered."""
_MAX_COLUMN_COUNT = 50
_NEIGHBOUR_COUNT = 8
_MAX_CLUSTER_COUNT = 16
_ELBOW_VERSION = 2
"""The version of the measures that depend on the elbow of k-means."""

structure_measure = partial(measure, citation=LANDMARKING)


class SpanningTree(NamedTuple):
    """The two row indices and the length of each edge of the minimum spanning tree."""

    edges: IntArray
    lengths: FloatArray


class NearestNeighbours(NamedTuple):
    """The indices and distances of each row's nearest other rows, nearest first."""

    indices: IntArray
    distances: FloatArray


class Partition(NamedTuple):
    """A clustering of the rows. Its `title` completes the meanings of its measures."""

    title: str
    labels: Intermediate[IntArray]


@intermediate(declare_row_sample(MAX_CLUSTERED_ROWS))
def encode_rows(sample: Sample) -> FloatArray:
    """Standardise the rows, and project a wide table on its first principal components."""
    encoding = Encoding.fit(sample.values, sample.categorical)
    values = round_to_grid(encoding.apply(sample.values))
    if len(np.unique(values, axis=0)) < 2 or len(values) <= _NEIGHBOUR_COUNT + 1:
        raise Undefined("there are too few rows to cluster")
    if values.shape[1] > _MAX_COLUMN_COUNT:
        decomposition = Decomposition.from_matrix(values, standardise=False)
        component_count = min(decomposition.rank, _MAX_COLUMN_COUNT)
        values = round_to_grid(decomposition.compute_scores(component_count))
    return np.ascontiguousarray(values)


@intermediate(encode_rows)
def build_points(X: FloatArray) -> _core.Points:
    return _core.Points(X, X.shape[1], "euclidean", 1)


@intermediate(build_points)
def build_spanning_tree(points: _core.Points) -> SpanningTree:
    return SpanningTree(*points.build_spanning_tree())


@intermediate(encode_rows, build_points)
def find_neighbours(X: FloatArray, points: _core.Points) -> NearestNeighbours:
    indices, distances = points.find_nearest(X, _NEIGHBOUR_COUNT + 1)
    # The first match is the row itself, or a duplicate of it.
    indices = indices.reshape(len(X), -1)[:, 1:]
    distances = distances.reshape(len(X), -1)[:, 1:]
    return NearestNeighbours(indices, distances)


@intermediate(encode_rows, request)
def fit_elbow_curve(X: FloatArray, request: MeasureRequest) -> Elbow:
    max_cluster_count = int(np.clip(len(X) // 3, 3, _MAX_CLUSTER_COUNT))
    return cluster.elbow(X, max_cluster_count, random_state=request.seed, n_jobs=1)


def _declare_kmeans_labels(select_k: Callable[[Elbow], int]) -> Intermediate[IntArray]:
    def assign_labels(X: FloatArray, curve: Elbow) -> IntArray:
        return curve.assign_labels(X, select_k(curve))

    return Intermediate(assign_labels, (encode_rows, fit_elbow_curve))


def _select_k_by_silhouette(curve: Elbow) -> int:
    silhouettes = curve.silhouettes
    return silhouettes.index[int(silhouettes.argmax())]


def _declare_linkage_labels(linkage: str) -> Intermediate[IntArray]:
    def assign_labels(X: FloatArray) -> IntArray:
        model = cluster.Agglomerative(linkage=linkage, max_clusters=_MAX_CLUSTER_COUNT, n_jobs=1)
        return model.fit_predict(X)

    return Intermediate(assign_labels, (encode_rows,))


PARTITIONS = {
    "elbow": Partition("k-means at its elbow", _declare_kmeans_labels(lambda curve: curve.k)),
    "kmeans": Partition(
        "k-means at its best silhouette", _declare_kmeans_labels(_select_k_by_silhouette)
    ),
    "ward": Partition("Ward's method", _declare_linkage_labels("ward")),
    "single": Partition("single linkage", _declare_linkage_labels("single")),
}


@structure_measure("structure.elbow_sharpness", fit_elbow_curve, version=_ELBOW_VERSION)
def compute_elbow_sharpness(curve: Elbow) -> float:
    """How sharply the curve of k-means' distortion bends."""
    return float(curve.sharpness.max())


@structure_measure("structure.tree_unevenness", build_spanning_tree)
def compute_tree_unevenness(tree: SpanningTree) -> float:
    """The standard deviation of the minimum spanning tree's edges, over their mean."""
    return float(tree.lengths.std() / tree.lengths.mean())


@structure_measure("structure.closeness", encode_rows, find_neighbours)
def compute_closeness(X: FloatArray, neighbours: NearestNeighbours) -> float:
    """The mean distance to a row's nearest neighbours, over the RMS distance from the centre."""
    return float(neighbours.distances.mean() / np.sqrt(X.var(axis=0).sum()))


@structure_measure("structure.dimension", find_neighbours)
def estimate_dimension(neighbours: NearestNeighbours) -> float:
    """The local intrinsic dimension of the rows."""
    is_unique = neighbours.distances[:, 0] > 0
    distances = neighbours.distances[is_unique]
    log_ratios = np.log(distances[:, -1:] / distances[:, :-1])
    if not log_ratios.sum() > 1e-6:
        raise Undefined("neighbours are all equally far")
    return float(1 / log_ratios.mean())


@structure_measure("structure.first_component", encode_rows)
def compute_first_component_fraction(X: FloatArray) -> float:
    """The fraction of the standardised columns' variance in the first principal component."""
    variances = Decomposition.from_matrix(X, standardise=False).variances
    return float(variances[0] / variances.sum())


@structure_measure("structure.farthest", encode_rows)
def compute_farthest_distance_ratio(X: FloatArray) -> float:
    """The farthest row's distance from the centre, over the mean."""
    distances = np.linalg.norm(X - X.mean(axis=0), axis=1)
    return float(distances.max() / distances.mean())


def _count_clusters(labels: IntArray) -> float:
    return len(np.unique(labels))


def _compute_cluster_entropy(labels: IntArray) -> float:
    return compute_entropy(np.bincount(labels))


def _compute_cluster_silhouette(labels: IntArray, X: FloatArray) -> float:
    return compute_silhouette(X, labels)


def _compute_cut_fraction(labels: IntArray, neighbours: NearestNeighbours) -> float:
    return (labels[neighbours.indices] != labels[:, None]).mean()


def _compute_crossing_edge_ratio(labels: IntArray, tree: SpanningTree) -> float:
    """Compute the mean length of the edges between clusters, over that of all edges."""
    crossing_mask = labels[tree.edges[:, 0]] != labels[tree.edges[:, 1]]
    if not crossing_mask.any():
        return 0.0
    return float(tree.lengths[crossing_mask].mean() / tree.lengths.mean())


def _compute_flatness(labels: IntArray, X: FloatArray) -> float:
    spectra = []
    for label in np.unique(labels):
        rows = X[labels == label]
        variances = Decomposition.from_matrix(rows, standardise=False).variances
        spectra.append(variances * (len(rows) - 1))
    leading_squares = sum(spectrum[0] for spectrum in spectra)
    total_squares = sum(spectrum.sum() for spectrum in spectra)
    return float(leading_squares / (total_squares + 1e-9))


def _compute_agreement(first_labels: IntArray, second_labels: IntArray) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(first_labels, second_labels))


class _PartitionStatistic(NamedTuple):
    """A measure of any partition. `compute` receives its labels, and then `dependencies`."""

    meaning: str
    compute: Callable[..., float]
    dependencies: tuple[Intermediate[object], ...] = ()


_PARTITION_STATISTICS = {
    "clusters": _PartitionStatistic("The number of clusters that {} finds.", _count_clusters),
    "entropy": _PartitionStatistic(
        "The entropy, in bits, of the clusters of {}.", _compute_cluster_entropy
    ),
    "silhouette": _PartitionStatistic(
        "The silhouette of {}.", _compute_cluster_silhouette, (encode_rows,)
    ),
    "cut": _PartitionStatistic(
        "The fraction of nearest neighbours that {} separates.",
        _compute_cut_fraction,
        (find_neighbours,),
    ),
    "gap": _PartitionStatistic(
        "The relative length of the spanning tree's edges between the clusters of {}.",
        _compute_crossing_edge_ratio,
        (build_spanning_tree,),
    ),
    "flatness": _PartitionStatistic(
        "The fraction of variance along one line in the clusters of {}.",
        _compute_flatness,
        (encode_rows,),
    ),
}


def _declare_partition_measures() -> None:
    for name, partition in PARTITIONS.items():
        for suffix, statistic in _PARTITION_STATISTICS.items():
            structure_measure(
                f"structure.{name}_{suffix}",
                partition.labels,
                *statistic.dependencies,
                meaning=statistic.meaning.format(partition.title),
                version=_ELBOW_VERSION if name == "elbow" else 1,
            )(statistic.compute)
    for (first_name, first), (second_name, second) in combinations(PARTITIONS.items(), 2):
        structure_measure(
            f"structure.{first_name}_{second_name}_agreement",
            first.labels,
            second.labels,
            meaning=f"The agreement of {first.title} with {second.title}.",
            version=_ELBOW_VERSION if "elbow" in (first_name, second_name) else 1,
        )(_compute_agreement)


_declare_partition_measures()
