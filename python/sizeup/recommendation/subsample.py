"""The subsample of a table that is measured under a short budget."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sizeup.data.sample import Sample
from sizeup.measures.intermediates.columns import build_columns
from sizeup.measures.landmarking.folds import (
    MAX_ALL_FOLDS_ROWS,
    MAX_LANDMARK_COLUMNS,
    MAX_LANDMARK_ROWS,
)
from sizeup.utils.arrays import (
    FloatArray,
    IntArray,
    compute_explained_fraction,
    standardise_columns,
)

_ROWS_PER_COLUMN = 8
_ROWS_PER_CLASS = 10
_MAX_SCREENING_ROWS = 1000
_ENCODING_COST = 0.1
"""The cost of a column that is only encoded, relative to one that the landmarks are fitted to."""


@dataclass(frozen=True)
class Shape:
    """The numbers of rows, columns and classes of a sample. Regression has 0 classes."""

    row_count: int
    column_count: int
    class_count: int

    @classmethod
    def from_sample(cls, sample: Sample) -> Shape:
        """Return the shape that is measured without a budget."""
        return cls(min(len(sample), MAX_LANDMARK_ROWS), sample.values.shape[1], sample.n_classes)

    def limit_to(self, row_count: int) -> Shape:
        """Return a shape of at most `row_count` rows, with proportional limits on the others."""
        return Shape(
            min(self.row_count, row_count),
            min(self.column_count, row_count // _ROWS_PER_COLUMN),
            min(self.class_count, row_count // _ROWS_PER_CLASS),
        )

    @property
    def cost(self) -> float:
        """The cost of measuring, in arbitrary units. Large samples use fewer folds."""
        row_cost = min(self.row_count, (self.row_count * MAX_ALL_FOLDS_ROWS) ** 0.5)
        column_cost = (
            min(self.column_count, MAX_LANDMARK_COLUMNS) + _ENCODING_COST * self.column_count
        )
        return row_cost * (column_cost + self.class_count)


def draw_subsample(sample: Sample, shape: Shape, seed: int) -> Sample:
    """Draw random rows of random classes, and keep the most relevant columns.

    Relevance is computed on rows that are not returned, or it would bias the landmarks down.
    """
    row_indices = np.arange(len(sample))
    if shape.class_count < sample.n_classes:
        shuffled_labels = np.random.default_rng([seed, 2]).permutation(sample.labels)
        retained_classes = pd.unique(shuffled_labels)[: shape.class_count]
        row_indices = np.flatnonzero(np.isin(sample.labels, retained_classes))
    # Rows are drawn from a view without columns, so that only the drawn ones are copied.
    candidates = replace(sample.take_columns(np.arange(0)), row_indices=np.arange(len(sample)))
    candidates = candidates.take_rows(row_indices)
    if shape.column_count == sample.values.shape[1]:
        return sample.take_rows(candidates.draw_rows(shape.row_count, seed).row_indices)
    screening_count = min(len(candidates) // 2, shape.row_count, _MAX_SCREENING_ROWS)
    drawn = candidates.draw_rows(shape.row_count + screening_count, seed)
    screening_indices = drawn.draw_rows(screening_count, seed).row_indices
    column_indices = _rank_columns(sample.take_rows(screening_indices))[: shape.column_count]
    retained_indices = np.setdiff1d(drawn.row_indices, screening_indices)
    return sample.take_rows(retained_indices).take_columns(column_indices)


def _rank_columns(sample: Sample) -> IntArray:
    """Return the column indices by descending squared correlation with the target."""
    columns = build_columns(sample)
    if sample.task == "classification":
        explained = compute_explained_fraction(columns.values, sample.labels)
    else:
        explained = (standardise_columns(sample.y) @ standardise_columns(columns.values)) ** 2
    relevance: FloatArray = np.empty(sample.values.shape[1])
    relevance[~sample.categorical] = explained[: np.count_nonzero(~sample.categorical)]
    relevance[sample.categorical] = [explained[block].max() for block in columns.categories]
    return np.argsort(-relevance, kind="stable")
