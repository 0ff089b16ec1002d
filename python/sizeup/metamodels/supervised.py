"""The meta-model of a supervised task: calibrated log errors and their residuals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.measures.landmarking.losses import to_log_error
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.error_distribution import ErrorDistribution
from sizeup.metamodels.features import InputTransform, ModelInputs
from sizeup.metamodels.ranker import Ranker, build_linear_inputs
from sizeup.metamodels.reference_datasets import ReferenceDatasets
from sizeup.metamodels.regressors.ridge import Ridge
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.utils.arrays import FloatArray
from sizeup.utils.parallel import limit_blas_threads


@dataclass(frozen=True, eq=False)
class SupervisedMetaModel(BaseMetaModel):
    """Predicts a table's errors as offsets from those of its best landmarks."""

    input_transform: InputTransform
    ranker: Ranker
    calibration: FloatArray
    """The shift and the slope of `_apply_calibration`."""
    residual_scale_model: Ridge
    """Predicts the logarithm of the absolute residual."""
    standardised_residuals: FloatArray
    """The held-out residuals of the real tables, divided by their predicted scales."""

    @classmethod
    def fit(cls, training_data: MetaTrainingData, seed: int = 0) -> SupervisedMetaModel:
        references = ReferenceDatasets.from_training_data(training_data)
        measures = references.impute_measures(training_data.measures)
        errors = references.penalised_errors
        weights = training_data.weights
        real_mask = training_data.real_mask
        with limit_blas_threads():
            metric = training_data.error_scale.metric
            input_transform = InputTransform.fit(measures, errors, weights, metric)
            inputs = input_transform.transform(measures)
            ranker, offsets = Ranker.fit(inputs, errors, weights, references.holdout_groups, seed)

            true_offsets = to_log_error(errors) - inputs.base_log_error
            calibration = _fit_calibration(offsets[real_mask], true_offsets[real_mask])
            offsets = _apply_calibration(offsets, calibration)

            residuals = true_offsets - offsets
            scale_inputs = _build_scale_inputs(inputs, offsets)
            log_scales = np.log(np.abs(residuals) + 0.005).reshape(-1, 1)
            scale_weights = np.repeat(weights, errors.shape[1])
            scale_model = Ridge.fit(scale_inputs, log_scales, scale_weights, penalty=3.0)
            residuals /= np.exp(scale_model.predict(scale_inputs)).reshape(residuals.shape)
            base_fields = cls._fit_base_fields(training_data, references)
        return cls(
            *base_fields, input_transform, ranker, calibration, scale_model, residuals[real_mask]
        )

    @property
    def loss(self) -> str:
        return self.input_transform.loss

    def predict_log_errors(self, measures: pd.DataFrame) -> FloatArray:
        inputs = self._build_inputs(measures)
        with limit_blas_threads():
            offsets, _ = self.ranker.predict(inputs)
        return inputs.base_log_error + _apply_calibration(offsets, self.calibration)

    def predict_distribution(self, measures: pd.Series) -> ErrorDistribution:
        inputs = self._build_inputs(measures.to_frame().T)
        with limit_blas_threads():
            offsets, similarity_weights = self.ranker.predict(inputs)
            offsets = _apply_calibration(offsets, self.calibration)
            log_scales = self.residual_scale_model.predict(_build_scale_inputs(inputs, offsets))
        log_errors = inputs.base_log_error + offsets
        residuals = self.standardised_residuals * np.exp(log_scales)[:, 0]
        return self._build_distribution(log_errors[0], residuals, similarity_weights[0])

    def compute_embedding(self, measures: pd.DataFrame) -> FloatArray:
        return build_linear_inputs(self._build_inputs(measures))

    def _build_inputs(self, measures: pd.DataFrame) -> ModelInputs:
        return self.input_transform.transform(self.reference_datasets.impute_measures(measures))


def _fit_calibration(offsets: FloatArray, true_offsets: FloatArray) -> FloatArray:
    """Return the shift and slope. They are medians, so estimates are as often high as low."""
    best_offsets = offsets.min(axis=1, keepdims=True)
    shift = np.median((true_offsets - best_offsets)[offsets == best_offsets])
    regrets = offsets - best_offsets
    slopes = (true_offsets - best_offsets - shift) / regrets.clip(min=1e-9)
    slope = np.quantile(slopes, 0.5, weights=regrets + 1e-12, method="inverted_cdf")
    return np.array([shift, np.clip(slope, 0.2, 2)])


def _apply_calibration(offsets: FloatArray, calibration: FloatArray) -> FloatArray:
    """Shift and shrink the offsets, since the lowest estimate is on average too low."""
    shift, slope = calibration
    best_offsets = offsets.min(axis=1, keepdims=True)
    return best_offsets + shift + slope * (offsets - best_offsets)


def _build_scale_inputs(inputs: ModelInputs, offsets: FloatArray) -> FloatArray:
    """Return the predictors of the residual scale, with a row for each table and algorithm."""
    table_count, algorithm_count = offsets.shape
    landmark_dispersion = np.median(np.abs(inputs.landmark_offsets), axis=1, keepdims=True)
    base = inputs.base_log_error
    table_inputs = np.hstack([inputs.log_sizes, base, base**2, np.log(landmark_dispersion + 0.01)])
    log_regrets = np.log(offsets - offsets.min(axis=1, keepdims=True) + 0.05).reshape(-1, 1)
    one_hot_algorithms = np.tile(np.eye(algorithm_count), (table_count, 1))
    return np.hstack(
        [np.repeat(table_inputs, algorithm_count, axis=0), log_regrets, one_hot_algorithms]
    )
