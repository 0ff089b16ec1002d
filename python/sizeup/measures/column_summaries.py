"""Summaries of single columns, for rules that test whether a table has a certain column."""

from collections.abc import Iterator

import numpy as np

from sizeup.data.sample import Sample
from sizeup.preprocessing.encoding import to_level_codes
from sizeup.utils.arrays import (
    FloatArray,
    IntArray,
    compute_explained_fraction,
    standardise_columns,
)

VERSION = 1
MAX_COLUMN_COUNT = 30
"""Only the most relevant columns of a wider table are summarised."""


def compute_column_summaries(sample: Sample) -> Iterator[tuple[int, str, float]]:
    """Yield the column index, name and value of each summary."""
    if sample.task == "classification":
        labels = sample.labels
    else:  # The deciles of the target serve as classes.
        labels = np.sort(sample.y).searchsorted(sample.y) * 10 // len(sample)
    relevance = np.array(
        [
            _compute_relevance(column, is_categorical, labels)
            for column, is_categorical in zip(sample.values.T, sample.categorical, strict=True)
        ]
    )
    most_relevant_first = np.argsort(-relevance.round(9), kind="stable")
    for index in most_relevant_first[:MAX_COLUMN_COUNT].tolist():
        yield index, "relevance", float(relevance[index])
        summaries = _summarise_column(sample.values[:, index], sample.categorical[index])
        for name, value in summaries.items():
            yield index, name, float(value)


def _summarise_column(column: FloatArray, is_categorical: bool) -> dict[str, float]:
    present_values = column[~np.isnan(column)]
    distinct_count = len(np.unique(present_values))
    summaries = {"missing": 1 - len(present_values) / len(column)}
    if is_categorical:
        summaries["levels"] = distinct_count
        return summaries
    summaries["distinct"] = distinct_count
    if distinct_count > 2:
        z_scores = standardise_columns(present_values) * np.sqrt(len(present_values))
        summaries["skewness"] = abs((z_scores**3).mean())
        summaries["kurtosis"] = (z_scores**4).mean()
    return summaries


def _compute_relevance(column: FloatArray, is_categorical: bool, labels: IntArray) -> float:
    """Compute the between-class fraction of variance; for a category, of a frequent level."""
    if is_categorical:
        codes = to_level_codes(column)
        most_frequent = np.argsort(-np.bincount(codes), kind="stable")[:5]
        indicators = (codes[:, None] == most_frequent).astype(float)
        return float(compute_explained_fraction(indicators, labels).max())
    present_mask = ~np.isnan(column)
    if not present_mask.any():
        return 0.0
    standardised = standardise_columns(column[present_mask])[:, None]
    return float(compute_explained_fraction(standardised, labels[present_mask])[0])
