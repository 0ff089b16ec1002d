"""Distinguishing the score columns of a table from row numbers, remarks and dataset properties."""

import re

import numpy as np
import pandas as pd

from sizeup.data.identifiers import is_named_as_identifier
from sizeup.data.parsing.labels import is_missing_marker, normalise_text
from sizeup.utils.arrays import BoolArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_ROW_NUMBER_NAME = re.compile(
    r"#|(s|sl|sr|serial|row|line|item|data ?set)? ?(no|nr|num|number|n°|#)|s/n|order", re.IGNORECASE
)
_PROPERTY_NAME = re.compile(
    r"((#|n|no|nr|nb|num|number|total) ?(of )?)?"
    r"((train(ing)?|test|data ?set|sample|numeric(al)?|nominal|categorical) ?)?"
    r"(year|size|length|(inst(ance)?|sample|example|row|record|case|obs(ervation)?|point|pattern"
    r"|feat(ure)?|attr(ib(ute)?)?|col(umn)?|var(iable)?|dim(ension(ality)?)?|label|cluster|node"
    r"|edge)s?|class(es)?|train|test)( ?count)?( \(\w\))?|# ?[a-z]+|(number|no) of .+",
    re.IGNORECASE,
)
_STATISTIC_NAME = re.compile(
    r"(adj(usted)? )?p[ -]?val(ue)?s?|imbalance( ratio)?|%? ?missing( values)?( \(?%\)?)?"
    r"|w(ins?)? ?[/-] ?(t|d|ties?|draws?) ?[/-] ?l(oss(es)?)?",
    re.IGNORECASE,
)
_REMARKS_NAME = re.compile(r"(remark|note|comment|description|reference)s?", re.IGNORECASE)
_DEVIATION_NAME = re.compile(r"(.*[ (])?(std|sd|st ?d? ?dev|stderr|sem|±)\)?( \d+)?", re.IGNORECASE)
_FAILURE = re.compile(
    r"time[d -]*(out|limit)|t/?o|m/?o|oo[mt]|tle|mle|dn[fc]|mem ?out|out of (memory|time)"
    r"|fail(ed|ure)?|err(or)?|crash(ed)?|killed|diverged|[-+]?inf|x|>.*\d.*",
    re.IGNORECASE,
)
_NUMBER = r"[-+−]?(?=[.,]?\d)\d*+(?:[., '’]\d{3}(?!\d))*+(?:[.,]\d++)?(?:[eE][-+]?\d+)? ?%?"
_ANNOTATED_NUMBER = re.compile(
    rf"(?:[*_$]*|\\\w+\{{)({_NUMBER})[*_$}}†‡•◦ ]*"
    rf"(?:(?:±|\+/?-|\$?\\pm\$?) ?{_NUMBER}|\((?:± ?)?{_NUMBER}\))?[*_$}}†‡•◦ ]*"
)
_DECIMAL_FRACTION = re.compile(r"-?\d*[.,]\d")
_MIN_COUNTER_LENGTH = 5


def _matches_name(name: object, pattern: re.Pattern[str]) -> bool:
    return bool(pattern.fullmatch(re.sub(r"[_. ]+", " ", str(name)).strip()))


def is_named_as_row_number(name: str) -> bool:
    return is_named_as_identifier(name) or _matches_name(name, _ROW_NUMBER_NAME)


def _is_named_as_property(name: str) -> bool:
    """Return whether a name is such as "year", "n_features" or "# instances"."""
    return _matches_name(name, _PROPERTY_NAME)


def is_named_as_statistic(name: object) -> bool:
    """Return whether a name is such as "p-value" or "W/T/L", which no algorithm or dataset has."""
    return _matches_name(name, _STATISTIC_NAME)


def is_named_as_remarks(name: str) -> bool:
    return _matches_name(name, _REMARKS_NAME)


def strip_annotation(cell: object) -> object:
    """Return the score of a cell such as "0.91 ± 0.02", "0.91 (2)", "0.91*" or "**0.91**"."""
    match = _ANNOTATED_NUMBER.fullmatch(normalise_text(cell)) if isinstance(cell, str) else None
    return cell if match is None else match[1].strip()


def count_cell_types(column: pd.Series) -> tuple[int, int, int]:
    """Count the distinct numbers, texts that start with a decimal fraction, and other texts.

    Missing markers and words for a failed run, such as "timeout", count as none of them.
    """
    number_count = 0
    fraction_count = 0
    text_count = 0
    for text in set(map(normalise_text, column.dropna())):
        if re.fullmatch(_NUMBER, text):
            number_count += 1
        elif _DECIMAL_FRACTION.match(text):
            fraction_count += 1
        elif not (is_missing_marker(text) or _FAILURE.fullmatch(text)):
            text_count += 1
    return number_count, fraction_count, text_count


