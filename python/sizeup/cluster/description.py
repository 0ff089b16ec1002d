"""`describe`: statistics and rules that characterise each cluster of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator

from sizeup.cluster import view
from sizeup.cluster.assignment import sum_by_cluster
from sizeup.cluster.metrics import compute_silhouette
from sizeup.data.frames import align_rows
from sizeup.data.notes import Note, remove_pipeline_notes
from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.preprocessing.encoding import Encoding
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import TextRenderable
from sizeup.rules.multiway_tree import encode_for_tree
from sizeup.rules.rule import Rules
from sizeup.rules.tree import RuleTreeClassifier
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import FloatArray, IntArray, compute_scale_factors, sample_row_indices
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError

_FREQUENT_VALUE_COUNT = 3
_MAX_CLUSTER_COUNT = 1000
_BLOCK_ROW_COUNT = 8192
_RULE_SAMPLE_SIZE = 50_000
_SILHOUETTE_SAMPLE_SIZE = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(TextRenderable):
    """The description of a clustering.

    Attributes
    ----------
    labels : pandas.Series
        The cluster of each row.
    centres : pandas.DataFrame
        For each cluster, the means of numeric columns, in their own units, and the modes of
        categorical ones.
    spreads : pandas.DataFrame
        For each cluster, the standard deviations of numeric columns.
    summary : pandas.DataFrame
        For each cluster: its number of `rows`; its `radius`, the largest distance from the centre
        over the numeric columns in their own units; and, in standard deviations, the root mean
        square distance `within` it and the distance `between` its centre and the `nearest` other.
    frequent : pandas.DataFrame
        A row for each cluster's most frequent values of each categorical column, with their
        fraction in the cluster (`share`) and in the table (`overall`).
    rules : Rules
        For each cluster, the node that best identifies it in a tree fitted to the labels.
    quality : dict of str to float
        On the standardised columns: the sums of squares `within` and `between`, the fraction
        `explained` by the latter, the `silhouette`, and the `davies_bouldin` index.
    table : Table
        The table, or the sample of it that was described.
    findings : list of str
        Sentences on how the clusters were found.
    notes : list of Note
        What was detected in the table.
    model : estimator or None
        The fitted clusterer, if sizeup fitted it. `predict` numbers clusters as `labels` does.
    """

    labels: pd.Series
    centres: pd.DataFrame
    spreads: pd.DataFrame
    summary: pd.DataFrame
    frequent: pd.DataFrame
    rules: Rules
    quality: dict[str, float]
    table: Table
    findings: list[str]
    notes: list[Note]
    model: BaseEstimator | None = None

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)


@entry_point
def describe(
    table: TableLike,
    labels: VectorLike,
    *,
    target: str | int | None = None,
    task: str | None = None,
    **read_options: Unpack[ReadOptions],
) -> Clusters:
    """Describe any clustering of a table's rows.

    Parameters
    ----------
    table : Table, path, frame or array
        A `Table`, or anything that `sizeup.read` accepts.
    labels : array-like
        The cluster of each row. A Series is aligned with the table's index.
    target, task, **read_options
        As in `sizeup.read`. The target is excluded from the description.

    Returns
    -------
    clusters : Clusters

    Raises
    ------
    InputError
        If a row has no label, or if there are more than 1,000 clusters.
    """
    table = resolve_table(table, target=target, task=task, **read_options)
    if isinstance(labels, Sequence):
        labels = list(labels)  # `pd.isna` treats a tuple as one value.
    labels = align_rows(labels, table.index, "labels")
    label_array = np.asarray(labels)
    if label_array.shape != (table.n_rows,) or np.any(pd.isna(labels)):
        raise InputError(f"Each of the {table.n_rows:,} rows needs one label.")
    codes, unique_labels = pd.factorize(label_array, sort=True)
    if len(unique_labels) > _MAX_CLUSTER_COUNT:
        raise InputError(
            f"labels has {len(unique_labels):,} clusters, and the limit is {_MAX_CLUSTER_COUNT:,}."
        )
    cluster_index = pd.Index(unique_labels, name="cluster")
    features = table.split()[0].reset_index(drop=True)

    numbers = features.select_dtypes("number")
    scale_factors = compute_scale_factors(numbers.to_numpy())
    groups = numbers.div(scale_factors).groupby(codes)
    means = groups.mean().set_axis(cluster_index) * scale_factors
    stds = groups.std(ddof=0).set_axis(cluster_index) * scale_factors
    radii = _compute_radii(numbers, means, codes, scale_factors.max(initial=0) or 1.0)

    frequent = _find_frequent_values(features.select_dtypes("category"), codes, cluster_index)
    modes = frequent.drop_duplicates(["cluster", "column"])
    modes = modes.pivot(index="cluster", columns="column", values="value")

    summary, quality = _measure_separation(table, codes, cluster_index)
    summary.insert(1, "radius", radii)
    return Clusters(
        labels=pd.Series(label_array, table.index, name="cluster"),
        centres=means.join(modes).reindex(columns=features.columns),
        spreads=stds,
        summary=summary,
        frequent=frequent,
        rules=_find_cluster_rules(table, codes, cluster_index),
        quality=quality,
        table=table,
        findings=[],
        notes=remove_pipeline_notes(table.notes),
    )


def _compute_radii(
    numbers: pd.DataFrame, means: pd.DataFrame, codes: IntArray, scale_factor: float
) -> FloatArray:
    """Compute each cluster's radius. Dividing by `scale_factor` keeps squares from overflowing."""
    squared_distances = np.zeros(len(codes))
    for name, column in numbers.items():
        offsets = column.to_numpy() / scale_factor - (means[name].to_numpy() / scale_factor)[codes]
        squared_distances += np.fmax(offsets**2, 0)  # A missing value adds 0.
    max_squares = np.asarray(pd.Series(squared_distances).groupby(codes).max(), dtype=np.float64)
    return np.sqrt(max_squares) * scale_factor


