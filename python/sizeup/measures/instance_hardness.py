"""`row_hardness`: how hard each row is to predict, which points to doubtful labels."""

from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.measures.engine.cache import IntermediateCache, MeasureRequest, sampled_rows
from sizeup.measures.intermediates.geometry import compute_boundary_mask, requested_geometry
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import compute_std
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError


@entry_point
def row_hardness(
    table: TableLike,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    distance: str = "gower",
    seed: int = 0,
    n_jobs: int | None = None,
    **read_options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Compute how hard each row is to predict from its neighbours.

    All rows are used, however many there are.

    Parameters
    ----------
    table, y, target, task, distance, seed, n_jobs, **read_options
        As in :func:`sizeup.profile`.

    Returns
    -------
    hardness : pandas.DataFrame
        Indexed like the input, without the rows whose target is missing. For classification:

        - `enemy_ratio`: the distance to the nearest row of the same class, over the sum of that
          and the distance to the nearest row of another class. 1 is hardest.
        - `on_boundary`: whether the minimum spanning tree joins the row to another class.
        - `misclassified`: whether its nearest neighbour is of another class.
        - `nearest_enemy`: the index of the nearest row of another class.

        For regression:

        - `neighbour_gap`: the difference from the nearest neighbour's target, in standard
          deviations.
        - `neighbour`: the index of that neighbour.

    Raises
    ------
    InputError
        If the table has no target.
    """
    table = resolve_table(table, y, target=target, task=task, **read_options)
    if table.task == "unsupervised":
        raise InputError("row_hardness needs a target: pass target, the column to predict, or y.")
    request = MeasureRequest.from_arguments(table.to_sample(), None, seed, n_jobs, distance)
    cache = IntermediateCache(request)
    sample = cache.get_value(sampled_rows)
    neighbours = cache.get_value(requested_geometry.neighbours)
    index = table.index[sample.row_indices]
    columns: dict[str, object]
    if table.task == "regression":
        targets = sample.y / compute_std(sample.y)
        columns = {
            "neighbour_gap": np.abs(targets - targets[neighbours.same_class_indices]),
            "neighbour": list(index[neighbours.same_class_indices]),
        }
    else:
        distance_sums = neighbours.same_class_distances + neighbours.enemy_distances
        with np.errstate(invalid="ignore"):
            ratios = 1 - neighbours.enemy_distances / distance_sums
        edges = cache.get_value(requested_geometry.edges)
        columns = {
            # The ratio is 0 / 0 for a row with duplicates in its own class and in another.
            "enemy_ratio": np.nan_to_num(ratios, nan=0.5),
            "on_boundary": compute_boundary_mask(edges, sample),
            "misclassified": neighbours.misclassified,
            "nearest_enemy": list(index[neighbours.enemy_indices]),
        }
    input_order = np.argsort(sample.row_indices)
    return pd.DataFrame(columns, index=index).iloc[input_order]
