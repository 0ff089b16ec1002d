"""Small tables and benchmarks for the tests of collections."""

import numpy as np
import pandas as pd

import sizeup
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT

FAST_SETTINGS = {"algorithms": ["ridge", "pls"], "measures": "general", "n_jobs": 1}


def make_frame(seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(30, 2)), columns=["a", "b"])
    return frame.assign(y=frame["a"] + rng.normal(0, 0.3, 30)).round(4)


def run_benchmark(tables, path, **settings):
    """Return the knowledge base, and the number of jobs that were run."""
    reports = []
    defaults = {"algorithms": "ridge", "measures": "general.n_rows", "folds": 2, "n_jobs": 1}
    knowledge = sizeup.benchmark(tables, path, progress=reports.append, **defaults | settings)
    return knowledge, reports[-1].jobs_done


def run_fast_benchmark(tables, path, **settings):
    """Call `run_benchmark` with `FAST_SETTINGS` and the default fold count."""
    return run_benchmark(tables, path, **{"folds": DEFAULT_FOLD_COUNT} | FAST_SETTINGS | settings)
