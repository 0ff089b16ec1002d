"""Detection of a table that lies outside the meta-model's training distribution."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sizeup.metamodels.base import BaseMetaModel
from sizeup.utils.arrays import compute_squared_distances, sample_row_indices

_RANGE_TOLERANCE = 1.5
"""A value is novel if it lies beyond the reference range by more than this factor."""
_MEASURE_TEMPLATES = {
    "general.n_features": "{:,.0f} columns",
    "general.features_per_row": "{:.3g} columns a row",
    "general.n_classes": "{:,.0f} classes",
    "general.missing_fraction": "{:.0%} of its values missing",
}
_OUTLIER_QUANTILE = 0.99
_MAX_SAMPLED_REFERENCES = 500


def describe_novelty(model: BaseMetaModel, measures: pd.Series) -> Iterator[str]:
    """Yield a clause for each way in which the table lies outside the reference data sets."""
    reference_frame = model.reference_datasets.measure_frame
    for name in reference_frame.columns.intersection(list(_MEASURE_TEMPLATES)):
        maximum = reference_frame[name].max()
        if measures[name] > _RANGE_TOLERANCE * max(maximum, 0.1):
            format_value = _MEASURE_TEMPLATES[name].format
            value_text = format_value(measures[name])
            yield f"it has {value_text}, and none has more than {format_value(maximum)}"
    row_count = measures["general.n_rows"]
    min_row_count = reference_frame["general.n_rows"].min()
    if row_count * _RANGE_TOLERANCE < min_row_count:
        yield f"it has {row_count:,.0f} rows, and none has fewer than {min_row_count:,.0f}"
    if _is_embedding_outlier(model, measures):
        yield "the quick trials turn out as they do on none of them"


def _is_embedding_outlier(model: BaseMetaModel, measures: pd.Series) -> bool:
    """Return whether it is farther from the references than nearly any is from other families."""
    families = model.reference_datasets.families
    reference_points = model.compute_embedding(model.reference_datasets.measure_frame)
    indices = sample_row_indices(len(reference_points), _MAX_SAMPLED_REFERENCES)
    distances = compute_squared_distances(reference_points[indices], reference_points)
    distances[families[indices, None] == families] = np.inf
    threshold = np.quantile(distances.min(axis=1), _OUTLIER_QUANTILE, method="higher")
    point = model.compute_embedding(measures.to_frame().T)
    return bool(compute_squared_distances(point, reference_points).min() > threshold)
