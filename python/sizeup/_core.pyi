"""The Rust kernels. Arrays must be contiguous. The lower row index breaks ties in distance."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, final

import numpy as np
from numpy.typing import NDArray

from sizeup.utils.arrays import BoolArray, FloatArray, IntArray

type _RealArray = NDArray[np.float64] | NDArray[np.float32]
type _RowsAndDistances = tuple[IntArray, FloatArray]
type _HistogramBins = tuple[list[float], list[int]]
type _NodeArrays = tuple[IntArray, FloatArray, IntArray, IntArray, FloatArray]
type _Conditions = list[tuple[int, float, bool]]

def list_simd_levels() -> list[str]:
    """List the supported SIMD levels, fastest last. SIZEUP_SIMD overrides the default level."""

def compute_moments(table: _RealArray, thread_count: int) -> FloatArray:
    """Compute each column's mean and central moments of order 2, 3 and 4."""

def compute_correlations(table: FloatArray, thread_count: int) -> FloatArray:
    """Compute the Pearson correlations between columns; 0 with a constant column."""

def summarise_correlations(
    table: FloatArray, threshold: float, thread_count: int
) -> tuple[_HistogramBins, int]:
    """Return the histogram of the correlations, and the count above `threshold` in magnitude."""

def compute_histogram(values: FloatArray, scale: float) -> _HistogramBins:
    """Return ten bin centres and counts. A range within rounding error of `scale` counts as 0."""

def count_min_removals(
    columns: NDArray[np.int32], target: NDArray[np.int32], thread_count: int
) -> int:
    """Count the rows to remove until a column's absolute rank correlation reaches 0.9.

    Ranks are doubled and centred.
    """

def score_best_column_pair(
    columns: NDArray[np.int32], signs: NDArray[np.int32], thread_count: int
) -> int:
    """Count the rows that the best two-level tree on two columns classifies correctly.

    Each row of `columns` holds the ranks of one column of the table.
    """

def select_initial_centres(
    table: _RealArray, weights: FloatArray, draws: FloatArray, thread_count: int
) -> list[int]:
    """Select rows by k-means++. `draws` is uniform: a row per cluster, a column per candidate."""

def fit_kmeans(
    table: _RealArray,
    weights: FloatArray,
    starts: Sequence[FloatArray],
    max_iterations: int,
    tolerance: float,
    thread_count: int,
) -> tuple[FloatArray, NDArray[np.int32], float, int]:
    """Return the centres, labels, inertia and iteration count of the best of `starts`."""

def compute_ward_linkage(table: FloatArray) -> FloatArray:
    """Compute SciPy's linkage matrix for Ward's method, in linear memory."""

def fit_kprototypes(
    table: FloatArray,
    numeric_count: int,
    gamma: float,
    start: FloatArray | tuple[int, list[int]],
    max_iterations: int,
    thread_count: int,
) -> tuple[FloatArray, NDArray[np.int32], float, int]:
    """Cluster as `fit_kmeans` does, with level codes after the `numeric_count` numeric columns.

    `start` is either the initial centres, or a cluster count and one seed per run.
    """

def fit_gaussian_mixture(
    table: FloatArray,
    labels: IntArray,
    fallback_variances: FloatArray,
    max_iterations: int,
    tolerance: float,
) -> tuple[FloatArray, FloatArray, FloatArray, int]:
    """Return the weights, means, variances and iteration count of EM, initialised from `labels`.

    The columns must have unit range.
    """

def fit_multiway_tree(
    table: FloatArray,
    is_categorical: list[bool],
    labels: IntArray,
    criterion: str,
    min_samples_leaf_and_max_depth: tuple[int, int],
    thread_count: int,
) -> tuple[tuple[IntArray, IntArray, IntArray, FloatArray], NDArray[np.uint32]]:
    """Return the fields of `rules.multiway_tree.MultiwayTree`."""

def fit_model_tree(
    table: FloatArray, targets: FloatArray, min_samples_split: int, smoothing: float
) -> tuple[_NodeArrays, FloatArray]:
    """Fit M5P. Return the fields of `learners.model_structures.Tree`, and each leaf's equation.

    An equation holds the slopes and then the intercept.
    """

def fit_model_rules(
    table: FloatArray, targets: FloatArray, min_samples_split: int, smoothing: float
) -> list[tuple[_Conditions, list[float], int]]:
    """Fit M5Rules. Return each rule's conditions, equation and row count."""

def fit_full_tree(
    table: FloatArray, targets: FloatArray | IntArray, thread_count: int
) -> _NodeArrays:
    """Fit an unpruned tree by squared error, or by the Gini index for integer `targets`."""

def fit_pruned_tree(
    table: FloatArray,
    targets: FloatArray | IntArray,
    holdout_mask: BoolArray,
    min_samples_leaf: int,
) -> _NodeArrays:
    """Fit a tree by squared error or entropy, and prune it on the rows of `holdout_mask`."""

def find_leaves(
    table: FloatArray, columns: IntArray, thresholds: FloatArray, left_children: IntArray
) -> IntArray:
    """Return the node index of each row's leaf."""

