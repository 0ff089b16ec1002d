"""Split criteria of decision trees, evaluated for each column of a table."""

from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.io.read_options import TableLike
from sizeup.rules.discretisation import (
    DiscretisationOptions,
    DiscretisedTable,
    compute_information_gain,
    cross_tabulate,
    discretise_continuous_columns,
)
from sizeup.rules.gini import sum_of_squares
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import compute_entropy
from sizeup.utils.entry_points import entry_point


@entry_point
def split_scores(
    table: TableLike | DiscretisedTable,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    **options: Unpack[DiscretisationOptions],
) -> pd.DataFrame:
    """Score the split of each column into all of its values.

    Parameters
    ----------
    table, y, target, task, **options
        As in `discretise`. Only numeric columns with more than ten distinct values are binned.

    Returns
    -------
    scores : pandas.DataFrame
        For each column, the information `gain` in bits, the `gain_ratio`, and the decrease in the
        `gini` index.
    """
    discretised = discretise_continuous_columns(table, y=y, target=target, task=task, **options)
    target_attribute = discretised.require_target()
    scores = {}
    for attribute in discretised.attributes:
        counts = cross_tabulate(attribute, target_attribute)
        branch_sizes = counts.sum(axis=1)
        gain = compute_information_gain(counts)
        gain_ratio = gain / (compute_entropy(branch_sizes) or np.nan)
        total_squares = sum_of_squares(counts.sum(axis=0))
        within_squares = sum_of_squares(counts[branch_sizes > 0]).sum()
        gini_decrease = 2 * (total_squares - within_squares) / len(discretised.index)
        scores[attribute.column.name] = gain, gain_ratio, gini_decrease
    return pd.DataFrame(scores, ["gain", "gain_ratio", "gini"]).T
