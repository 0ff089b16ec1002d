"""Samples of a typed table, in a canonical order that is independent of the file's.

Rows, columns, levels and classes are ordered by their content and a seed. So ties, folds and
random choices are the same however a file is sorted, named, spelled or scaled.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b

import numpy as np
import pandas as pd

from sizeup.data.target import SUPERVISED_TASKS, Task
from sizeup.utils.arrays import (
    BoolArray,
    FloatArray,
    HashArray,
    IntArray,
    compute_dense_ranks,
    hash_splitmix64,
)

MAX_CANONICAL_ROWS = 50_000
"""A larger table is first subsampled at random, since ranking every column would take seconds."""
_MIN_ROWS_PER_CLASS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Typed values without names. `row_indices` holds each row's index in its table."""

    task: Task
    values: FloatArray
    categorical: BoolArray
    y: FloatArray
    groups: IntArray | None
    row_indices: IntArray
    true_codes: FloatArray | None = None
    """The code of true in each boolean column, and NaN in other columns. None without booleans."""
    date_mask: BoolArray | None = None
    """Which columns hold days since 1970. None without dates."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def labels(self) -> IntArray:
        """The class of each row, counted from 0."""
        return self.y.astype(np.int64)

    @property
    def n_classes(self) -> int:
        return int(self.y.max()) + 1 if self.task == "classification" else 0

    @property
    def date_indices(self) -> tuple[int, ...]:
        """The columns whose weekday a learner may use. A clusterer uses none."""
        if self.date_mask is None or self.task not in SUPERVISED_TASKS:
            return ()
        return tuple(np.flatnonzero(self.date_mask).tolist())

    def take_rows(self, indices: IntArray) -> Sample:
        """Return the rows at `indices`."""
        groups = None if self.groups is None else self.groups[indices]
        return replace(
            self,
            values=self.values[indices],
            y=self.y[indices],
            groups=groups,
            row_indices=self.row_indices[indices],
        )

    def subsample_in_canonical_order(self, max_rows: int | None, seed: int) -> Sample:
        """Draw at most `max_rows` rows, stratified by class, in an order set by their content."""
        row_count = len(self) if max_rows is None else min(max_rows, len(self))
        rng = np.random.default_rng(seed)
        candidate_count = max(row_count, MAX_CANONICAL_ROWS)
        candidates = self.take_rows(
            self._select_stratified(rng.permutation(len(self)), candidate_count)
        )
        signatures = list(
            map(_compute_signature, candidates.values.T, candidates.categorical, strict=True)
        )
        content_order = np.argsort(candidates._hash_rows(signatures), kind="stable")
        order = candidates._select_stratified(rng.permutation(content_order), row_count)
        reusable_signatures = None
        if row_count == len(candidates):  # Ranks stay valid only if no row is dropped.
            reusable_signatures = (signature[order] for signature in signatures)
        return candidates.take_rows(order)._sort_columns_and_codes(reusable_signatures)

    def draw_rows(self, row_count: int, seed: int) -> Sample:
        """Draw at most `row_count` rows at random, stratified by class. No column is ranked."""
        order = np.random.default_rng(seed).permutation(len(self))
        return self.take_rows(self._select_stratified(order, row_count))

    def take_columns(self, column_indices: IntArray) -> Sample:
        """Return the same rows with only the columns at `column_indices`."""
        return replace(
            self,
            values=self.values[:, column_indices],
            categorical=self.categorical[column_indices],
            true_codes=None if self.true_codes is None else self.true_codes[column_indices],
            date_mask=None if self.date_mask is None else self.date_mask[column_indices],
        )

    def compute_fingerprint(self) -> str:
        """Hash the content. The digest identifies stored tables, so its input must not change."""
        values = self.values
        if self.categorical.any():  # The order of a column's levels is not content.
            values = values.copy(order="F")
            for index in np.flatnonzero(self.categorical):
                values[:, index] = _renumber_by_appearance(values[:, index])
        digest = blake2b(self.task.encode(), digest_size=16)
        for array in (values.T, self.categorical, self.y, self.groups):
            if array is not None:
                digest.update(np.nan_to_num(np.ascontiguousarray(array, "<f8"), nan=np.inf).data)
        return digest.hexdigest()

    def _select_stratified(self, order: IntArray, row_count: int) -> IntArray:
        """Select `row_count` early items of `order`, keeping class proportions and rare classes."""
        if row_count >= len(order) or self.task != "classification":
            return order[:row_count]
        labels = self.labels[order]
        ranks_in_class = pd.Series(labels).groupby(labels).cumcount().to_numpy()
        quantiles = (ranks_in_class + 0.5) / np.bincount(labels)[labels]
        is_guaranteed = ranks_in_class < _MIN_ROWS_PER_CLASS
        priorities = np.where(is_guaranteed, ranks_in_class - _MIN_ROWS_PER_CLASS, quantiles)
        selected_positions = np.argsort(priorities, kind="stable")[:row_count]
        return order[np.sort(selected_positions)]

    def _hash_rows(self, signatures: list[HashArray]) -> HashArray:
        """Hash each row by a sum over its columns, so that their order has no effect."""
        target_signature = _compute_signature(self.y, self.task == "classification")
        hashes = hash_splitmix64(hash_splitmix64(target_signature))
        for signature in signatures:
            hashes += hash_splitmix64(signature)
        return hashes

    def _sort_columns_and_codes(self, signatures: Iterator[HashArray] | None) -> Sample:
        """Order the columns by content, and number levels, classes and groups by appearance."""
        values = np.array(self.values, order="F")
        true_codes = None if self.true_codes is None else self.true_codes.copy()
        sort_keys = []
        for index, column in enumerate(values.T):
            is_categorical = bool(self.categorical[index])
            signature = next(signatures) if signatures else None
            if is_categorical:
                codes = _renumber_by_appearance(column)
                if true_codes is not None and not np.isnan(true_codes[index]):
                    # No row has the code -1, which is right for a sample without a true value.
                    true_codes[index] = codes[column == true_codes[index]].max(initial=-1)
                column[:] = codes
            if signature is None or is_categorical:
                signature = _compute_signature(column, is_categorical=False)
            digest = blake2b(np.ascontiguousarray(signature, "<u8").data, digest_size=8).digest()
            sort_keys.append((is_categorical, digest))
        order = sorted(range(len(sort_keys)), key=sort_keys.__getitem__)
        return replace(
            self,
            values=values[:, order],
            categorical=self.categorical[order],
            true_codes=None if true_codes is None else true_codes[order],
            date_mask=None if self.date_mask is None else self.date_mask[order],
            y=_renumber_by_appearance(self.y) if self.task == "classification" else self.y,
            groups=None if self.groups is None else pd.factorize(self.groups)[0].astype(np.int64),
        )


def _compute_signature(column: FloatArray, is_categorical: bool) -> HashArray:
    """Return each value's rank, or its level's frequency. Units and names affect neither."""
    signature = compute_dense_ranks(column)
    if is_categorical:
        signature = np.bincount(signature)[signature]
    return (signature + 1).view(np.uint64)


def _renumber_by_appearance(codes: FloatArray) -> FloatArray:
    new_codes, _ = pd.factorize(codes)
    return np.where(new_codes < 0, np.nan, new_codes)
