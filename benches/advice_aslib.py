"""The meta-model on the ASlib scenario OPENML-WEKA-2017: python -m benches.advice_aslib DIRECTORY

It learns from the scenario's own features, on the scenario's own ten folds.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from sizeup.io.readers.formats import read_file
from sizeup.io.readers.options import FileOptions
from sizeup.metamodels.features import InputTransform
from sizeup.metamodels.ranker import Ranker

SEED_COUNT = 10
SIZE_NAMES = {
    "NumberOfInstances": "general.n_rows",
    "NumberOfFeatures": "general.n_features",
    "NumberOfClasses": "general.n_classes",
}
LANDMARK_PATTERNS = {
    "^DefaultAccuracy$": "landmarks.guess",
    "^(.*)ErrRate$": r"landmarks.\1",
    "^(.*)AUC$": r"landmarks.\1_auc",
}


def read_scenario(directory):
    """Return the features, under sizeup's names where it has one, the errors and the folds."""
    features, runs, folds = (
        read_file(Path(directory, f"{name}.arff"), FileOptions()).frame.set_index("instance_id")
        for name in ("feature_values", "algorithm_runs", "cv")
    )
    features = features.drop(columns="repetition").astype(float)
    # -1 marks a missing value.
    features = features.mask(features == -1).rename(columns=SIZE_NAMES)
    is_score = features.columns.str.contains("AUC$|^DefaultAccuracy$")
    features.loc[:, is_score] = 1 - features.loc[:, is_score]
    for pattern, replacement in LANDMARK_PATTERNS.items():
        features.columns = features.columns.str.replace(pattern, replacement, regex=True)
    errors = 1 - runs.pivot(columns="algorithm", values="predictive_accuracy").loc[features.index]
    return features, errors.to_numpy(float), folds["fold"][features.index].to_numpy()


def cross_validate_selection(features, errors, folds, seed):
    """Return the mean errors of the meta-model's choice and of each fold's single best."""
    selections = np.empty((len(errors), 2), int)
    for fold in np.unique(folds):
        holdout_mask = folds == fold
        imputed = features.fillna(features[~holdout_mask].median()).fillna(0)
        training_features = imputed[~holdout_mask]
        training_errors = errors[~holdout_mask]
        weights = np.ones(len(training_errors))
        families = np.arange(len(training_errors))
        transform = InputTransform.fit(training_features, training_errors, weights, "error_rate")
        inputs = transform.transform(training_features)
        ranker, _ = Ranker.fit(inputs, training_errors, weights, families, seed)
        offsets, _ = ranker.predict(transform.transform(imputed[holdout_mask]))
        selections[holdout_mask, 0] = offsets.argmin(axis=1)
        selections[holdout_mask, 1] = training_errors.mean(axis=0).argmin()
    return np.take_along_axis(errors, selections, axis=1).mean(axis=0)


def main(directory):
    features, errors, folds = read_scenario(Path(directory, "aslib/OPENML-WEKA-2017"))
    evaluate_seed = delayed(cross_validate_selection)
    runs = Parallel(-1)(evaluate_seed(features, errors, folds, seed) for seed in range(SEED_COUNT))
    summary = pd.DataFrame(runs, columns=["sizeup", "single best"])
    summary["oracle"] = errors.min(axis=1).mean()
    single_best_regret = summary["single best"] - summary["oracle"]
    summary["gap closed"] = (summary["single best"] - summary["sizeup"]) / single_best_regret
    print(summary.agg(["mean", "min", "max"]).round(4))


if __name__ == "__main__":
    main(*sys.argv[1:])
