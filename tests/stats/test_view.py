import numpy as np
import pytest

import sizeup
from tests.stats.support import make_descending_scores


def test_effect_header_names_the_computed_statistic():
    old = np.linspace(0.5, 0.95, 12)
    new = old + np.r_[0.02, [0.001] * 11]
    scores = {"new": new, "old": old}
    differences = new - old
    pooled_std = np.sqrt(np.var([new, old], axis=1, ddof=1).mean())
    definitions = [
        ("mann_whitney", False, "Cliff's delta", np.sign(new[:, None] - old).mean()),
        ("wilcoxon", True, "paired dominance", np.sign(differences).mean()),
        ("t", False, "Cohen's d", differences.mean() / pooled_std),
        ("t", True, "paired Cohen's d", differences.mean() / differences.std(ddof=1)),
    ]
    for procedure, paired, name, expected in definitions:
        result = sizeup.compare(scores, "higher", procedure=procedure, paired=paired)
        assert f"| {name} (95% interval) |" in result.to_markdown()
        assert result.summary.loc["old", "effect"] == pytest.approx(expected)


@pytest.mark.parametrize(("paired", "header", "count"), [(True, "failures", 5), (False, "runs", 7)])
def test_tables_show_counts_if_scores_are_missing(paired, header, count):
    scores = make_descending_scores(3, 12, step=0.2)
    scores.loc[:4, "m2"] = np.nan
    result = sizeup.compare(scores, "higher", paired=paired)
    assert f"| median | {header} |" in result.to_markdown()
    assert result.to_markdown().splitlines()[-1].split(" | ")[4] == str(count)
    assert result.to_latex().startswith(r"\begin{tabular}{lrrrrrl}")
    assert result.to_latex().splitlines()[-3].split(" & ")[4] == str(count)


def test_tables_escape_markup_in_algorithm_names():
    scores = make_descending_scores(2).set_axis(["a|b_<i>", r"[50%] \input{x}"], axis=1)
    result = sizeup.compare(scores, "higher")
    assert r"| a\|b\_\<i\> |" in result.to_markdown()
    assert r"{[}50\%{]} \textbackslash{}input\{x\} &" in result.to_latex()
