"""The meta-model of clustering. Unlabelled tables have no landmarks, so it uses only a forest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sizeup.measures.landmarking.losses import to_log_error
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.error_distribution import ErrorDistribution
from sizeup.metamodels.reference_datasets import ReferenceDatasets
from sizeup.metamodels.regressors.forest import Forest, RankTransform
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.utils.arrays import FloatArray

_DRAW_COUNT = 400
_MAX_FEATURES = 0.4
_MIN_SAMPLES_LEAF = 3
"""The best clusterer of one table is partly random, so a leaf averages several tables."""
_CENTRING_FRACTION = 0.7
"""Of a table's mean error. The forest learns mostly which clusterer is best, and less how good."""


@dataclass(frozen=True, eq=False)
class ClusteringMetaModel(BaseMetaModel):
    """Predicts a table's errors from those of the reference data sets that share its leaves."""

    forest: Forest
    weights: FloatArray

    @classmethod
    def fit(cls, training_data: MetaTrainingData, seed: int = 0) -> ClusteringMetaModel:
        references = ReferenceDatasets.from_training_data(training_data)
        weights = training_data.weights
        values = references.impute_measures(references.measure_frame).to_numpy()
        errors = references.penalised_errors
        forest, _ = Forest.fit(
            RankTransform(values).transform(values),
            errors - _CENTRING_FRACTION * errors.mean(axis=1, keepdims=True),
            weights,
            references.holdout_groups,
            seed,
            max_features=_MAX_FEATURES,
            min_samples_leaf=_MIN_SAMPLES_LEAF,
        )
        return cls(*cls._fit_base_fields(training_data, references), forest, weights)

    def predict_log_errors(self, measures: pd.DataFrame) -> FloatArray:
        similarity_weights = self._compute_similarity_weights(measures)
        return to_log_error(similarity_weights @ self.reference_datasets.penalised_errors)

    def predict_distribution(self, measures: pd.Series) -> ErrorDistribution:
        errors = self.reference_datasets.penalised_errors
        similarity_weights = self._compute_similarity_weights(measures.to_frame().T)[0]
        log_errors = to_log_error(similarity_weights @ errors)
        quantiles = (np.arange(_DRAW_COUNT) + 0.5) / _DRAW_COUNT
        drawn_indices = similarity_weights.cumsum().searchsorted(quantiles)
        residuals = to_log_error(errors[drawn_indices]) - log_errors
        return self._build_distribution(log_errors, residuals, similarity_weights)

    def compute_embedding(self, measures: pd.DataFrame) -> FloatArray:
        values = self.reference_datasets.impute_measures(measures).to_numpy()
        return self._rank_transform.transform(values).astype(float)

    @cached_property
    def _rank_transform(self) -> RankTransform:
        references = self.reference_datasets
        return RankTransform(references.impute_measures(references.measure_frame).to_numpy())

    def _compute_similarity_weights(self, measures: pd.DataFrame) -> FloatArray:
        leaves = self.forest.find_leaves(self.compute_embedding(measures).astype(np.int64))
        return self.forest.compute_similarity_weights(leaves, self.weights)
