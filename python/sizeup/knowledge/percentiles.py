"""The percentile ranks of a table's measures among the data sets of a knowledge base."""

import numpy as np
import pandas as pd

from sizeup.datasets.collection import ARTIFICIAL_COLLECTIONS
from sizeup.knowledge.reader import KnowledgeBase

_SIZE_DEPENDENT_PATTERN = r"general\.(.*_per_row|n_outliers|n_extremes)"
"""A knowledge base measures a sample of a large table, which changes these measures."""


def compute_percentiles(values: pd.Series, table_task: str, knowledge: KnowledgeBase) -> pd.Series:
    """Return each measure's percentile rank among the real data sets of the same task."""
    task = None if table_task == "unsupervised" else table_task
    reference = _read_reference_measures(knowledge, task)
    values = values.dropna()
    available_names = reference.columns[reference.notna().any()]
    names = values.index.intersection(available_names, sort=False)
    percentiles = {
        name: 100 * compute_fraction_below(reference[name], values[name]) for name in names
    }
    return pd.Series(percentiles, dtype=float)


def compute_fraction_below(reference_values: pd.Series, value: float) -> float:
    """Return the fraction of non-missing reference values below `value`. A tie counts one half."""
    observed = reference_values.dropna().to_numpy()
    return float(np.mean((observed < value) + (observed == value) / 2))


def _read_reference_measures(knowledge: KnowledgeBase, task: str | None) -> pd.DataFrame:
    """Return the measures of the real data sets, or of all data sets if none is real."""
    datasets = knowledge.datasets(task)
    measures = knowledge.measures(task)
    is_size_dependent = measures.columns.astype(str).str.fullmatch(_SIZE_DEPENDENT_PATTERN)
    measures = measures.loc[:, ~is_size_dependent]
    measures["general.n_rows"] = datasets["n_rows"]
    measures["general.features_per_row"] = datasets["n_features"] / datasets["n_rows"]
    is_artificial = datasets["collection"].isin(ARTIFICIAL_COLLECTIONS)
    is_reference = ~is_artificial & (datasets["task"] != "clustering")
    if is_reference.any():
        return measures[is_reference.reindex(measures.index)]
    return measures
