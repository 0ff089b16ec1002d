"""Notes on the properties of a table that can mislead a learner or its user."""

from collections.abc import Iterator

import numpy as np

from sizeup.data.notes import Note
from sizeup.data.table import Table
from sizeup.io.leakage import find_leaking_features
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT, count_folds
from sizeup.preprocessing.encoding import MAX_INDICATORS
from sizeup.utils.arrays import FloatArray, compute_scale_factors, sample_row_indices
from sizeup.utils.formatting import format_count, quote, quote_list

_SAMPLE_ROW_COUNT = 2000
_MIN_RELIABLE_ROW_COUNT = 30
_IMBALANCE_THRESHOLD = 10
_MAX_COMPARISONS_PER_COLUMN = 20
_MISSING_SENTINEL = 9.0
"""Outside [-1, 1], the range of a normalised column."""


def diagnose_table(table: Table) -> list[Note]:
    """Run every check, and return their notes."""
    return [
        *_check_leakage(table),
        *_check_duplicate_columns(table),
        *_check_missing_values(table),
        *_check_level_counts(table),
        *_check_duplicate_rows(table),
        *_check_class_sizes(table),
        *_check_dimensions(table),
    ]


def _sample_rows(table: Table) -> tuple[FloatArray, FloatArray]:
    if table.n_rows <= _SAMPLE_ROW_COUNT:
        return table.values, table.y
    row_indices = sample_row_indices(table.n_rows, _SAMPLE_ROW_COUNT)
    return np.asfortranarray(table.values[row_indices]), table.y[row_indices]


def _check_leakage(table: Table) -> Iterator[Note]:
    if table.target is None:
        return
    message = (
        f"determines the target {quote(table.target)}: a likely leak. It is kept; "
        "drop it if it is not known at the time of prediction."
    )
    sample_values, sample_y = _sample_rows(table)
    for feature in find_leaking_features(table, sample_values, sample_y):
        yield Note("leak", message, feature.name)


def _check_duplicate_columns(table: Table) -> Iterator[Note]:
    features = table.schema.features
    sample_values, _ = _sample_rows(table)
    signatures = _normalise_columns(sample_values).round(5) + 0.0  # Converts -0.0 to 0.0.
    indices_by_signature: dict[bytes, list[int]] = {}
    for index, signature in enumerate(signatures.T):
        candidate_indices = indices_by_signature.setdefault(signature.tobytes(), [])
        for earlier_index in candidate_indices[:_MAX_COMPARISONS_PER_COLUMN]:
            pair = table.values[:, [earlier_index, index]]
            is_equal = np.array_equal(pair[:, 0], pair[:, 1], equal_nan=True)
            if is_equal or _is_rescaled_pair(pair):
                earlier_name = quote(features[earlier_index].name)
                qualifier = "" if is_equal else ", except for its units"
                message = f"is a copy of {earlier_name}{qualifier}. Both are kept."
                yield Note("copy", message, features[index].name)
                break
        else:
            candidate_indices.append(index)


def _is_rescaled_pair(pair: FloatArray) -> bool:
    """Return whether two columns are equal up to an affine map, in too many rows for chance."""
    if len(pair) < 10:
        return False
    first, second = _normalise_columns(pair).T
    return np.allclose(first, second)


def _normalise_columns(values: FloatArray) -> FloatArray:
    """Remove the scale, offset and sign of each column."""
    normalised = values / compute_scale_factors(values)
    missing_mask = np.isnan(normalised)
    column_indices = np.arange(values.shape[1])
    first_observed_rows = missing_mask.argmin(axis=0)
    normalised -= normalised[first_observed_rows, column_indices]
    normalised[missing_mask] = 0
    first_nonzero_rows = (normalised != 0).argmax(axis=0)
    first_nonzero_values = normalised[first_nonzero_rows, column_indices]
    ranges = np.ptp(normalised, axis=0)
    divisors = np.where(ranges > 0, ranges, 1.0)
    normalised /= np.copysign(divisors, first_nonzero_values)
    normalised[missing_mask] = _MISSING_SENTINEL
    return normalised


def _check_missing_values(table: Table) -> Iterator[Note]:
    for feature, values in zip(table.schema.features, table.values.T, strict=True):
        missing_count = np.count_nonzero(np.isnan(values))
        if not missing_count:
            continue
        if feature.is_categorical:
            treatment = "Missing values are one more level."
        else:
            treatment = "Missing values are imputed with the median."
        is_negligible = 1000 * missing_count < table.n_rows
        percentage = "<0.1%" if is_negligible else f"{missing_count / table.n_rows:.1%}"
        count_text = format_count(missing_count, "row")
        message = f"is missing in {count_text} ({percentage}); no row is left out."
        yield Note("missing", message, feature.name, treatment)


def _check_level_counts(table: Table) -> Iterator[Note]:
    for feature in table.schema.features:
        if len(feature.levels) > MAX_INDICATORS:
            message = (
                f"has {len(feature.levels):,} levels; "
                f"all but the {MAX_INDICATORS - 1} most frequent share one indicator."
            )
            yield Note("levels", message, feature.name)


def _check_duplicate_rows(table: Table) -> Iterator[Note]:
    if table.groups is None:
        return
    group_count = int(table.groups.max()) + 1
    duplicate_count = table.n_rows - group_count
    yield Note(
        "repeats",
        f"{duplicate_count:,} rows repeat the inputs of another, far more than expected by chance. "
        "They are kept, and duplicates share a fold so that memorising them lowers no error.",
    )


def _check_class_sizes(table: Table) -> Iterator[Note]:
    if table.task != "classification":
        return
    labels = table.y.astype(np.int64)
    class_sizes = np.bincount(labels)
    max_size = class_sizes.max()
    min_size = class_sizes.min()
    if max_size >= _IMBALANCE_THRESHOLD * min_size:
        majority_class = quote(table.classes[class_sizes.argmax()])
        minority_class = quote(table.classes[class_sizes.argmin()])
        baseline_error = 1 - max_size / table.n_rows
        message = (
            f"is imbalanced: {majority_class} has {max_size:,} rows and {minority_class} has "
            f"{min_size:,}. Always predicting the majority class is wrong on "
            f"{baseline_error:.1%} of rows."
        )
        yield Note("imbalance", message, table.target)

    sizes_by_class = zip(table.classes, class_sizes, strict=True)
    rare_classes = [name for name, size in sizes_by_class if size < DEFAULT_FOLD_COUNT]
    if not rare_classes:
        return
    fold_count = count_folds(labels)
    if fold_count < DEFAULT_FOLD_COUNT:
        treatment = f"Folds are reduced to {fold_count}"
    else:
        treatment = "Some folds test none of them"
    if min_size == 1:
        treatment += ", and a class of one row is never tested"
    message = (
        f"has rare classes, with fewer than {DEFAULT_FOLD_COUNT} rows: {quote_list(rare_classes)}."
    )
    yield Note("rare", message, table.target, f"{treatment}.")


def _check_dimensions(table: Table) -> Iterator[Note]:
    row_text = format_count(table.n_rows, "row")
    if table.n_rows < _MIN_RELIABLE_ROW_COUNT:
        yield Note("few_rows", f"With only {row_text}, estimates are unreliable.")
    if table.n_features >= table.n_rows:
        consequences = {
            "classification": ", so linear separability is automatic and uninformative",
            "regression": ", so a linear model fits any target exactly",
        }
        consequence = consequences.get(table.task, "")
        column_text = format_count(table.n_features, "column")
        yield Note("wide", f"The table is wide, with {column_text} for {row_text}{consequence}.")