def is_malformed_score(cell: object) -> bool:
    """Return whether an unparsed cell such as "ca. 0.9" holds a score, not a failure."""
    text = normalise_text(cell)
    words = [text, *re.findall(r"[\w/]+", text)]
    has_fraction = re.search(r"\d[.,]\d", text) is not None
    return has_fraction and not any(map(_FAILURE.fullmatch, words))


def _has_only_integers(values: pd.Series) -> bool:
    return bool(values.notna().any() and (values.dropna() % 1 == 0).all())


def is_row_number(column: pd.Series) -> bool:
    return is_named_as_row_number(str(column.name)) and _has_only_integers(column)


def may_precede_labels(column: pd.Series) -> bool:
    """Return whether a numeric column holds no scores, so that dataset names may follow it."""
    is_counter = bool((column.dropna().diff().iloc[1:] == 1).all())
    name = str(column.name)
    return is_counter or _is_named_as_property(name) or is_named_as_statistic(name)


def find_named_non_scores(numbers: pd.DataFrame) -> dict[str, str]:
    """Describe each numeric column whose name and values both indicate that it holds no scores."""
    descriptions = {}
    for index, name in enumerate(numbers.columns.tolist()):
        if is_named_as_row_number(name) and _has_only_integers(numbers[name]):
            descriptions[name] = "row numbers"
        elif is_named_as_statistic(name):
            descriptions[name] = "a statistic"
        elif _is_named_as_property(name) and _has_only_integers(numbers[name]):
            descriptions[name] = "a property of the datasets"
        elif index and _matches_name(name, _DEVIATION_NAME):
            # "knn_std" may also be an algorithm on standardised inputs.
            upper_bound = numbers.iloc[:, index - 1].abs().median() / 2
            if 0 <= numbers[name].median() < upper_bound:
                descriptions[name] = "standard deviations"
    return descriptions


def find_row_counters(numbers: pd.DataFrame) -> list[str]:
    """Return the columns of any name that number the rows of a table of fractional scores."""
    is_integer = _find_integer_columns(numbers)
    if np.count_nonzero(~is_integer) < 2:
        return []
    return [
        name
        for name in numbers.columns[is_integer]
        if _is_counter(numbers[name], numbers.loc[:, ~is_integer])
    ]


def check_scales(numbers: pd.DataFrame, better: str | None) -> None:
    """Raise `InputError` for a column whose scale is incompatible with that of the others."""
    is_integer = _find_integer_columns(numbers)
    is_among_fractions = np.count_nonzero(~is_integer) >= 2
    for name in numbers.columns[is_integer]:
        column = numbers[name]
        others = numbers.loc[:, ~is_integer] if is_among_fractions else numbers.drop(columns=name)
        if column.nunique() < 2 or others.shape[1] < 2:
            continue
        if is_among_fractions or _is_counter(column, others):
            is_in_range = column.dropna().between(others.min().min(), others.max().max())
            if is_in_range.mean() <= 0.5:
                raise _build_scale_error(column, "integers outside the range of the other scores")
    values = numbers.to_numpy()
    is_proportion = ~((values < 0) | (values > 1)).any(axis=0) & ~is_integer
    # Where lower is better, such a column may be an algorithm that diverges.
    if better == "higher" and np.count_nonzero(is_proportion) >= max(2, len(is_proportion) / 2):
        for name in numbers.columns[~is_proportion]:
            if numbers[name].median() > 2:
                raise _build_scale_error(numbers[name], "values above 1, unlike the other scores")


def _find_integer_columns(numbers: pd.DataFrame) -> BoolArray:
    values = numbers.to_numpy(dtype=float)
    return np.asarray(((values == np.floor(values)) | np.isnan(values)).all(axis=0))


def _is_counter(column: pd.Series, others: pd.DataFrame) -> bool:
    """Return whether a column counts from 0 or 1, in any order, uncorrelated with `others`."""
    ascending = np.sort(column.dropna().to_numpy())
    if len(ascending) < _MIN_COUNTER_LENGTH or ascending[0] not in (0, 1):
        return False
    is_consecutive = bool((np.diff(ascending) == 1).all())
    return is_consecutive and not _is_correlated(column, others.median(axis=1))


def _is_correlated(column: pd.Series, reference: pd.Series) -> bool:
    is_present = (column.notna() & reference.notna()).to_numpy()
    pairs = np.array([column, reference])[:, is_present]
    if pairs.shape[1] < 2 or not np.ptp(pairs, axis=1).all():
        return False
    return bool(np.corrcoef(pairs)[0, 1] > 0.9)


def _build_scale_error(column: pd.Series, description: str) -> InputError:
    return InputError(
        f"Column {quote(column.name)} holds {description} ({column.min():g} to {column.max():g}), "
        "so it may not be an algorithm. List the algorithms with columns (--columns)."
    )
