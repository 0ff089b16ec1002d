"""Stage 4 of `recommend`: updating the predicted errors with cross-validation results."""

from dataclasses import dataclass, field

from sizeup.data.notes import Note
from sizeup.data.sample import MAX_CANONICAL_ROWS
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.error_distribution import ErrorDistribution
from sizeup.model_selection.metrics import resolve_metrics
from sizeup.portfolio.evaluation import ValidationSettings
from sizeup.portfolio.registry import find_algorithm
from sizeup.recommendation.meta_features import MetaFeatureVector, compute_meta_features
from sizeup.recommendation.request import AdviceRequest
from sizeup.recommendation.verification_results import VerificationResults
from sizeup.recommendation.verifier import Verifier
from sizeup.utils.errors import InputError

_MAX_VERIFIED_ROWS = 5000
_PREPARATION_SECONDS_PER_CELL = 3e-7
"""For ordering a table's rows and sending them to a process, which cannot be interrupted."""
_SAMPLE_BUDGET_FRACTION = 0.25
"""The largest fraction of the remaining budget that measuring the verification sample may take."""


@dataclass(frozen=True, eq=False)
class VerificationSummary:
    """The outcome of verification for the full table. The defaults mean that none was run."""

    posterior: ErrorDistribution
    mean_errors: dict[str, float] = field(default_factory=dict)
    """The cross-validated error of each verified algorithm."""
    notes: list[Note] = field(default_factory=list)


def verify_algorithms(
    request: AdviceRequest,
    model: BaseMetaModel,
    meta_features: MetaFeatureVector,
    prior: ErrorDistribution,
    algorithm_count: int,
    verifier: Verifier,
) -> VerificationSummary:
    """Cross-validate the top `algorithm_count` algorithms, and more while a budget lasts."""
    required_names = prior.ranked_algorithms[:algorithm_count]
    results = _verify_on_sample(request, model, meta_features, required_names, verifier)
    row_count = request.table_input.table.n_rows
    row_fraction = len(results.sample) / row_count
    posterior = prior.apply_sample_update(results.prior, results.posterior, row_fraction)
    posterior = results.update_failures(posterior)
    notes = results.notes
    if posterior.failures.issuperset(posterior.algorithms):
        failure_reasons = " ".join(map(str, notes[:3]))
        raise InputError(f"No algorithm is left that does not fail. {failure_reasons}")
    mean_errors = results.mean_errors
    if mean_errors and row_fraction < 1:
        sample_size = f"{len(results.sample):,} of the {row_count:,} rows"
        notes.append(Note("sample", f"The algorithms were verified on {sample_size}."))
    return VerificationSummary(posterior, mean_errors, notes)


def _verify_on_sample(
    request: AdviceRequest,
    model: BaseMetaModel,
    meta_features: MetaFeatureVector,
    required_names: list[str],
    verifier: Verifier,
) -> VerificationResults:
    """Verify on at most `_MAX_VERIFIED_ROWS` rows. A proper subsample gets a prior of its own."""
    table = request.table_input.table
    seed = request.seed
    needs_scorer = request.metric_name == model.error_scale.metric
    metrics = resolve_metrics(request.metric) if needs_scorer else []
    for name in required_names:  # This raises for an algorithm that cannot be run.
        find_algorithm(request.runnable_algorithms, name, required_names)

    sample = table.to_sample()
    cell_count = min(table.n_rows, MAX_CANONICAL_ROWS) * table.n_features
    can_verify = verifier.can_verify(cell_count * _PREPARATION_SECONDS_PER_CELL)
    if can_verify:
        verifier.start_workers()
        sample = sample.subsample_in_canonical_order(_MAX_VERIFIED_ROWS, seed)
        if len(sample) < table.n_rows:
            deadline = verifier.get_deadline(_SAMPLE_BUDGET_FRACTION)
            meta_features = compute_meta_features(sample, seed, verifier.worker_count, deadline)
    prior = model.predict_distribution(meta_features.values)
    prior = prior.add_extrapolation_noise(meta_features.extrapolation_amount, seed)

    validation_settings = ValidationSettings(seed, metrics=metrics)
    results = VerificationResults(prior, model.error_scale, sample, validation_settings)
    if can_verify:
        fit_seconds = model.predict_fit_seconds(meta_features.values, len(sample))
        verifier.run_algorithms(results, request.runnable_algorithms, required_names, fit_seconds)
    else:
        results.add_timeouts(required_names)
    return results
