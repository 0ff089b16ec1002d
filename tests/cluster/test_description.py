import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics
from sklearn.preprocessing import scale

import sizeup
from sizeup.cluster import describe


def test_describe_matches_pandas_and_scikit_learn_on_iris():
    frame = datasets.load_iris(as_frame=True).data
    labels = np.repeat(["setosa", "versicolor", "virginica"], 50)
    clusters = describe(frame, labels)
    groups = frame.groupby(labels)
    np.testing.assert_allclose(clusters.centres, groups.mean())
    np.testing.assert_allclose(clusters.spreads, groups.std(ddof=0))
    radii = np.linalg.norm(frame - groups.transform("mean"), axis=1).reshape(3, 50).max(axis=1)
    np.testing.assert_allclose(clusters.summary["radius"], radii)
    quality = clusters.quality
    X = scale(frame)
    assert quality["silhouette"] == pytest.approx(metrics.silhouette_score(X, labels))
    assert quality["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(X, labels))
    ratio = quality["between"] / 2 / (quality["within"] / 147)
    assert ratio == pytest.approx(metrics.calinski_harabasz_score(X, labels))
    assert clusters.rules[0].then == ("cluster = setosa",)
    assert clusters.rules[0].contingency_table == (50, 0, 0, 100)
    assert clusters.summary["nearest"].tolist() == ["versicolor", "virginica", "versicolor"]


def test_describe_reports_modes_and_handles_single_cluster():
    frame = pd.DataFrame({"pet": ["cat", "cat", "dog", None, "dog", "dog"] * 5})
    clusters = describe(frame, [0, 0, 0, 0, 1, 1] * 5)
    assert clusters.frequent.to_numpy().tolist()[0] == [0, "pet", "cat", 0.5, 1 / 3]
    assert clusters.centres["pet"].tolist() == ["cat", "dog"]
    assert "no division" in repr(describe(frame, np.zeros(30)))
    with pytest.raises(sizeup.InputError, match="30 rows needs one label"):
        describe(frame, [0, 1])


def test_describe_accepts_tuple_of_labels():
    frame = pd.DataFrame({"size": [1.5, 2.5, 8.5, 9.5] * 5})
    assert describe(frame, (0, 0, 1, 1) * 5).centres["size"].tolist() == [2, 9]
    with pytest.raises(sizeup.InputError, match="20 rows needs one label"):
        describe(frame, (0, 0, 1, None) * 5)


def test_describe_selects_rule_that_covers_most_of_cluster():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"year": rng.integers(2000, 2016, 4000)})
    frame["city"] = [f"city {number}" for number in rng.integers(30, size=4000)]
    is_late = frame["year"] > 2007
    labels = np.where(is_late & (frame["city"] != "city 3"), "late", "other")
    rule = describe(frame, labels).rules[0]
    assert rule.conditions == ("year > 2007.5",)
    assert rule.rows.equals(frame.index[labels == "late"])
    assert rule.covered == is_late.sum()


def test_findings_do_not_attribute_explicit_k_to_elbow():
    X = datasets.make_blobs(90, random_state=0)[0]
    assert sizeup.find_clusters(X, 2, method="kmeans").findings == [
        "Found by kmeans (with k = 2, as asked)."
    ]
