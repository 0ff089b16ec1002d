"""Finding the rows or columns of a score table that summarise the others.

A name only makes one a candidate, since a linkage may be called "average" and a baseline "mean".
Its values must also equal the statistic.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from sizeup.utils.arrays import FloatArray

type Bounds = tuple[pd.Series, pd.Series]
"""The lowest and highest value that a statistic may have, for each column."""

_MIN_MATCHING_FRACTION = 0.8
_MAX_DECIMAL_COUNT = 12


def _compute_rounding_unit(values: FloatArray) -> FloatArray:
    """Return the value of the last decimal place that each column uses."""
    units = np.zeros(values.shape[1:])
    for decimal_count in range(_MAX_DECIMAL_COUNT, -1, -1):
        is_rounded = np.isclose(values, values.round(decimal_count), 1e-13, 0, equal_nan=True)
        units = np.where(is_rounded.all(axis=0), 10.0**-decimal_count, units)
    return units


def _add_rounding_margin(statistic: pd.Series, scores: pd.DataFrame, term_count: int = 1) -> Bounds:
    """Bound a statistic that may have been computed before the scores were rounded."""
    margin = _compute_rounding_unit(scores.to_numpy()) * term_count / 2
    return statistic - margin, statistic + margin


def _bound_centres(scores: pd.DataFrame) -> Iterator[Bounds]:
    yield _add_rounding_margin(scores.mean(), scores)
    yield _add_rounding_margin(scores.median(), scores)
    yield _add_rounding_margin(scores.dropna().mean(), scores)
    yield _add_rounding_margin(scores.fillna(0).mean(), scores)
    logarithms = scores.where(scores > 0).apply(np.log)
    yield _add_rounding_margin(logarithms.mean().apply(np.exp), scores)


def _bound_totals(scores: pd.DataFrame) -> Iterator[Bounds]:
    yield _add_rounding_margin(scores.sum(), scores, len(scores))
    yield _add_rounding_margin(scores.mean(), scores)


def _bound_extremes(scores: pd.DataFrame) -> Iterator[Bounds]:
    yield _add_rounding_margin(scores.min(), scores)
    yield _add_rounding_margin(scores.max(), scores)


def _bound_deviations(scores: pd.DataFrame) -> Iterator[Bounds]:
    for statistic in (scores.std, scores.var, scores.sem):
        for ddof in (0, 1):
            yield _add_rounding_margin(statistic(ddof=ddof), scores)


def _bound_wins(scores: pd.DataFrame) -> Iterator[Bounds]:
    for best in (scores.min(axis=1), scores.max(axis=1)):
        is_best = scores.eq(best, axis=0)
        yield is_best[is_best.sum(axis=1) == 1].sum(), is_best.sum()


def _bound_ranks(scores: pd.DataFrame) -> Iterator[Bounds]:
    """Bound mean ranks, rank sums and ranks of the means, under any treatment of ties."""
    for ascending in (True, False):
        low = scores.rank(axis=1, method="dense", ascending=ascending, na_option="bottom")
        high = scores.rank(axis=1, method="max", ascending=ascending, na_option="bottom")
        yield low.mean(), high.mean()
        yield low.sum(), high.sum()
        for totals in (scores.mean(), low.mean() + high.mean()):
            yield (
                totals.rank(method="dense", ascending=ascending),
                totals.rank(method="max", ascending=ascending),
            )
        # The rank of one algorithm among the others, as a paper reports for its own.
        low = scores.rank(method="dense", ascending=ascending)
        high = scores.rank(method="max", ascending=ascending)
        for index in (0, -1):
            yield low.iloc[index], high.iloc[index]


_BOUNDS_BY_NAME_PATTERN: dict[str, Callable[[pd.DataFrame], Iterator[Bounds]]] = {
    r"(geo|g)?means?|avg|ave|averages?|median|overall|moyenne|mittelwert|m[eé]dia": _bound_centres,
    r"totals?|sum|overall": _bound_totals,
    r"best|worst|min(imum)?|max(imum)?|oracle|vbs": _bound_extremes,
    r"std|sd|st(d)?dev|deviation|variance|sem": _bound_deviations,
    r"wins?|best": _bound_wins,
    r"rank(s|ing)?": _bound_ranks,
}
_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*")
_SUMMARY_WORD = re.compile("|".join(_BOUNDS_BY_NAME_PATTERN), re.IGNORECASE)


def is_named_as_summary(name: object) -> bool:
    """Return whether a name has a word such as "mean", "total" or "rank"."""
    return any(map(_SUMMARY_WORD.fullmatch, set(_WORD.findall(str(name)))))


def find_summary_rows(scores: pd.DataFrame) -> list[int]:
    """Return the indices of the rows that are named as a summary and have its values."""
    is_candidate = np.array([is_named_as_summary(name) for name in scores.index], bool)
    is_data = np.ones(len(scores), bool)
    indices = np.arange(len(scores))
    section_start = 0
    summary_indices = []
    for index in np.flatnonzero(is_candidate).tolist():
        is_other = is_data & (indices != index)
        is_earlier = is_data & (indices < index)
        # It may cover the whole table, the rows above it, or those since the last summary.
        masks = [~is_candidate, is_other, is_earlier, is_earlier & (indices >= section_start)]
        if any(
            is_summary(str(scores.index[index]), scores.iloc[index], scores[mask])
            for mask in np.unique(masks, axis=0)
        ):
            summary_indices.append(index)
            is_data[index] = False
            section_start = index
    return summary_indices


def is_summary(name: str, row: pd.Series, scores: pd.DataFrame) -> bool:
    """Return whether `row` is the statistic of `scores` that `name` denotes, up to rounding."""
    is_present = row.notna()
    if len(scores) < 2 or not is_present.any():
        return False
    margin = _compute_rounding_unit(scores.to_numpy()) / 2
    row_margin = _compute_rounding_unit(row.to_numpy()) / 2
    if row.nunique() == 1:  # A constant such as 0.5 or 1 does not show its number of decimals.
        row_margin = np.asarray(margin.min())
    words = _WORD.findall(name)
    for pattern, bound_statistic in _BOUNDS_BY_NAME_PATTERN.items():
        if not any(re.fullmatch(pattern, word, re.IGNORECASE) for word in words):
            continue
        is_count = bound_statistic in (_bound_wins, _bound_ranks)
        rounding = np.minimum(row_margin, 0.05) if is_count else np.maximum(row_margin, margin)
        tolerance = 1e-7 * row.abs() + rounding
        for low, high in bound_statistic(scores):
            is_match = row.between(low - tolerance, high + tolerance)
            if is_match[is_present].mean() >= _MIN_MATCHING_FRACTION:
                return True
    return False