def _find_frequent_values(
    categories: pd.DataFrame, codes: IntArray, cluster_index: pd.Index
) -> pd.DataFrame:
    sizes = np.bincount(codes)
    rows = []
    for name, column in categories.items():
        overall_fractions = column.value_counts() / len(column)
        counts = column.groupby(codes).value_counts()
        top_counts = counts[counts > 0].groupby(level=0).head(_FREQUENT_VALUE_COUNT)
        for (code, value), count in zip(top_counts.index, top_counts, strict=True):
            fraction = count / sizes[code]
            rows.append((cluster_index[code], name, value, fraction, overall_fractions[value]))
    frequent = pd.DataFrame(rows, columns=["cluster", "column", "value", "share", "overall"])
    return frequent.sort_values("cluster", kind="stable", ignore_index=True)


def _measure_separation(
    table: Table, codes: IntArray, cluster_index: pd.Index
) -> tuple[pd.DataFrame, dict[str, float]]:
    """Compute `Clusters.summary`, without radii, and `Clusters.quality` on the encoded columns."""
    encoding = Encoding.fit(table.values, table.schema.categorical)
    sizes = np.bincount(codes)
    centres, squared_distances = _compute_centres_and_distances(table, encoding, codes, sizes)
    ss_within = squared_distances.sum()
    overall_centre = np.average(centres, axis=0, weights=sizes)
    ss_between = sizes @ ((centres - overall_centre) ** 2).sum(axis=1)
    centre_distances = cdist(centres, centres)
    np.fill_diagonal(centre_distances, np.inf)
    summary = {
        "rows": sizes,
        "within": np.sqrt(np.bincount(codes, squared_distances) / sizes),
        "nearest": cluster_index[centre_distances.argmin(axis=1)],
        "between": centre_distances.min(axis=1),
    }
    quality = {
        "within": float(ss_within),
        "between": float(ss_between),
        "explained": float(ss_between / (ss_within + ss_between)),
        "silhouette": np.nan,
        "davies_bouldin": np.nan,
    }
    if len(sizes) > 1:
        row_indices = sample_row_indices(len(codes), _SILHOUETTE_SAMPLE_SIZE)
        sample = encoding.apply(table.values[row_indices])
        quality["silhouette"] = compute_silhouette(sample, codes[row_indices], max_rows=len(sample))
        mean_distances = np.bincount(codes, np.sqrt(squared_distances)) / sizes
        similarities = (mean_distances[:, None] + mean_distances) / centre_distances.clip(min=1e-12)
        quality["davies_bouldin"] = float(similarities.max(axis=1).mean())
    return pd.DataFrame(summary, cluster_index), quality


def _compute_centres_and_distances(
    table: Table, encoding: Encoding, codes: IntArray, sizes: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Return the encoded centres, and each row's squared distance from its own.

    Rows are encoded a block at a time, which bounds the memory of the indicator columns.
    """
    starts = range(0, len(codes), _BLOCK_ROW_COUNT)
    blocks = [slice(start, start + _BLOCK_ROW_COUNT) for start in starts]
    block_sums = [
        sum_by_cluster(encoding.apply(table.values[block]), codes[block], len(sizes))
        for block in blocks
    ]
    centres = np.sum(block_sums, axis=0) / sizes[:, None]
    squared_distances = np.empty(len(codes))
    for block in blocks:
        offsets = encoding.apply(table.values[block])
        offsets -= centres[codes[block]]
        squared_distances[block] = np.einsum("ij,ij->i", offsets, offsets)
    return centres, squared_distances


def _find_cluster_rules(table: Table, codes: IntArray, cluster_index: pd.Index) -> Rules:
    """Fit a tree to the labels, and select the node with the highest WRAcc for each cluster."""
    row_indices = sample_row_indices(table.n_rows, _RULE_SAMPLE_SIZE)
    max_depth = 2 + int(np.ceil(np.log2(len(cluster_index))))
    min_samples_leaf = max(1, len(row_indices) // 200)
    # Information gain would split on a column with many levels, whose rules each cover few rows.
    tree = RuleTreeClassifier("gain_ratio", max_depth=max_depth, min_samples_leaf=min_samples_leaf)
    sampled_codes, sample_classes = np.unique(codes[row_indices], return_inverse=True)
    outcomes = [f"cluster = {label}" for label in cluster_index[sampled_codes]]
    tree.fit_table(replace(table, values=table.values[row_indices]), sample_classes, outcomes)

    class_indices = pd.Index(sampled_codes).get_indexer(pd.Index(codes))
    encoded = encode_for_tree(table.values, table.schema.categorical)
    nodes = tree.extract_rules(encoded, class_indices, table.index, include_inner_nodes=True)
    worst_first = reversed(nodes.sort("wracc").rules)
    best_by_outcome = {rule.then[0]: rule for rule in worst_first if rule.conditions}
    rules = [best_by_outcome[outcome] for outcome in outcomes if outcome in best_by_outcome]
    return Rules(rules, "What marks each cluster out")
