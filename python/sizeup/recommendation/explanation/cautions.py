"""Sentences on the limits of a ranking."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sizeup.recommendation.explanation.context import ExplanationContext
from sizeup.recommendation.explanation.formatting import join_with_and
from sizeup.recommendation.explanation.novelty import describe_novelty
from sizeup.utils.formatting import quote

MAX_FIT_SECONDS = 3600
"""A longer fit is considered impractical."""
_MIN_REFERENCE_COUNT = 30
_IMBALANCE_THRESHOLD = 0.75
"""The majority class's fraction from which the error rate is misleading."""
_MAX_USEFUL_ERROR_RATIO = 0.8
"""An error above this fraction of the constant baseline's counts as little better."""


def list_cautions(context: ExplanationContext) -> list[str]:
    """Return the cautions that apply, in the order of display."""
    return [
        *_describe_lack_of_signal(context),
        *_describe_imbalance(context),
        *_describe_failures(context),
        *_describe_novel_table(context),
        *_describe_small_knowledge_base(context),
        *_describe_slow_fit(context),
    ]


def is_imbalanced(measures: pd.Series) -> bool:
    """Return whether always predicting the majority class gives a low error rate."""
    return bool(measures.get("general.majority_fraction", 0) >= _IMBALANCE_THRESHOLD)


def _can_rank_minority_rows(measures: pd.Series) -> bool:
    """Return whether a landmark's AUC exceeds 0.5, as it can without predicting a rare class."""
    min_auc_error = measures.filter(regex="_auc$").min()
    minority_count = measures["general.n_rows"] * (1 - measures["general.majority_fraction"])
    margin = max(0.05, 1 / np.sqrt(minority_count))  # 3.5 standard errors.
    return bool(min_auc_error < 0.5 - margin)


def _describe_lack_of_signal(context: ExplanationContext) -> Iterator[str]:
    if context.hardness.beats_baseline:
        return
    if is_imbalanced(context.measures) and _can_rank_minority_rows(context.measures):
        return
    baseline = "the commonest class" if context.table.classes else "the mean"
    yield (
        f"Nothing is expected to beat always guessing {baseline} by much, so the order below the "
        "top means little. Better columns would gain more than a better algorithm."
    )


def _describe_imbalance(context: ExplanationContext) -> Iterator[str]:
    balanced_errors = context.balanced_errors
    if balanced_errors is None:
        return
    table = context.table
    class_counts = np.bincount(table.y.astype(int))
    majority_class = table.classes[class_counts.argmax()]
    baseline_error = 1 - class_counts.max() / table.n_rows
    error = context.ranking["error"].iloc[0]
    is_useful = context.hardness.beats_baseline and error < _MAX_USEFUL_ERROR_RATIO * baseline_error
    comparison = "does beat that" if is_useful else "is little or no better"
    yield (
        f"The classes are imbalanced: always guessing the majority, {quote(majority_class)}, "
        f"errs on only {baseline_error:.1%} of the rows, and {context.best} at {error:.1%} "
        f"{comparison}. If the rare rows matter, set the metric to roc_auc or balanced_accuracy. "
        f"By the latter {balanced_errors.index[0]} leads with {1 - balanced_errors.iloc[0]:.2f}, "
        f"where guessing gets {1 / len(class_counts):.2f}."
    )


def _describe_failures(context: ExplanationContext) -> Iterator[str]:
    errors = context.ranking["error"]
    failed_names = errors.index[np.isinf(errors)].tolist()
    if failed_names:
        names = join_with_and(failed_names)
        yield f"Ranked last, for failing on this table or on most similar ones: {names}."
    model = context.model
    failure_mask = np.isinf(model.reference_datasets.errors[:, model.algorithms == context.best])
    if failure_mask.any() and context.best not in context.verified_errors:
        yield (
            f"{context.best} failed on {failure_mask.sum():,} of the {len(failure_mask):,} known "
            "tables. Verify it on this one."
        )


def _describe_novel_table(context: ExplanationContext) -> Iterator[str]:
    clauses = list(describe_novelty(context.model, context.measures))
    if clauses:
        yield (
            f"This table is unlike any known one: {'; '.join(clauses)}. Trust the ranking and its "
            "intervals less, unless they are verified."
        )


def _describe_small_knowledge_base(context: ExplanationContext) -> Iterator[str]:
    count = len(context.model.reference_datasets.names)
    if count < _MIN_REFERENCE_COUNT:
        yield f"The knowledge base has only {count} such tables, so the intervals are too narrow."


def _describe_slow_fit(context: ExplanationContext) -> Iterator[str]:
    fit_seconds = context.ranking["seconds"][np.isfinite(context.ranking["error"])]
    best_seconds = fit_seconds.iloc[0]
    faster_names = fit_seconds.index[fit_seconds < min(MAX_FIT_SECONDS, best_seconds / 10)]
    if best_seconds > MAX_FIT_SECONDS and len(faster_names):
        yield (
            f"{context.best} would take hours or more on all rows. "
            f"The best choice that is far quicker is {faster_names[0]}."
        )
