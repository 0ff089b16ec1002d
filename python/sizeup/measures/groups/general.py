"""The group `general`: counts and fractions of rows, columns, values and classes."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from sizeup.data.sample import Sample
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.learners.cfs_search import select_columns
from sizeup.measures.engine.cache import MeasureRequest, request
from sizeup.measures.engine.citations import AMASYALI, PYMFE, RIVOLLI, STATLOG
from sizeup.measures.engine.registry import (
    CLASSIFICATION,
    REGRESSION,
    Undefined,
    intermediate,
    measure,
)
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.columns import normalise_columns, normalise_target
from sizeup.utils.arrays import FloatArray, IntArray, compute_entropy, compute_scale_factors

study_measure = partial(measure, citation=AMASYALI, default=True)
statlog_measure = partial(measure, citation=STATLOG, default=True)


@intermediate(request)
def get_source_rows(request: MeasureRequest) -> Sample:
    """Return all rows in their input order, on which no count depends."""
    return request.source


@study_measure("general.n_rows", get_source_rows)
def count_rows(sample: Sample) -> float:
    """The number of rows."""
    return len(sample)


@study_measure("general.n_features", get_source_rows)
def count_features(sample: Sample) -> float:
    """The number of input columns in use."""
    return sample.values.shape[1]


@study_measure("general.features_per_row", get_source_rows)
def compute_features_per_row(sample: Sample) -> float:
    """Columns over rows."""
    return count_features(sample) / len(sample)


def compute_rows_per_feature(sample: Sample) -> float:
    """Rows over columns. Higher is easier."""
    return len(sample) / count_features(sample)


@measure("general.n_categorical", get_source_rows, citation=STATLOG)
def count_categorical_columns(sample: Sample) -> float:
    """The number of columns that hold categories or booleans."""
    return int(sample.categorical.sum())


@measure("general.n_numeric", get_source_rows, citation=STATLOG)
def count_numeric_columns(sample: Sample) -> float:
    """The number of columns that hold numbers or dates."""
    return count_features(sample) - count_categorical_columns(sample)


@measure("general.categorical_per_numeric", get_source_rows, citation=RIVOLLI)
def compute_categorical_per_numeric(sample: Sample) -> float:
    """Categorical over numeric columns."""
    numeric_count = count_numeric_columns(sample)
    if not numeric_count:
        raise Undefined("no column is numeric")
    return count_categorical_columns(sample) / numeric_count


@measure("general.numeric_per_categorical", get_source_rows, citation=RIVOLLI)
def compute_numeric_per_categorical(sample: Sample) -> float:
    """Numeric over categorical columns."""
    categorical_count = count_categorical_columns(sample)
    if not categorical_count:
        raise Undefined("no column is categorical")
    return count_numeric_columns(sample) / categorical_count


@statlog_measure("general.categorical_fraction", get_source_rows)
def compute_categorical_fraction(sample: Sample) -> float:
    """The fraction of columns that hold categories or booleans."""
    return float(sample.categorical.mean())


@statlog_measure("general.missing_fraction", get_source_rows)
def compute_missing_fraction(sample: Sample) -> float:
    """The fraction of input cells that are missing."""
    return np.count_nonzero(np.isnan(sample.values)) / sample.values.size


def _count_distinct_values(column: FloatArray) -> int:
    return int(np.count_nonzero(~np.isnan(pd.unique(column))))


@intermediate(get_source_rows)
def compute_cardinalities(sample: Sample) -> IntArray:
    """Count each column's distinct values. A count above 3 is only a lower bound."""
    counts = []
    for column in sample.values.T:
        prefix_count = _count_distinct_values(column[:100])
        counts.append(prefix_count if prefix_count > 3 else _count_distinct_values(column))
    return np.array(counts)


def _declare_cardinality_measures(stem: str, cardinality: int) -> None:
    """Declare the count, fraction and count per row of columns with `cardinality` values."""

    def declare_ratio(name: str, meaning: str, get_divisor: Callable[[Sample], float]) -> None:
        @study_measure(f"general.{name}", compute_cardinalities, get_source_rows, meaning=meaning)
        def compute_ratio(cardinalities: IntArray, sample: Sample) -> float:
            return np.count_nonzero(cardinalities == cardinality) / get_divisor(sample)

    condition = f"with exactly {cardinality} values"
    declare_ratio(f"n_{stem}", f"The number of columns {condition}.", lambda sample: 1)
    declare_ratio(f"{stem}_fraction", f"The fraction of columns {condition}.", count_features)
    declare_ratio(f"{stem}_per_row", f"Columns {condition}, over rows.", count_rows)


