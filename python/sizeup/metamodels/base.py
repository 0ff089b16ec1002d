"""The fields and methods that every meta-model has."""

from dataclasses import dataclass

import pandas as pd

from sizeup.metamodels.error_distribution import ErrorDistribution
from sizeup.metamodels.error_scale import ErrorScale
from sizeup.metamodels.failures import predict_failures
from sizeup.metamodels.reference_datasets import ReferenceDatasets, StringArray
from sizeup.metamodels.runtime_model import RuntimeModel
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.utils.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class BaseMetaModel:
    """Holds only arrays and scalars, so that `serialisation` can store it without pickle."""

    task: str
    error_scale: ErrorScale
    algorithms: StringArray
    single_best: str
    reference_datasets: ReferenceDatasets
    runtime_model: RuntimeModel

    @staticmethod
    def _fit_base_fields(
        training_data: MetaTrainingData, reference_datasets: ReferenceDatasets
    ) -> tuple[str, ErrorScale, StringArray, str, ReferenceDatasets, RuntimeModel]:
        """Return the values of this class's fields, in order."""
        measures = reference_datasets.impute_measures(training_data.measures)
        return (
            training_data.task,
            training_data.error_scale,
            training_data.errors.columns.to_numpy(str),
            training_data.single_best,
            reference_datasets,
            RuntimeModel.fit(training_data, measures),
        )

    @property
    def loss(self) -> str:
        """The landmark loss that is most similar to the model's metric."""
        return ""

    def predict_log_errors(self, measures: pd.DataFrame) -> FloatArray:
        """Return a row for each table and a column for each algorithm."""
        raise NotImplementedError

    def predict_distribution(self, measures: pd.Series) -> ErrorDistribution:
        """Return the joint distribution of the algorithms' errors on one table."""
        raise NotImplementedError

    def compute_embedding(self, measures: pd.DataFrame) -> FloatArray:
        """Return a point for each table, in a space where similar tables are close."""
        raise NotImplementedError

    def predict_fit_seconds(self, measures: pd.Series, row_count: int) -> pd.Series:
        """Return each algorithm's time for one fit to `row_count` rows."""
        imputed = self.reference_datasets.impute_measures(measures.to_frame().T)
        return pd.Series(self.runtime_model.predict_seconds(imputed, row_count), self.algorithms)

    def _build_distribution(
        self, log_errors: FloatArray, residuals: FloatArray, similarity_weights: FloatArray
    ) -> ErrorDistribution:
        failure_indices = predict_failures(self.reference_datasets.errors, similarity_weights)
        return ErrorDistribution(
            algorithms=self.algorithms.tolist(),
            log_errors=log_errors,
            residuals=residuals,
            max_error=self.error_scale.max_error,
            failures=frozenset(self.algorithms[failure_indices].tolist()),
            similarity_weights=similarity_weights,
        )
