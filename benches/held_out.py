"""Held-out meta-models and gap closed, for the scripts that evaluate advice."""

import numpy as np
import pandas as pd

import sizeup
from sizeup.analysis.evaluation import FAMILY_FOLD_COUNT, bootstrap_ratio
from sizeup.metamodels.supervised import SupervisedMetaModel
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.model_selection.folds import assign_family_folds


def iter_fold_models(task):
    """Yield the test data, training data and model of each fold of the shipped families."""
    data = MetaTrainingData.build_for_advice(sizeup.KnowledgeBase.open(), task)
    rng = np.random.default_rng(0)
    for holdout_mask in assign_family_folds(data.tables["family"], FAMILY_FOLD_COUNT, rng):
        training_data = data.take_rows(~holdout_mask)
        yield data.take_rows(holdout_mask), training_data, SupervisedMetaModel.fit(training_data)


def format_gap_closed(errors, families, reference=None):
    """Tabulate each strategy's mean error, its gap closed, and that minus `reference`'s."""
    single_best_regrets = errors["single best"] - errors["oracle"]

    def format_gain(baseline, strategy):
        gains = errors[baseline] - errors[strategy]
        ratio, low, high = bootstrap_ratio(gains, single_best_regrets, families, 0)
        return f"{ratio:.2f} ({low:.2f} to {high:.2f})"

    summary = pd.DataFrame({"mean error": errors.mean().round(4)})
    summary["gap closed"] = [format_gain("single best", strategy) for strategy in errors]
    if reference:
        summary[f"less {reference}"] = [format_gain(reference, strategy) for strategy in errors]
    return summary.to_string()