_declare_cardinality_measures("binary", 2)
_declare_cardinality_measures("ternary", 3)


@intermediate(normalise_columns, normalise_target)
def count_cfs_columns(columns: FloatArray, target: FloatArray | IntArray) -> int:
    selected_columns = select_columns(columns, target)[0]
    return len(selected_columns)


@measure("general.n_cfs", count_cfs_columns, tasks=SUPERVISED_TASKS, citation=AMASYALI)
def get_cfs_count(cfs_count: int) -> float:
    """The number of columns that correlation-based feature selection keeps."""
    return cfs_count


@measure(
    "general.cfs_fraction",
    count_cfs_columns,
    normalise_columns,
    tasks=SUPERVISED_TASKS,
    citation=AMASYALI,
)
def compute_cfs_fraction(cfs_count: int, columns: FloatArray) -> float:
    """The fraction of columns that correlation-based feature selection keeps."""
    return cfs_count / columns.shape[1]


@intermediate(get_source_rows)
def count_outlying_targets(sample: Sample) -> dict[str, int]:
    """Count the outliers and the extreme values of the target, by Weka's quartiles."""
    y = np.sort(sample.y) / compute_scale_factors(sample.y)
    half_count = len(y) // 2
    lower_index = half_count // 2
    upper_index = len(y) - lower_index - 1
    if half_count % 2:
        lower_quartile = y[lower_index]
        upper_quartile = y[upper_index]
    else:
        lower_quartile = y[lower_index : lower_index + 2].mean()
        upper_quartile = y[upper_index : upper_index + 2].mean()
    interquartile_range = upper_quartile - lower_quartile
    # Without the tolerance, rounding error would decide for targets on a grid.
    distances = np.maximum(lower_quartile - y, y - upper_quartile) * (1 - 1e-9)
    extreme_count = int(np.count_nonzero(distances > 6 * interquartile_range))
    outlier_count = int(np.count_nonzero(distances > 3 * interquartile_range)) - extreme_count
    return {"outlier": outlier_count, "extreme": extreme_count}


def _declare_outlier_measures(severity: str, distance_text: str) -> None:
    """Declare the count and the fraction for one key of `count_outlying_targets`."""
    subject = f"targets {distance_text} interquartile ranges beyond a quartile"
    study_measure(
        f"general.n_{severity}s",
        count_outlying_targets,
        meaning=f"The number of {subject}.",
        tasks=REGRESSION,
    )(lambda counts: counts[severity])
    study_measure(
        f"general.{severity}_fraction",
        count_outlying_targets,
        get_source_rows,
        meaning=f"The fraction of {subject}.",
        tasks=REGRESSION,
    )(lambda counts, sample: counts[severity] / len(sample))


_declare_outlier_measures("outlier", "3 to 6")
_declare_outlier_measures("extreme", "more than 6")


@intermediate(get_source_rows)
def compute_class_proportions(sample: Sample) -> FloatArray:
    """Compute the fraction of rows in each class, in ascending order."""
    return np.sort(np.bincount(sample.labels)) / len(sample)


@statlog_measure("general.n_classes", compute_class_proportions, tasks=CLASSIFICATION)
def count_classes(proportions: FloatArray) -> float:
    """The number of classes."""
    return len(proportions)


@statlog_measure("general.majority_fraction", compute_class_proportions, tasks=CLASSIFICATION)
def get_majority_fraction(proportions: FloatArray) -> float:
    """The fraction of rows in the most frequent class."""
    return float(proportions[-1])


@statlog_measure("general.minority_fraction", compute_class_proportions, tasks=CLASSIFICATION)
def get_minority_fraction(proportions: FloatArray) -> float:
    """The fraction of rows in the least frequent class."""
    return float(proportions[0])


@statlog_measure("general.class_entropy", compute_class_proportions, tasks=CLASSIFICATION)
def compute_class_entropy(proportions: FloatArray) -> float:
    """The entropy of the classes, in bits."""
    return compute_entropy(proportions)


@measure("general.n_small_classes", get_source_rows, tasks=CLASSIFICATION, citation=PYMFE)
def count_small_classes(sample: Sample) -> float:
    """The number of classes with fewer than 15 rows."""
    return int((np.bincount(sample.labels) < 15).sum())


@vector_measure(
    "general.class_share", compute_class_proportions, tasks=CLASSIFICATION, citation=RIVOLLI
)
def get_class_proportions(proportions: FloatArray) -> FloatArray:
    """Each class's fraction of the rows."""
    return proportions
