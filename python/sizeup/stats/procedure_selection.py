"""Selecting the omnibus test and the post hoc procedure whose assumptions the scores satisfy."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.stats import means, pairwise, ranks, studentised_range
from sizeup.stats.arithmetic import is_constant
from sizeup.stats.assumptions import levene, shapiro_wilk
from sizeup.stats.posthoc import Posthoc
from sizeup.stats.samples import HypothesisTestResult, convert_to_groups
from sizeup.utils.arrays import FloatArray, standardise_columns
from sizeup.utils.errors import InputError, build_unknown_name_error

_ASSUMPTION_ALPHA = 0.05
_MIN_DATASET_COUNT = 8
_MIN_RUN_COUNT = 5
_MAX_SHAPIRO_WILK_SIZE = 5000
_EQUAL_VARIANCE_PROCEDURES = {
    "regwq": studentised_range.regwq,
    "snk": studentised_range.snk,
    "duncan": studentised_range.duncan,
    "bonferroni": pairwise.bonferroni,
    "t": pairwise.t_holm,
}
_RANK_PROCEDURES = {
    "wilcoxon": pairwise.wilcoxon_holm,
    "nemenyi": studentised_range.nemenyi,
    "mann_whitney": pairwise.mann_whitney_holm,
}
PROCEDURES = (*_EQUAL_VARIANCE_PROCEDURES, "tamhane", *_RANK_PROCEDURES)


@dataclass(frozen=True)
class ProcedureSelection:
    """The procedure by which algorithms are compared.

    Attributes
    ----------
    procedure : str
        One of `PROCEDURES`.
    paired : bool
        Whether the scores are paired by dataset.
    reason : str
        A sentence that explains the selection.
    checks : tuple of Result
        The tests of assumptions on which it is based.
    """

    procedure: str
    paired: bool
    reason: str
    checks: tuple[HypothesisTestResult, ...] = ()

    @property
    def uses_means(self) -> bool:
        return self.procedure not in _RANK_PROCEDURES

    def run_omnibus_test(self, scores: pd.DataFrame) -> HypothesisTestResult:
        """Test whether any algorithms differ."""
        if scores.shape[1] == 2:
            return self._run_two_sample_test(scores)
        if not self.uses_means:
            return ranks.friedman(scores) if self.paired else ranks.kruskal_wallis(scores)
        if self.procedure == "tamhane":
            return means.welch_anova(scores)
        return means.blocked_anova(scores) if self.paired else means.anova(scores)

    def run_posthoc_tests(self, scores: pd.DataFrame, alpha: float) -> Posthoc:
        """Test which pairs of algorithms differ."""
        if self.procedure == "tamhane":
            return pairwise.tamhane(scores, alpha)
        if self.uses_means:
            return _EQUAL_VARIANCE_PROCEDURES[self.procedure](scores, alpha, paired=self.paired)
        return _RANK_PROCEDURES[self.procedure](scores, alpha)

    def _run_two_sample_test(self, scores: pd.DataFrame) -> HypothesisTestResult:
        x, y = convert_to_groups(scores, min_size=1, allow_infinite=True).values()
        if not self.uses_means:
            return ranks.wilcoxon(x, y) if self.paired else ranks.mann_whitney(x, y)
        return means.t_test(x, y, paired=self.paired, equal_variances=self.procedure != "tamhane")


def select_procedure(
    scores: pd.DataFrame, paired: bool, requested_procedure: str | None
) -> ProcedureSelection:
    """Compare means if the residuals pass as normal, and else ranks. A failed run is infinite."""

    def select_ranks(cause: str, *checks: HypothesisTestResult) -> ProcedureSelection:
        procedure = "wilcoxon" if paired else "mann_whitney"
        return ProcedureSelection(procedure, paired, f"{cause}, so ranks are compared.", checks)

    samples = list(convert_to_groups(scores, min_size=1, allow_infinite=True).values())
    has_failures = any(np.isinf(sample).any() for sample in samples)
    if requested_procedure is not None:
        return _select_requested_procedure(requested_procedure, paired, has_failures)
    if has_failures:
        return select_ranks("A failed run has a rank but no score")
    if min(map(len, samples)) < (_MIN_DATASET_COUNT if paired else _MIN_RUN_COUNT):
        return select_ranks("There are too few scores to check normality")
    residuals = list(means.compute_residuals(scores.to_numpy()).T) if paired else samples
    if any(map(is_constant, [*samples, *residuals])):
        return select_ranks("Some scores or differences are constant")

    normality = _test_normality(residuals, paired)
    normality_text = f"normal (Shapiro-Wilk {format_p_value(normality.p_value)})"
    if normality.p_value <= _ASSUMPTION_ALPHA:
        return select_ranks(f"The residuals are not {normality_text}", normality)

    homogeneity = levene(dict(enumerate(residuals)))
    has_equal_variances = homogeneity.p_value > _ASSUMPTION_ALPHA
    cause = (
        f"The residuals pass as {normality_text}, with "
        f"{'equal' if has_equal_variances else 'unequal'} variances "
        f"(Levene {format_p_value(homogeneity.p_value)})"
    )
    if paired and not has_equal_variances:
        return select_ranks(cause, normality, homogeneity)
    procedure = "t" if has_equal_variances else "tamhane"
    reason = f"{cause}, so means are compared."
    return ProcedureSelection(procedure, paired, reason, (normality, homogeneity))


def _test_normality(residuals: list[FloatArray], paired: bool) -> HypothesisTestResult:
    """Run Shapiro-Wilk on the pooled residuals, standardised for each algorithm."""
    if paired and len(residuals) == 2:
        # The residuals of two algorithms differ only in sign, so pooling would cancel any skew.
        residuals = residuals[:1]
    pooled = np.concatenate(
        [standardise_columns(values) * np.sqrt(len(values)) for values in residuals]
    )
    stride = len(pooled) // _MAX_SHAPIRO_WILK_SIZE + 1
    return shapiro_wilk(pooled[::stride])


def _select_requested_procedure(
    procedure: str, paired: bool, has_failures: bool
) -> ProcedureSelection:
    if procedure not in PROCEDURES:
        raise build_unknown_name_error("procedure", procedure, PROCEDURES)
    if paired and procedure in ("tamhane", "mann_whitney"):
        raise InputError(f"{procedure=} requires independent scores; got paired=True.")
    if not paired and procedure in ("wilcoxon", "nemenyi"):
        raise InputError(f"{procedure=} requires paired scores; got paired=False.")
    reason = f"The procedure {procedure} was asked for."
    if procedure in ("snk", "duncan"):
        reason += " It does not control the family-wise error."
    selection = ProcedureSelection(procedure, paired, reason)
    if selection.uses_means and has_failures:
        raise InputError(
            f"{procedure=} compares means, which are undefined with failed runs. "
            "Set missing='drop' (--missing drop)."
        )
    return selection


def format_p_value(p_value: float) -> str:
    if p_value < 1e-4:
        return "p < 0.0001"
    digit_count = 2 if p_value > 0.1 else 3
    return f"p = {p_value:.{digit_count}g}"
