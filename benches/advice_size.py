"""Advice for the larger samples of the shipped tables: python -m benches.advice_size DIRECTORY

Each is predicted in three ways, by a model fitted without its family: as `recommend` does; from a
fifth of the rows and their learning curves, as beyond 25,000 rows; and as if it had 1,000 rows.
"""

import sys

import numpy as np
import pandas as pd

from benches import halves, held_out
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.measures.landmarking.losses import to_log_error
from sizeup.measures.presets import select_measures
from sizeup.measures.profile import measure_sample
from sizeup.recommendation.extrapolation import extrapolate_measures


def get_table_name(sample_name):
    return sample_name.partition(" @ ")[0]


def predict_distributions(model, test_data, name, table):
    row_count = test_data.tables.loc[name, "rows_used"]
    fifth = table.to_sample().subsample_in_canonical_order(row_count // 5, 0)
    measurements = measure_sample(
        fifth, select_measures(["default", "curves"], table.task), None, 0, None
    )
    extrapolated, extrapolation_amount = extrapolate_measures(measurements.values, row_count)
    from_fifth = model.predict_distribution(extrapolated)
    return {
        "at full size": model.predict_distribution(test_data.measures.loc[name]),
        "from a fifth": from_fifth.add_extrapolation_noise(extrapolation_amount, 0),
        "as 1,000 rows": model.predict_distribution(test_data.measures.loc[get_table_name(name)]),
    }


def score_ranking(ranking, errors, single_best):
    true_errors = errors[ranking.index]
    residuals = to_log_error(ranking["error"]) - to_log_error(true_errors)
    return {
        "error": true_errors.iloc[0],
        "single best": errors[single_best],
        "oracle": errors.min(),
        "log miss": np.abs(residuals).mean(),
        "log bias": residuals.mean(),
        "coverage": true_errors.between(ranking["low"], ranking["high"]).mean(),
    }


def main(directory):
    entries = {entry.name: entry for entry in halves.list_real_tables(directory)}
    rows = []
    for task in SUPERVISED_TASKS:
        for test_data, _, model in held_out.iter_fold_models(task):
            for name in test_data.tables.index[~test_data.tables["is_current"]]:
                table = entries[get_table_name(name)].read()
                errors = test_data.errors.loc[name]
                distributions = predict_distributions(model, test_data, name, table)
                for method, distribution in distributions.items():
                    scores = score_ranking(
                        distribution.compute_ranking(), errors, model.single_best
                    )
                    rows.append({"task": task, "way": method, **scores})
    groups = pd.DataFrame(rows).groupby(["task", "way"], sort=False)
    print(groups.mean().round(4).assign(samples=groups.size()).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
