"""Selects the measures that two threads compute concurrently.

Much of a preset is single-threaded NumPy, so a second measure can use the idle cores.
"""

import sys
from collections.abc import Sequence
from functools import lru_cache

from sizeup.measures.engine.cache import MeasureRequest, sampled_rows
from sizeup.measures.engine.registry import Intermediate, Measure
from sizeup.measures.presets import BUILT_IN_NAMES, PRESETS

_MAX_CELL_COUNT = 3_000_000
"""Concurrent measures use more memory, which on a larger table matters more than the time."""
_MAX_PAIRWISE_ROWS = 5000
"""Above this, a kernel on pairs of rows uses every core, and must stay interruptible by Ctrl-C."""
_INDEPENDENT_GROUPS = ("landmarks", "complexity")
_MIN_INDEPENDENT_COUNT = 10
"""With fewer measures of these groups, all may wait for one kernel, which needs every thread."""
_LAZY_IMPORTS = {
    "separation.calinski_harabasz": "sklearn.metrics",
    "separation.davies_bouldin": "sklearn.metrics",
    "statistics.n_normal": "scipy.stats",
}


def can_run_concurrently(measure: Measure) -> bool:
    """Return whether `measure` is built in and imports no library.

    Two threads that import a library with import cycles can see partly initialised modules.
    """
    is_eligible = measure.default or measure.group == "curves" or PRESETS["pymfe"](measure)
    would_import = measure.name in _LAZY_IMPORTS and _LAZY_IMPORTS[measure.name] not in sys.modules
    return is_eligible and measure.name in BUILT_IN_NAMES and not would_import


def select_concurrent_measures(
    measures: Sequence[Measure], request: MeasureRequest
) -> list[Measure]:
    """Select the measures that benefit from concurrency: none, or most of a preset."""
    if request.thread_count == 1 or request.source.values.size > _MAX_CELL_COUNT:
        return []
    candidates = [measure for measure in measures if can_run_concurrently(measure)]
    row_count = len(request.source)
    sample_size = min(row_count, request.max_rows or row_count)
    if sample_size > _MAX_PAIRWISE_ROWS:
        candidates = [
            measure
            for measure in candidates
            if not any(map(_uses_sampled_rows, measure.dependencies))
        ]
    independent_count = sum(measure.group in _INDEPENDENT_GROUPS for measure in candidates)
    return candidates if independent_count >= _MIN_INDEPENDENT_COUNT else []


@lru_cache(1024)
def _uses_sampled_rows(node: Intermediate[object]) -> bool:
    return node is sampled_rows or any(map(_uses_sampled_rows, node.dependencies))
