"""Selection strategies, scored on unseen rows: python -m benches.advice_unseen DIRECTORY

DIRECTORY is that of `make knowledge`. A first run takes about 20 minutes on two cores, and resumes.
"""

import sys

import pandas as pd
from joblib import Parallel, delayed

from benches import halves, held_out
from sizeup.analysis.evaluation import select_best_triple
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.knowledge.records import RunRecord
from sizeup.portfolio.evaluation import ValidationSettings
from sizeup.recommendation.meta_features import compute_meta_features
from sizeup.recommendation.verification_results import VerificationResults


def prepare_table(entry):
    """Return the training sample, its measures and the portfolio's results, or None."""
    results = halves.load_results(entry)
    if not results:
        return None
    table = entry.read()
    training_indices, _ = halves.split_rows(table)
    sample = halves.take_rows(table, training_indices).to_sample()
    return sample, compute_meta_features(sample, 0, 1).values, results


def score_strategies(model, fixed_triple, sample, measures, results):
    """Return each strategy's test error. An algorithm that failed counts as the worst."""
    prior = model.predict_distribution(measures)

    def replay_verification(names):
        verification = VerificationResults(prior, model.error_scale, sample, ValidationSettings())
        for name in results.keys() & names:
            verification.add_run(RunRecord(name, "", results[name]["folds"]))
        return verification

    def select_by_error(names):
        errors = replay_verification(names).mean_errors
        return min(errors, key=errors.get)

    def select_by_posterior(names):
        return replay_verification(names).posterior.ranked_algorithms[0]

    test_errors = pd.Series({name: result["unseen"] for name, result in results.items()})
    ranking = prior.ranked_algorithms
    selections = {
        "single best": model.single_best,
        "top choice": ranking[0],
        "lowest of a fixed three": select_by_error(fixed_triple),
        "lowest of the top three": select_by_error(ranking[:3]),
        "verify=3": select_by_posterior(ranking[:3]),
        "everything": select_by_error(ranking),
        "everything, blended": select_by_posterior(ranking),
        "oracle": test_errors.idxmin(),
    }
    worst_error = test_errors.max()
    return {strategy: test_errors.get(name, worst_error) for strategy, name in selections.items()}


def main(directory):
    entries = halves.list_real_tables(directory)
    outputs = Parallel(-1)(map(delayed(prepare_table), entries))
    inputs = {entry.name: output for entry, output in zip(entries, outputs, strict=True) if output}
    families = pd.Series({entry.name: entry.family for entry in entries})
    for task in SUPERVISED_TASKS:
        errors = {}
        for test_data, training_data, model in held_out.iter_fold_models(task):
            fixed_triple = select_best_triple(training_data.errors[training_data.scored_mask])
            for name in test_data.tables.index.intersection(inputs):
                errors[name] = score_strategies(model, fixed_triple, *inputs[name])
        print(f"\n{task}, {len(errors)} tables")
        print(held_out.format_gap_closed(pd.DataFrame(errors).T, families, "everything"))


if __name__ == "__main__":
    main(*sys.argv[1:])
