"""Reports of the results that have no layout of their own."""

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup import rules, stats


def make_frame():
    values = np.random.default_rng(0).normal(size=(40, 3))
    return pd.DataFrame(values, columns=["pressure", "notes", "skipped"])


RESULTS = {
    "cascade": (lambda X: rules.cascade(X, X["pressure"] > 0), "IF pressure"),
    "rule": (lambda X: rules.cascade(X, X["pressure"] > 0).rules[0], "confidence"),
    "analysis": (lambda X: rules.cascade(X).candidates().analyse(), "Friedman"),
    "regions": (lambda X: rules.RoughSet(X > 0, "notes").regions("True"), "Boundary"),
    "program": (
        lambda _: rules.relational.foil({"p": list("abcd"), "q": list("abcd")}, "q", list("efgh")),
        "q(A)",
    ),
    "table": (sizeup.read, "40 rows"),
    "anova": (stats.anova, "one-way ANOVA"),
    "posthoc": (stats.t_holm, "pressure"),
    "effect": (lambda X: stats.cohens_d(X["pressure"], X["notes"]), "high"),
    "components": (stats.principal_components, "component_1"),
    "elbow": (lambda X: sizeup.cluster.elbow(X.to_numpy(), 4), "<img"),
    "meta_dataset": (lambda X: sizeup.MetaDataset.of(X, X.abs()), "pressure"),
    "frame": (lambda X: stats.webb_table(X.abs()), "pressure, notes"),
    "labelled_frame": (lambda X: X.add_prefix("<b>").assign(notes=1), "&lt;b&gt;pressure"),
    "series": (lambda X: stats.kmo(X)[1], "pressure"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_write_report_accepts_result(name, tmp_path):
    build_result, expected = RESULTS[name]
    sizeup.write_report(build_result(make_frame()), tmp_path / "report.html")
    assert expected in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("value", [None, "report.html", [], type("Profile", (), {})()])
def test_write_report_raises_for_other_value(value, tmp_path):
    with pytest.raises(sizeup.InputError, match=f"result must be .* got {type(value).__name__}"):
        sizeup.write_report(value, tmp_path / "report.html")
    assert list(tmp_path.iterdir()) == []
