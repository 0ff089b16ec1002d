"""Rules that predict an event from the recent trends of numeric time series."""

from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.rules.associations import association_rules
from sizeup.rules.items import Items
from sizeup.rules.rule import Rules
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import BoolArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote
from sizeup.utils.validation import check_count, check_number

_NO_EVENT_LABELS = {"0", "false", "no", "n", "f", "off"}


@entry_point
def event_rules(
    table: TableLike,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    delay: int = 3,
    flat: float = 0.5,
    min_support: float = 5,
    min_confidence: float = 0.5,
    max_length: int = 3,
    **read_options: Unpack[ReadOptions],
) -> Rules:
    """Find rules such as "IF pressure rose 2 steps before THEN alarm".

    Parameters
    ----------
    table : Table or any source of `sizeup.read`
        Numeric series in columns, with a row for each time step in chronological order.
    y, target, task : default=None
        As in `sizeup.read`. The target is true, yes or 1 where the event occurs.
    delay : int, default=3
        The maximum number of steps between a trend and the event.
    flat : float, default=0.5
        A change of at most this many standard deviations of its series' changes counts as flat.
    min_support, min_confidence, max_length
        As in `association_rules`.
    **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    rules : Rules
        In descending order of the phi coefficient.

    Raises
    ------
    InputError
        If the target is not binary or has missing values, no column is numeric, or there are too
        few rows for `delay`.
    """
    check_count("delay", delay, 1)
    check_number("flat", flat, 0)
    table = resolve_table(table, y, target=target, task=task, **read_options)
    event_mask = _compute_event_mask(table)
    is_numeric = [feature.column_type == "number" for feature in table.schema.features]
    if not any(is_numeric) or table.n_rows <= delay + 1:
        raise InputError(
            f"event_rules requires a numeric column and more than delay + 1 = {delay + 1} rows."
        )
    X, _ = table.split()
    indicators = _build_trend_indicators(X.loc[:, is_numeric], delay, flat)
    indicators[str(table.target)] = event_mask
    complete_rows = pd.DataFrame(indicators, table.index).iloc[delay + 1 :]
    items = Items.from_indicators(complete_rows)
    items = replace(items, targets=[len(indicators) - 1], notes=table.notes)
    rules = association_rules(
        items, min_support, min_confidence, max_length=max_length, improvement=0.02
    )
    return replace(rules.sort("phi"), title=f"What comes before {quote(table.target)}")


def _compute_event_mask(table: Table) -> BoolArray:
    is_event = [label.casefold() not in _NO_EVENT_LABELS for label in table.classes]
    if sorted(is_event) != [False, True]:
        raise InputError(f"The target {quote(table.target)} must be 0 and 1, or no and yes.")
    if any(note.kind == "unlabelled" for note in table.notes):
        raise InputError(
            f"The target {quote(table.target)} has missing values. Use 0 where no event occurs."
        )
    return np.array(is_event)[table.y.astype(int)]


def _build_trend_indicators(series: pd.DataFrame, delay: int, flat: float) -> dict[str, BoolArray]:
    """Build a mask for each series, trend and lag, keyed by the text of its condition."""
    changes = series.diff()
    tolerance = flat * changes.std()
    trends = {
        "rose": changes > tolerance,
        "fell": changes < -tolerance,
        "was flat": changes.abs() <= tolerance,
    }
    indicators = {}
    for trend, masks in trends.items():
        for name in masks:
            lagged_masks = [
                masks[name].shift(lag, fill_value=False).to_numpy() for lag in range(1, delay + 1)
            ]
            for lag, mask in enumerate(lagged_masks, 1):
                indicators[f"{name} {trend} {format_count(lag, 'step')} before"] = mask
            for lag in range(2, delay + 1):
                indicators[f"{name} {trend} within {lag} steps"] = np.any(
                    lagged_masks[:lag], axis=0
                )
    return indicators
