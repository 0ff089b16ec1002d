"""The distribution of variance over the principal components, in the columns' original units."""

from functools import partial

import numpy as np

from sizeup.measures.engine.cache import MeasureRequest, request
from sizeup.measures.engine.citations import AMASYALI
from sizeup.measures.engine.histograms import Histogram, HistogramMeasures
from sizeup.measures.engine.registry import Intermediate, Undefined, intermediate, measure
from sizeup.measures.intermediates.columns import (
    ALL_COLUMNS_VERSION,
    Columns,
    Moments,
    all_columns,
    compute_column_moments,
)
from sizeup.preprocessing.decomposition import Decomposition
from sizeup.utils.arrays import FloatArray

pca_measure = partial(measure, citation=AMASYALI, unit_free=False, version=ALL_COLUMNS_VERSION)


@intermediate(all_columns, compute_column_moments, request)
def compute_variance_percentages(
    columns: Columns, moments: Moments, request: MeasureRequest
) -> FloatArray:
    """Compute each component's percentage of the variance, descending, one for each column."""
    weights = columns.scale_factors / columns.scale_factors.max()
    decomposition = Decomposition(
        columns.values, moments.mean, moments.std, weights, request.thread_count
    )
    variances = decomposition.variances
    if not variances.any():
        raise Undefined("no column varies")
    return 100 * variances / variances.sum()


@pca_measure("pca.first", compute_variance_percentages)
def get_first_percentage(percentages: FloatArray) -> float:
    """The percentage of the variance in the first principal component."""
    return float(percentages[0])


@pca_measure("pca.95_fraction", compute_variance_percentages)
def compute_95_fraction(percentages: FloatArray) -> float:
    """The fraction of the components needed to explain 95% of the variance."""
    component_count = 1 + np.count_nonzero(np.cumsum(percentages) < 95 - 1e-9)
    return component_count / len(percentages)


_histogram_measures = HistogramMeasures(
    Intermediate(Histogram.from_values, (compute_variance_percentages,)),
    "the components' percentages of the variance",
    unit_free=False,
    version=ALL_COLUMNS_VERSION,
)
_histogram_measures.declare_centres("pca.")
_histogram_measures.declare_frequencies("pca.freq_")
_histogram_measures.declare_shape("pca")
