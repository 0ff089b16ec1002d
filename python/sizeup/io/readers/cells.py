"""Converting the typed cells of a workbook to columns."""

import datetime

import numpy as np
import pandas as pd

from sizeup.data.parsing.labels import normalise_text
from sizeup.data.parsing.numbers import parse_number
from sizeup.utils.arrays import FloatArray


def format_cell(cell: object) -> str:
    """Return a cell as text. Workbooks store the integer 1 as 1.0."""
    return normalise_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def build_column(cells: tuple[object, ...], decimal: str) -> pd.Series:
    """Build a column of the cells' common type, or else of text."""
    cells = _convert_percent_texts(cells, decimal)
    cell_types = {type(cell) for cell in cells if cell != ""}
    values = [None if cell == "" else cell for cell in cells]
    if cell_types <= {float, int}:
        return pd.Series(values, dtype=float)
    if cell_types <= {datetime.date, datetime.datetime}:
        return pd.to_datetime(pd.Series(values), errors="coerce")
    if cell_types == {datetime.timedelta}:
        return pd.to_timedelta(pd.Series(values))
    texts = [cell if isinstance(cell, str | None) else format_cell(cell) for cell in values]
    return pd.Series(texts, dtype=object)


def _convert_percent_texts(cells: tuple[object, ...], decimal: str) -> tuple[object, ...]:
    """Put texts such as "12%" on the scale of the numeric cells in their column.

    A cell that displays 12% stores 0.12, and calamine does not report formats. So the text means
    0.12 too, unless the numeric cells are evidently percentages typed without the sign.
    """
    texts = [cell for cell in cells if isinstance(cell, str) and "%" in cell]
    if not texts:
        return cells
    numbers = [cell for cell in cells if isinstance(cell, int | float) and type(cell) is not bool]
    if not numbers:
        return cells
    parsed = {text: parse_number(normalise_text(text), decimal) for text in set(texts)}
    percentages: dict[object, float] = {
        text: value for text, (value, unit) in parsed.items() if unit == "%"
    }
    if not percentages:
        return cells
    values = np.array(list(percentages.values()))
    unscaled_distance = _compute_log_distance(values, numbers)
    scaled_distance = _compute_log_distance(values / 100, numbers)
    divisor = 1 if unscaled_distance < min(np.log(2), scaled_distance) else 100
    return tuple(percentages[cell] / divisor if cell in percentages else cell for cell in cells)


def _compute_log_distance(values: FloatArray, numbers: list[int | float]) -> float:
    """Compute the mean log ratio by which nonzero `values` lie outside the range of `numbers`."""
    magnitudes = np.log(np.abs(values[values != 0]))
    reference = np.log([abs(number) for number in numbers if number])
    if not len(magnitudes) or not len(reference):
        return np.inf
    clipped = magnitudes.clip(reference.min(), reference.max())
    return float(np.abs(magnitudes - clipped).mean())
