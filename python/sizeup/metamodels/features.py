"""The transformation of measures into the inputs of the supervised meta-model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.measures.landmarking.losses import ALL_LOSSES, OTHER_LOSSES, to_log_error
from sizeup.metamodels.regressors.ridge import Ridge
from sizeup.utils.arrays import FloatArray, IntArray

SIZE_MEASURES = ["general.n_rows", "general.n_features"]
LANDMARK_LOSS_BY_METRIC = {
    "rmse": "",
    "error_rate": "",
    "mae": "mae",
    "balanced_accuracy": "balanced",
    "roc_auc": "auc",
}
"""The metrics that landmarks are scored by. A loss is the suffix of those measures' names."""


def select_landmarks(names: pd.Index, loss: str) -> pd.Index:
    """Return those of `names` that are landmarks scored by `loss`; "" is the default error."""
    suffixes = (name.rpartition("_")[2] for name in names)
    has_loss = [suffix == loss if loss else suffix not in OTHER_LOSSES for suffix in suffixes]
    return names[names.str.startswith("landmarks.") & has_loss]


def add_loss_suffix(landmark: str, loss: str) -> str:
    """Return the name of the measure that scores `landmark` by `loss`."""
    return f"{landmark}_{loss}" if loss else landmark


def compute_base_log_error(log_errors: FloatArray) -> FloatArray:
    """Return the mean of each row's three lowest values, as a column."""
    return np.sort(log_errors, axis=1)[:, :3].mean(axis=1, keepdims=True)


def bound_log_ratios(log_ratios: FloatArray) -> FloatArray:
    """Map differences of log errors into (-1, 1), since very large ones are uninformative."""
    return np.tanh(log_ratios)


@dataclass(frozen=True, eq=False)
class ModelInputs:
    """The inputs of the meta-model, with a row for each table."""

    base_log_error: FloatArray
    """The mean log error of the three best landmarks. Errors are predicted as offsets from it."""
    landmark_offsets: FloatArray
    """Each landmark's log error, minus the base log error of its own loss."""
    landmark_pairs: IntArray
    """The column indices in `landmark_offsets` of every two landmarks of one loss."""
    other_measures: FloatArray
    log_sizes: FloatArray
    """The logarithms of the row count and the column count."""

    @property
    def log_ratios(self) -> FloatArray:
        """The log ratio of the errors of each pair of landmarks."""
        first, second = self.landmark_pairs.T
        return self.landmark_offsets[:, first] - self.landmark_offsets[:, second]


@dataclass(frozen=True, eq=False)
class InputTransform:
    """Transforms measures without missing values into `ModelInputs` for one metric."""

    loss: str
    """The landmark loss that is most similar to the metric."""
    base_error_model: Ridge
    """Predicts the metric's base log error minus that of `loss`."""

    @classmethod
    def fit(
        cls, measures: pd.DataFrame, errors: FloatArray, weights: FloatArray, metric: str
    ) -> InputTransform:
        metric_base = compute_base_log_error(to_log_error(errors))
        differences = {
            loss: metric_base - compute_base_log_error(_compute_log_errors(measures, loss))
            for loss in ALL_LOSSES
            if len(select_landmarks(measures.columns, loss))
        }
        if metric in LANDMARK_LOSS_BY_METRIC:
            loss = LANDMARK_LOSS_BY_METRIC[metric]
            targets = np.zeros_like(metric_base)
        else:
            closest_loss = min(differences, key=lambda loss: differences[loss].var())
            loss = "brier" if metric == "log_loss" else closest_loss
            targets = differences[loss]
        base_inputs = _build_base_inputs(measures, loss)
        return cls(loss, Ridge.fit(base_inputs, targets, weights, penalty=1.0))

    def transform(self, measures: pd.DataFrame) -> ModelInputs:
        losses = dict.fromkeys([self.loss, "", "brier"])
        blocks = [_compute_log_errors(measures, loss) for loss in losses]
        offset_blocks = [block - compute_base_log_error(block) for block in blocks if block.size]
        loss_indices = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        has_same_loss = loss_indices[:, None] == loss_indices
        base_inputs = _build_base_inputs(measures, self.loss)
        is_landmark = measures.columns.str.startswith("landmarks.")
        return ModelInputs(
            base_log_error=base_inputs[:, :1] + self.base_error_model.predict(base_inputs),
            landmark_offsets=np.hstack(offset_blocks),
            landmark_pairs=np.argwhere(np.triu(has_same_loss, 1)),
            other_measures=measures.loc[:, ~is_landmark].to_numpy(float),
            log_sizes=np.log(measures[SIZE_MEASURES].to_numpy(float)),
        )


def _compute_log_errors(measures: pd.DataFrame, loss: str) -> FloatArray:
    return to_log_error(measures[select_landmarks(measures.columns, loss)].to_numpy(float))


def _build_base_inputs(measures: pd.DataFrame, loss: str) -> FloatArray:
    """Return the base log errors of `loss` and of the default loss, and the log class count."""
    class_counts = measures.reindex(columns=["general.n_classes"], fill_value=1.0).to_numpy(float)
    bases = [compute_base_log_error(_compute_log_errors(measures, name)) for name in (loss, "")]
    return np.hstack([*bases, np.log(class_counts)])
