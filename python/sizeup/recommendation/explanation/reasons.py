"""Sentences on the evidence for a ranking."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sizeup.knowledge.records import CLUSTERING_SUFFIX
from sizeup.measures.engine.registry import CATALOGUE
from sizeup.measures.groups.landmarks import LANDMARKERS
from sizeup.measures.groups.structure import PARTITIONS
from sizeup.metamodels.features import add_loss_suffix
from sizeup.recommendation.explanation.context import ExplanationContext
from sizeup.recommendation.explanation.formatting import join_with_and
from sizeup.utils.formatting import quote

_MIN_REPORTED_EFFECT = 0.002
"""A measure with a smaller effect on the choice, in log error, is not reported."""
_TOO_FEW_ROWS_MESSAGE = (
    "There are too few rows for quick trials, so the ranking is that of a typical table."
)


def list_explanations(context: ExplanationContext) -> list[str]:
    """Return the explanations that apply, in the order of display."""
    if context.model.task == "clustering":
        landmark_sentence = _describe_partitions(context.measures)
    else:
        landmark_sentence = _describe_landmarks(context.measures, context.model.loss)
    return [
        *_describe_verification(context),
        landmark_sentence,
        *_describe_attributions(context),
        _describe_similar_tables(context),
        _describe_single_best(context),
    ]


def _describe_verification(context: ExplanationContext) -> Iterator[str]:
    errors = context.verified_errors
    if errors:
        results = ", ".join(f"{name} {error:.3f}" for name, error in errors.items())
        yield f"Cross-validated on this table: {results}. The ranking blends these with the model."


def _describe_landmarks(measures: pd.Series, loss: str) -> str:
    landmarkers_by_measure = {
        add_loss_suffix(f"landmarks.{name}", loss): name for name in LANDMARKERS if name != "guess"
    }
    errors = measures.reindex(list(landmarkers_by_measure)).dropna().rename(landmarkers_by_measure)
    if errors.empty:
        return _TOO_FEW_ROWS_MESSAGE
    errors = errors.sort_values(kind="stable")
    reported_names = {*errors.index[:2], "linear", "forest"}
    best, *others = (
        f"{LANDMARKERS[name].title} ({errors[name]:.3f})"
        for name in errors.index
        if name in reported_names
    )
    return f"In quick trials on this table, {best} did best, ahead of {join_with_and(others)}."


def _describe_partitions(measures: pd.Series) -> str:
    cluster_counts = {
        title: measures[f"structure.{name}_clusters"] for name, (title, _) in PARTITIONS.items()
    }
    phrases = [f"{count:.0f} by {title}" for title, count in cluster_counts.items() if count > 0]
    if not phrases:
        return _TOO_FEW_ROWS_MESSAGE
    return f"Quick trials on this table find so many clusters: {join_with_and(phrases)}."


def _describe_attributions(context: ExplanationContext) -> Iterator[str]:
    attributions = context.attributions
    has_effect = attributions["effect"] > _MIN_REPORTED_EFFECT
    is_atypical = (attributions["share_below"] - 0.5).abs() > 0.15
    clauses = [
        _describe_atypical_measure(str(name), row["value"], row["share_below"])
        for name, row in attributions[has_effect & is_atypical].head(3).iterrows()
    ]
    if clauses:
        choice, alternative = context.comparison_pair
        if choice != context.best:
            choice += ", the choice before verifying,"
        yield f"What most favours {choice} over {alternative}: {'; '.join(clauses)}."


def _describe_atypical_measure(name: str, value: float, fraction_below: float) -> str:
    group, _, short_name = name.partition(".")
    is_high = fraction_below > 0.5
    fraction = max(fraction_below, 1 - fraction_below)
    tables = "nearly all known tables" if fraction > 0.985 else f"{fraction:.0%} of known tables"
    if group == "landmarks":
        comparison = "fell further behind" if is_high else "came closer to"
        return f"{LANDMARKERS[short_name].title} {comparison} the best trials than on {tables}"
    meaning = CATALOGUE[name].meaning.removesuffix(".")
    value_text = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    direction = "above" if is_high else "below"
    return f"{meaning[0].lower()}{meaning[1:]} is {value_text}, {direction} that of {tables}"


def _describe_similar_tables(context: ExplanationContext) -> str:
    """Name the most similar real table of each of the three most similar families."""
    references = context.model.reference_datasets
    indices = np.argsort(-context.similarity_weights, kind="stable")
    indices = indices[references.scored_mask[indices]]
    is_first_of_family = ~pd.Index(references.families[indices]).duplicated()
    phrases = []
    for index in indices[is_first_of_family][:3]:
        name = references.names[index].removesuffix(CLUSTERING_SUFFIX)
        best_algorithm = context.model.algorithms[references.errors[index].argmin()]
        phrases.append(f"{quote(name)} ({best_algorithm})")
    tables = join_with_and(phrases)
    return f"The known tables that behave most like it, with what won there: {tables}."


def _describe_single_best(context: ExplanationContext) -> str:
    single_best = context.model.single_best
    errors = context.ranking["error"]
    if single_best == context.best:
        return f"{single_best} is also the best on average over the known tables."
    subject = f"{single_best}, the best on average over the known tables,"
    if np.isinf(errors[single_best]):
        return f"{subject} is expected to fail here."
    return (
        f"{subject} is expected to reach {errors[single_best]:.3f} here, "
        f"against {errors[context.best]:.3f} for {context.best}."
    )
