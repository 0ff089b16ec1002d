"""Statistical tests for comparing algorithms. Each is two-sided; see docs/compare.md."""

from sizeup.stats.association import rule_metrics
from sizeup.stats.assumptions import bartlett, levene, lilliefors, shapiro_wilk
from sizeup.stats.comparison import Comparison, compare
from sizeup.stats.effect_sizes import cliffs_delta, cohens_d, error_ratio, webb_table
from sizeup.stats.factor_analysis import kmo, principal_components, sphericity, varimax
from sizeup.stats.means import anova, blocked_anova, corrected_t_test, t_test, welch_anova
from sizeup.stats.pairwise import (
    bonferroni,
    holm,
    mann_whitney_holm,
    t_holm,
    tamhane,
    wilcoxon_holm,
)
from sizeup.stats.ranks import friedman, kruskal_wallis, mann_whitney, sign_test, wilcoxon
from sizeup.stats.studentised_range import duncan, nemenyi, regwq, snk

__all__ = [
    "Comparison",
    "anova",
    "bartlett",
    "blocked_anova",
    "bonferroni",
    "cliffs_delta",
    "cohens_d",
    "compare",
    "corrected_t_test",
    "duncan",
    "error_ratio",
    "friedman",
    "holm",
    "kmo",
    "kruskal_wallis",
    "levene",
    "lilliefors",
    "mann_whitney",
    "mann_whitney_holm",
    "nemenyi",
    "principal_components",
    "regwq",
    "rule_metrics",
    "shapiro_wilk",
    "sign_test",
    "snk",
    "sphericity",
    "t_holm",
    "t_test",
    "tamhane",
    "varimax",
    "webb_table",
    "welch_anova",
    "wilcoxon",
    "wilcoxon_holm",
]
