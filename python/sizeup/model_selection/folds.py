"""Cross-validation folds: stratified, and with duplicate rows in the same fold."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sizeup.data.sample import Sample
from sizeup.utils.arrays import BoolArray, IntArray

DEFAULT_FOLD_COUNT = 5
ALWAYS_TRAIN = -1
"""The fold of a row that is in every training set."""


def count_folds(strata: IntArray, max_fold_count: int = DEFAULT_FOLD_COUNT) -> int:
    """Count the folds that can each hold two strata, or two items if there is one stratum."""
    stratum_sizes = np.sort(np.bincount(strata))
    fold_count = stratum_sizes[-2] if len(stratum_sizes) > 1 else stratum_sizes[-1] // 2
    return int(np.clip(fold_count, 2, max_fold_count))


def assign_stratified_folds(strata: IntArray, fold_count: int) -> IntArray:
    """Assign items, already shuffled, to folds round-robin within each stratum.

    The only member of a class is never tested: a model cannot predict a class it has not seen.
    """
    order = np.argsort(strata, kind="stable")
    stratum_sizes = np.bincount(strata)
    tested_indices = order[stratum_sizes[strata[order]] > 1]
    folds = np.full(len(strata), ALWAYS_TRAIN)
    folds[tested_indices] = np.arange(len(tested_indices)) % fold_count
    return folds


def assign_folds(sample: Sample, max_fold_count: int = DEFAULT_FOLD_COUNT) -> IntArray:
    """Assign a fold to each row of a sample in canonical order."""
    groups = np.arange(len(sample)) if sample.groups is None else pd.factorize(sample.groups)[0]
    group_strata = np.zeros(groups.max() + 1, dtype=np.int64)
    if sample.task == "classification":
        # The stratum of a group with several classes is its rarest class.
        classes_by_frequency = np.argsort(-np.bincount(sample.labels), kind="stable")
        rarity_ranks = np.argsort(classes_by_frequency)
        np.maximum.at(group_strata, groups, rarity_ranks[sample.labels])
    fold_count = count_folds(group_strata, max_fold_count)
    return assign_stratified_folds(group_strata, fold_count)[groups]


def iter_splits(folds: IntArray) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield the training and test row indices of each fold."""
    for fold in range(folds.max() + 1):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def assign_family_folds(
    families: pd.Series, fold_count: int, rng: np.random.Generator
) -> list[BoolArray]:
    """Return each fold's holdout mask. A fold with fewer than two training tables is skipped."""
    family_codes, family_names = pd.factorize(families)
    family_folds = rng.permutation(len(family_names)) % fold_count
    folds = family_folds[family_codes]
    return [folds == fold for fold in np.unique(folds) if np.count_nonzero(folds != fold) >= 2]


def iter_repeated_splits(
    sample: Sample, max_fold_count: int, repeat_count: int, seed: int
) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield the splits of a sample in canonical order, then of `repeat_count - 1` shuffles."""
    yield from iter_splits(assign_folds(sample, max_fold_count))
    for repeat in range(1, repeat_count):
        order = np.random.default_rng([seed, repeat]).permutation(len(sample))
        shuffled_folds = assign_folds(sample.take_rows(order), max_fold_count)
        yield from iter_splits(shuffled_folds[np.argsort(order)])
