"""Selecting the scores of a knowledge base that `sizeup.compare` can test."""

import pandas as pd

from sizeup.data.notes import Note
from sizeup.datasets.collection import get_dependent_families
from sizeup.utils.formatting import format_count, quote_list


def select_comparable_scores(
    scores: pd.DataFrame, attempted_mask: pd.DataFrame, datasets: pd.DataFrame
) -> tuple[pd.DataFrame, list[Note]]:
    """Return scores with independent rows, missing only where a run failed, and the exclusions."""
    notes = []
    tasks = datasets["task"]
    if (tasks != "clustering").any():  # Clusterers share no data set with supervised algorithms.
        scores = scores[tasks[scores.index] != "clustering"]
    scores = scores.dropna(how="all")
    attempted_mask = attempted_mask.loc[scores.index]

    runs_on_every_task = (attempted_mask.groupby(tasks).mean() >= 0.5).all()
    excluded_names = attempted_mask.columns[~runs_on_every_task & attempted_mask.any()].tolist()
    if excluded_names:
        message = (
            f"Excluded, for not having run on each task's tables: {quote_list(excluded_names)}. "
            "Specify a task to compare its algorithms."
        )
        notes.append(Note("missing", message))

    is_finished = attempted_mask.loc[:, runs_on_every_task].all(axis=1)
    unfinished_count = int((~is_finished).sum())
    if unfinished_count:
        message = f"Excluded: {format_count(unfinished_count, 'unfinished table')}."
        notes.append(Note("missing", message))
    scores = scores.loc[is_finished, runs_on_every_task]

    families = get_dependent_families(datasets)[scores.index]
    if not families.is_unique:
        scores = scores.groupby(families, sort=False).mean(skipna=False)
        message = (
            f"Tables of one family are not independent, so {len(families):,} tables are "
            f"averaged into {format_count(len(scores), 'group')}."
        )
        notes.append(Note("averaged", message))
    return scores, notes
