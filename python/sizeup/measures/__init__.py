"""The catalogue of measures. These names serve to declare custom measures; see docs/measures.md."""

from sizeup.measures.engine.cache import all_rows, sampled_rows
from sizeup.measures.engine.histograms import SHAPES, histogram_shape
from sizeup.measures.engine.registry import Undefined, intermediate, measure
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.columns import all_columns
from sizeup.measures.intermediates.geometry import euclidean, gower
from sizeup.measures.presets import select_measures

__all__ = [
    "SHAPES",
    "Undefined",
    "all_columns",
    "all_rows",
    "euclidean",
    "gower",
    "histogram_shape",
    "intermediate",
    "measure",
    "sampled_rows",
    "select_measures",
    "vector_measure",
]
