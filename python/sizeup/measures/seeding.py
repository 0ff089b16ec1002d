"""Identifies the measures that depend on the seed even if the table is not subsampled."""

from functools import lru_cache

from sizeup.measures.engine.registry import Intermediate, Measure
from sizeup.measures.intermediates.geometry import normalise_features
from sizeup.measures.landmarking.folds import landmark_folds, study_folds
from sizeup.measures.presets import BUILT_IN_NAMES

_RANDOMISED_PREFIXES = ("structure.", "clusters.", "trees.reptree_")
_ORDER_SENSITIVE = (landmark_folds, study_folds, normalise_features)
"""Folds are assigned, and ties between distances are broken, in the order of the rows."""


def uses_seeded_order(measure: Measure) -> bool:
    """Return whether the seed shuffles the rows for a measure.

    The others get the same order with every seed, so that ties between columns, levels and classes
    are always broken alike. Default and custom measures always get the seeded order.
    """
    if measure.default or measure.name not in BUILT_IN_NAMES:
        return True
    if measure.name.startswith(_RANDOMISED_PREFIXES):
        return True
    return any(map(_is_order_sensitive, measure.dependencies))


@lru_cache(1024)
def _is_order_sensitive(node: Intermediate[object]) -> bool:
    return node in _ORDER_SENSITIVE or any(map(_is_order_sensitive, node.dependencies))
