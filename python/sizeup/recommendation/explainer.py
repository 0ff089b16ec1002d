"""Stage 5 of `recommend`: the ranking and its explanation, assembled into `Advice`."""

import pandas as pd

from sizeup.data.notes import Note, remove_pipeline_notes
from sizeup.data.table import Table
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.groups import structure
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.error_distribution import ErrorDistribution
from sizeup.metamodels.error_scale import ERROR_EQUIVALENT_SCALES
from sizeup.metamodels.serialisation import load_meta_model
from sizeup.recommendation.explanation.attribution import compute_attributions
from sizeup.recommendation.explanation.cautions import is_imbalanced, list_cautions
from sizeup.recommendation.explanation.context import ExplanationContext
from sizeup.recommendation.explanation.formatting import join_with_and
from sizeup.recommendation.explanation.hardness import assess_hardness
from sizeup.recommendation.explanation.reasons import list_explanations
from sizeup.recommendation.meta_features import MetaFeatureVector
from sizeup.recommendation.request import AdviceRequest
from sizeup.recommendation.result import Advice
from sizeup.recommendation.subsample import Shape
from sizeup.recommendation.verification import VerificationSummary
from sizeup.utils.arrays import compute_std


def explain_ranking(
    request: AdviceRequest,
    model: BaseMetaModel,
    meta_features: MetaFeatureVector,
    prior: ErrorDistribution,
    verification: VerificationSummary,
) -> Advice:
    """Rank the algorithms by the posterior, and add cautions, explanations and hardness."""
    table = request.table_input.table
    task = request.table_input.task
    measures = meta_features.values
    error_scale = ERROR_EQUIVALENT_SCALES[task].get(request.metric_name, model.error_scale)

    ranking = verification.posterior.compute_ranking()
    ranking["seconds"] = model.predict_fit_seconds(measures, table.n_rows)
    if request.metric_name != "error":
        ranking["score"] = error_scale.to_score(ranking["error"], compute_std(table.y))

    is_verified = bool(verification.mean_errors)
    comparison_pair = _select_comparison_pair(prior, model.single_best)
    context = ExplanationContext(
        table=table,
        model=model,
        measures=measures,
        similarity_weights=prior.similarity_weights,
        ranking=ranking,
        hardness=assess_hardness(measures, ranking["error"].iloc[0], model, is_verified),
        verified_errors=verification.mean_errors,
        comparison_pair=comparison_pair,
        attributions=compute_attributions(model, measures, *comparison_pair),
        balanced_errors=_predict_balanced_errors(request.knowledge_base, model, measures),
    )
    if task == "clustering":
        rows_used = min(table.n_rows, structure.MAX_CLUSTERED_ROWS)
        table_notes = remove_pipeline_notes(table.notes)
    else:
        rows_used = meta_features.shape.row_count
        table_notes = [*table.notes, *_describe_subsample(table, meta_features.shape)]
    return Advice(
        ranking=ranking,
        cautions=list_cautions(context),
        explanations=list_explanations(context),
        comparison_pair=comparison_pair,
        attributions=context.attributions,
        hardness=context.hardness,
        single_best=model.single_best,
        verified=list(verification.mean_errors),
        task=task,
        rows_used=rows_used,
        notes=[*table_notes, *verification.notes],
        table=table,
        read_call_source=request.table_input.read_call_source,
        error_scale=error_scale,
        seed=request.seed,
        algorithms=request.runnable_algorithms,
    )


def _select_comparison_pair(distribution: ErrorDistribution, single_best: str) -> tuple[str, str]:
    """Return the best algorithm and its main alternative, which is itself if all others fail."""
    best, *others = distribution.ranked_algorithms
    alternatives = [name for name in others if name not in distribution.failures]
    if single_best in alternatives:
        return best, single_best
    return best, next(iter(alternatives), best)


def _predict_balanced_errors(
    knowledge: KnowledgeBase, model: BaseMetaModel, measures: pd.Series
) -> pd.Series | None:
    """Return the errors by balanced accuracy, if an imbalanced table is ranked by error rate."""
    if model.error_scale.metric != "error_rate" or not is_imbalanced(measures):
        return None
    balanced_model = load_meta_model(knowledge, model.task, "balanced_accuracy")
    return balanced_model.predict_distribution(measures).compute_ranking()["error"]


def _describe_subsample(table: Table, measured_shape: Shape) -> list[Note]:
    counts = {
        "rows": (measured_shape.row_count, table.n_rows),
        "columns": (measured_shape.column_count, table.n_features),
        "classes": (measured_shape.class_count, len(table.classes)),
    }
    phrases = [
        f"{used:,} of the {total:,} {noun}"
        for noun, (used, total) in counts.items()
        if used < total
    ]
    if not phrases:
        return []
    if measured_shape == Shape.from_sample(table.to_sample()):
        consequence = ". Their learning curves carry the errors to the full size."
    else:
        consequence = ", to keep to the budget. Errors are extrapolated, and intervals are wider."
    return [Note("sample", f"The trials used {join_with_and(phrases)}{consequence}")]
