"""Every case of the reference results, which come from R, agricolae, PMCMRplus and psych."""

import json
from itertools import combinations

import numpy as np

from sizeup import stats
from sizeup.stats.studentised_range import compute_range_quantile

PROCEDURES = {
    "duncan": stats.duncan,
    "snk": stats.snk,
    "regwq": stats.regwq,
    "bonferroni": stats.bonferroni,
    "tamhane_t2": stats.tamhane,
}


def convert_result(result):
    df = list(result.df) if len(result.df) > 1 else next(iter(result.df), None)
    return {"statistic": result.statistic, "p": result.p_value, "df": df}


def convert_posthoc(posthoc):
    def index_by_pair(matrix):
        return {f"{a}-{b}": matrix.loc[a, b] for a, b in combinations(posthoc.names, 2)}

    statistics = index_by_pair(posthoc.statistics)
    return {"p": index_by_pair(posthoc.p_values), "abs_t": statistics, "abs_q": statistics}


def run_anova(groups):
    result = stats.anova(groups)
    return convert_result(result) | {
        "ss_between": result.ss_between,
        "ss_within": result.ss_within,
        "mse": result.mse,
        "F": result.statistic,
    }


def run_friedman(errors):
    rank_sums = 12 * stats.nemenyi(errors).positions[list(errors)]
    return convert_result(stats.friedman(errors)) | {"rank_sums": rank_sums}


def run_sign_test(errors):
    row = stats.webb_table(errors).loc["C", "B"]
    return {"win_draw_loss": row[["wins", "draws", "losses"]], "p": row["p_value"]}


def compute_critical_ranges(name, groups):
    q = np.array(PROCEDURES[name](groups).critical_values)
    standard_error = np.sqrt(stats.anova(groups).mse / len(groups["A"]))
    return {"q_by_span_from_2": q, "critical_range_by_span_from_2": q * standard_error}


def compute_components(table, rotate):
    components = stats.principal_components(table, 3, rotate=rotate)
    return {"eigenvalues": components.eigenvalues, "loadings": components.loadings}


def compute_rule_metrics(contingency_tables):
    all_metrics = [stats.rule_metrics(*counts) for counts in contingency_tables]
    return [metrics | {"IS": metrics["cosine"]} for metrics in all_metrics]


CASES = {
    "anova": run_anova,
    "levene_mean": lambda groups: convert_result(stats.levene(groups)),
    "levene_median": lambda groups: convert_result(stats.levene(groups, "median")),
    "bartlett": lambda groups: convert_result(stats.bartlett(groups)),
    "welch_anova": lambda groups: convert_result(stats.welch_anova(groups)),
    "tamhane_t2": lambda groups: convert_posthoc(stats.tamhane(groups)),
    "bonferroni": lambda groups: convert_posthoc(stats.bonferroni(groups)),
    "snk_unprotected_p": lambda groups: convert_posthoc(stats.snk(groups)),
    "duncan_unprotected_p": lambda groups: convert_posthoc(stats.duncan(groups)),
    **{
        name: lambda groups, name=name: compute_critical_ranges(name, groups)
        for name in ("snk", "duncan", "regwq")
    },
    "homogeneous_subsets": lambda groups: {
        name: list(map("".join, run(groups).subsets)) for name, run in PROCEDURES.items()
    },
    "shapiro_wilk": lambda groups: {
        name: convert_result(stats.shapiro_wilk(sample)) for name, sample in groups.items()
    },
    "lilliefors": lambda groups: {
        name: convert_result(stats.lilliefors(sample)) for name, sample in groups.items()
    },
    "t_pooled_A_B": lambda groups: convert_result(
        stats.t_test(groups["A"], groups["B"], equal_variances=True)
    ),
    "t_welch_A_B": lambda groups: convert_result(stats.t_test(groups["A"], groups["B"])),
    "t_paired_B_C": lambda errors: convert_result(
        stats.t_test(errors["B"], errors["C"], paired=True)
    ),
    "friedman": run_friedman,
    "nemenyi": lambda errors: convert_posthoc(stats.nemenyi(errors)),
    "wilcoxon_normal_B_C": lambda errors: convert_result(
        stats.wilcoxon(errors["B"], errors["C"], "normal")
    ),
    "wilcoxon_all_pairs_holm": lambda errors: convert_posthoc(
        stats.wilcoxon_holm(errors, method="normal")
    ),
    "wilcoxon_exact": lambda case: convert_result(stats.wilcoxon(case["x"], case["y"])),
    "sign_C_against_B": run_sign_test,
    "geometric_mean_ratio_C_over_B": lambda errors: {
        "ratio": stats.error_ratio(errors["C"], errors["B"])
    },
    "kmo": lambda table: dict(zip(("overall", "per_variable"), stats.kmo(table), strict=True)),
    "bartlett_sphericity": lambda table: convert_result(stats.sphericity(table)),
    "pca_loadings": lambda table: compute_components(table, False),
    "varimax_kaiser": lambda table: (
        compute_components(table, True)
        if "v1" in table
        else {"loadings": stats.varimax(list(table.values()))}
    ),
    "studentized_range_0.95": lambda _: {
        f"df{df}_span_2_to_5": [compute_range_quantile(0.05, span, df) for span in range(2, 6)]
        for df in (24, 25)
    },
    "rule_metrics": compute_rule_metrics,
}


def assert_matches(actual, expected, path):
    """Compare nested results. `path` is the case's id and input, followed by the keys so far."""
    case_id = path[0]
    if isinstance(expected, dict):
        for key, expected_value in expected.items():
            assert_matches(actual[key], expected_value, (*path, key))
    elif isinstance(expected, list) and isinstance(expected[0], dict):
        for index, expected_value in enumerate(expected):
            assert_matches(actual[index], expected_value, (*path, index))
    elif isinstance(expected, list) and isinstance(expected[0], str):
        assert actual == expected, path
    elif case_id == "lilliefors" and path[-1] == "p" and expected > 0.1:
        assert actual > 0.1, path  # Above 0.1, packages use different approximations.
    else:
        uses_range = any(name in case_id for name in ("snk", "duncan", "regwq", "nemenyi", "range"))
        rtol = 1e-5 if uses_range else 1e-6
        atol = 1e-7 if "varimax" in case_id else 1e-9  # R stops rotating at about this angle.
        np.testing.assert_allclose(actual, expected, rtol, atol, err_msg=str(path))


def test_statistics_match_every_reference_case(shared_directory):
    reference = json.loads((shared_directory / "reference/statistics_reference.json").read_text())
    inputs = dict(reference["inputs"])
    for name, groups in reference["inputs"]["groups"].items():
        inputs[f"groups.{name}"] = groups
    for case in reference["cases"]:
        expected = case["expected"]
        if isinstance(expected, dict):
            # agricolae's letters separate groups inside a non-significant range, so the
            # homogeneous subsets are tested instead.
            expected.pop("letters", None)
        actual = CASES[case["id"]](inputs.get(case["input"]))
        assert_matches(actual, expected, (case["id"], case["input"]))
