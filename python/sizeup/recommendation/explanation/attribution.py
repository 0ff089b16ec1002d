"""Attribution of a choice to measures, by setting each to its median and predicting again."""

import numpy as np
import pandas as pd

from sizeup.knowledge.percentiles import compute_fraction_below
from sizeup.measures.landmarking.losses import (
    ALL_LOSSES,
    OTHER_LOSSES,
    from_log_error,
    to_log_error,
)
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.features import add_loss_suffix, compute_base_log_error, select_landmarks


def compute_attributions(
    model: BaseMetaModel, measures: pd.Series, choice: str, alternative: str
) -> pd.DataFrame:
    """Return a row for each measure, ordered by how much it favours `choice` over `alternative`.

    `effect` is the decrease of the advantage, in log error, if the measure is set to its median.
    `share_below` is the fraction of the reference data sets with a lower `value`. A landmark has
    one row for all of its losses, and is compared by its offset from the best landmarks.
    """
    references = model.reference_datasets
    reference_frame = references.impute_measures(references.measure_frame)[references.scored_mask]
    columns = reference_frame.columns
    table_frame = references.impute_measures(measures.to_frame().T)
    medians, landmark_fractions = _compare_with_references(table_frame, reference_frame)

    groups = {name: [name] for name in columns if name not in landmark_fractions}
    losses = dict.fromkeys([model.loss, "", *OTHER_LOSSES])
    for landmark in select_landmarks(columns, ""):
        loss_names = [add_loss_suffix(landmark, loss) for loss in losses]
        groups[landmark] = [name for name in loss_names if name in landmark_fractions]

    # The first variant is the table itself, and each other one has one group replaced.
    is_replaced = np.array([columns.isin(names) for names in [[], *groups.values()]])
    variants = pd.DataFrame(np.where(is_replaced, medians, table_frame), columns=columns)
    log_errors = pd.DataFrame(model.predict_log_errors(variants), columns=model.algorithms)
    advantages = (log_errors[alternative] - log_errors[choice]).to_numpy()

    values = pd.Series({name: measures[members[0]] for name, members in groups.items()})
    fractions_below = [
        landmark_fractions[members[0]]
        if name in landmark_fractions
        else compute_fraction_below(reference_frame[name], values[name])
        for name, members in groups.items()
    ]
    attributions = pd.DataFrame(
        {"effect": advantages[0] - advantages[1:], "value": values, "share_below": fractions_below}
    )
    attributions = attributions.dropna().rename_axis("measure")
    return attributions.sort_values("effect", ascending=False, kind="stable")


def _compare_with_references(
    table_frame: pd.DataFrame, reference_frame: pd.DataFrame
) -> tuple[pd.Series, dict[str, float]]:
    """Return each measure's median, and for each landmark the fraction of lower offsets.

    A landmark's median is the table's base log error plus the median reference offset.
    """
    medians = reference_frame.median()
    fractions_below: dict[str, float] = {}
    for loss in ALL_LOSSES:
        names = select_landmarks(reference_frame.columns, loss)
        if names.empty:
            continue
        reference_log_errors = to_log_error(reference_frame[names].to_numpy())
        reference_offsets = reference_log_errors - compute_base_log_error(reference_log_errors)
        log_errors = to_log_error(table_frame[names].to_numpy())
        base = compute_base_log_error(log_errors)[0]
        medians[names] = from_log_error(base + np.median(reference_offsets, axis=0)).clip(min=0)
        fractions = (reference_offsets < log_errors - base).mean(axis=0)
        fractions_below |= dict(zip(names, fractions, strict=True))
    return medians, fractions_below