def fit_conjunction(table: FloatArray, targets: FloatArray, min_side_count: int) -> _Conditions:
    """Fit one greedy rule. A test is a column, a threshold, and whether values must exceed it."""

def fit_linear_model(table: FloatArray, targets: FloatArray, eliminate: bool) -> list[float]:
    """Return the slopes and then the intercept, with collinear columns dropped.

    With `eliminate`, backward elimination drops further columns.
    """

def predict_kstar(
    columns: FloatArray,
    outputs: FloatArray,
    queries: FloatArray,
    blend: float,
    min_rates: FloatArray,
    thread_count: int,
) -> FloatArray:
    """Compute the weighted means of K*.

    `columns` and `outputs` are transposed. Absolute values must be below 2.
    """

@final
class Points:
    """Rows whose first `numeric_count` columns are numeric; the others are at distance 0 or 1."""

    def __new__(
        cls,
        values: FloatArray,
        numeric_count: int,
        metric: Literal["manhattan", "euclidean"],
        thread_count: int,
    ) -> Points: ...
    def find_nearest_by_class(
        self, labels: IntArray
    ) -> tuple[_RowsAndDistances, _RowsAndDistances, BoolArray]:
        """Find each row's nearest same-class row and enemy, and whether the enemy is nearer.

        A missing neighbour is row -1.
        """

    def find_nearest(self, queries: FloatArray, neighbour_count: int) -> _RowsAndDistances:
        """Find the `neighbour_count` nearest rows of each query in turn, nearest first."""

    def build_spanning_tree(self) -> _RowsAndDistances:
        """Return the endpoints and lengths of the minimum spanning tree's edges, shortest first."""

    def compute_single_linkage(self) -> FloatArray:
        """Return the minimum spanning tree as SciPy's linkage matrix."""

    def find_covering_spheres(self, labels: IntArray, enemies: IntArray) -> list[tuple[int, int]]:
        """Find a greedy cover: each sphere's centre, and the number of rows it covered first."""

    def count_outermost_spheres(self, labels: IntArray, enemies: IntArray, tolerance: float) -> int:
        """Count the spheres, grown to the nearest enemy, that lie in no other sphere."""

    def count_local_sets(self, labels: IntArray, enemies: IntArray) -> IntArray:
        """Count, for each row, the rows nearer than its nearest enemy, including itself."""

    def build_neighbour_graph(self, is_member: BoolArray, neighbour_count: int) -> NeighbourGraph:
        """Join two members if either is among the other's `neighbour_count` nearest rows."""

    def summarise_class_distances(self, labels: IntArray) -> FloatArray:
        """Return, for each row, the fields of `measures.groups.separation.Distances`."""

    def compute_concept_sums(self, targets: FloatArray) -> FloatArray:
        """Return, for each row, the five weighted sums that `measures.groups.concept` names."""

@final
class NeighbourGraph:
    """A symmetric adjacency matrix of bits."""

    def compute_degrees(self) -> FloatArray: ...
    def count_triangles(self) -> int: ...
    def multiply(self, values: FloatArray) -> FloatArray: ...

@final
class TreeFolds:
    """Folds of training rows, their targets and test rows, binned for tree landmarks."""

    def __new__(
        cls, folds: Sequence[tuple[FloatArray, FloatArray, FloatArray]], thread_count: int
    ) -> TreeFolds: ...
    def predict(self, parameters: object, seed: int) -> list[FloatArray]:
        """Return the predictions of each fold.

        `parameters` has the fields of `measures.landmarking.landmarkers.TreeEnsembleParameters`.
        """

@final
class Baskets:
    """Rows that contain items, which are indexed from 0."""

    def __new__(cls, table: NDArray[np.int32], item_count: int) -> Baskets:
        """Build from each row's items, padded with -1."""

    def __getnewargs__(self) -> tuple[NDArray[np.int32], int]: ...
    @staticmethod
    def from_iterables(
        baskets: Iterable[Iterable[Any]], select_items: Callable[[list[Any]], list[Any]]
    ) -> tuple[Baskets, list[Any]]:
        """Build from hashable items. `select_items` maps the distinct items to those retained."""

    def __len__(self) -> int: ...
    def compute_support_mask(self, itemset: Sequence[int]) -> BoolArray:
        """Return whether each row contains every item of `itemset`."""

    def count_support(
        self,
        itemsets: Sequence[Sequence[int]],
        extra_items: Sequence[int],
        row_mask: BoolArray | None,
        thread_count: int,
    ) -> IntArray:
        """Count the support of each itemset, and then its support with each of `extra_items`."""

    def find_frequent_itemsets(
        self,
        names: Sequence[Any],
        bounds: tuple[int, int, int],
        exclusive_pairs: Sequence[Sequence[int]],
        thread_count: int,
    ) -> tuple[NDArray[np.object_], IntArray] | None:
        """Return tuples of names, and their counts. No itemset contains any of `exclusive_pairs`.

        `bounds` holds the minimum support count, the maximum itemset length and the maximum
        number of itemsets. The result is None if that number is exceeded.
        """
