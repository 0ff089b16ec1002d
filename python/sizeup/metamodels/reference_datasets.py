"""The part of its training data that every meta-model retains."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sizeup.metamodels.failures import penalise_failures
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray

type StringArray = NDArray[np.str_]


@dataclass(frozen=True, eq=False)
class ReferenceDatasets:
    """The training tables, with which a new table is compared."""

    names: StringArray
    families: StringArray
    scored_mask: BoolArray
    """Selects one row for each real table."""
    measure_names: StringArray
    measures: FloatArray
    errors: FloatArray
    """Infinite for a failed run."""

    @classmethod
    def from_training_data(cls, training_data: MetaTrainingData) -> ReferenceDatasets:
        return cls(
            names=training_data.tables.index.to_numpy(str),
            families=training_data.tables["family"].to_numpy(str),
            scored_mask=training_data.scored_mask,
            measure_names=training_data.measures.columns.to_numpy(str),
            measures=training_data.measures.to_numpy(),
            errors=training_data.raw_errors.to_numpy(),
        )

    @cached_property
    def measure_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.measures, self.names, self.measure_names)

    @cached_property
    def penalised_errors(self) -> FloatArray:
        return penalise_failures(pd.DataFrame(self.errors)).to_numpy()

    @property
    def holdout_groups(self) -> IntArray:
        """The code of each row's family, or of the row itself if there is only one family."""
        labels = self.families if len(set(self.families)) > 1 else self.names
        return pd.factorize(labels)[0]

    def impute_measures(self, measures: pd.DataFrame) -> pd.DataFrame:
        """Return the columns `measure_names`, with missing values set to the reference median."""
        values = measures[self._medians.index].to_numpy(float)
        imputed = np.where(np.isnan(values), self._medians.to_numpy(), values)
        return pd.DataFrame(imputed, measures.index, self._medians.index)

    @cached_property
    def _medians(self) -> pd.Series:
        return self.measure_frame.median().fillna(0.0)
