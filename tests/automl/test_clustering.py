"""Clustering advice and `find_clusters`."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score, homogeneity_score

import sizeup
from sizeup.portfolio.registry import get_portfolio
from tests.support import run_command

GENERATORS = {
    "blobs": lambda seed: datasets.make_blobs(450, 4, centers=3 + seed, random_state=40 + seed),
    "moons": lambda seed: datasets.make_moons(400 + 300 * seed, noise=0.06, random_state=seed),
    "rings": lambda seed: datasets.make_circles(
        500 + 900 * seed, noise=0.04, factor=0.45, random_state=seed
    ),
}


@pytest.mark.parametrize("shape", GENERATORS)
@pytest.mark.parametrize("seed", range(3))
def test_recommended_clusterer_recovers_well_separated_clusters(shape, seed):
    X, y = GENERATORS[shape](seed)
    model = pickle.loads(pickle.dumps(sizeup.recommend(X, task="clustering").estimator()))
    assert adjusted_rand_score(y, model.fit_predict(X)) > 0.95


def make_customer_table(row_count=240):
    rng = np.random.default_rng(0)
    groups = np.resize([0, 0, 1, 2], row_count)
    spend = rng.normal(1000 * (groups + 1), 90).round()
    frame = pd.DataFrame({"id": range(row_count), "spend": spend})
    frame["age"] = rng.normal(np.array([25, 60, 40])[groups], 3).round()
    frame["<b>plan"] = np.array(["basic", "plus", "family"])[groups]
    frame.loc[::50, "age"] = np.nan
    return frame, groups


def test_every_ranked_clusterer_accepts_raw_rows_and_ignores_target():
    frame, groups = make_customer_table()
    advice = sizeup.recommend(frame.assign(y=groups), target="y", task="clustering")
    pd.testing.assert_frame_equal(
        advice.ranking, sizeup.recommend(frame, task="clustering").ranking
    )
    assert len(advice.ranking) >= 8
    for name in advice.ranking.index:
        labels = advice.estimator(name).fit_predict(frame)
        namespace = {}
        exec(advice.code(name), namespace)
        for predicted in (labels, namespace["model"].fit_predict(advice.table.split()[0])):
            # Some split a group, but none may mix two.
            assert homogeneity_score(groups, predicted) > 0.95, name
    with pytest.raises(sizeup.InputError, match="require a supervised task"):
        sizeup.recommend(frame, task="clustering", verify=1)


def test_cluster_command_describes_clusters_and_writes_labels_in_file_order(tmp_path):
    frame, groups = make_customer_table()
    table_path = tmp_path / "customers.csv"
    frame.to_csv(table_path, index=False)
    labels_path = tmp_path / "labels.csv"
    report_path = tmp_path / "report_path.html"
    result = run_command("cluster", table_path, "--out", labels_path, "--report", report_path)
    assert "3 clusters" in result.stdout
    assert "<b>plan = basic (100%)" in result.stdout
    assert "<b>" not in report_path.read_text("utf-8")
    labels = pd.read_csv(labels_path)["cluster"]
    assert adjusted_rand_score(groups, labels) == 1
    assert labels.value_counts().index[0] == 0
    assert run_command("cluster", table_path, "--out", table_path).exit_code == 2
    assert (
        len(json.loads(run_command("cluster", table_path, "-k", 5, "--json").stdout)["clusters"])
        == 5
    )
    assert "takes no k" in run_command("cluster", table_path, "-k", 2, "--method", "hdbscan").stderr
    assert "k must be" in run_command("cluster", table_path, "-k", 0).stderr
    result = run_command("recommend", table_path, "--task", "clustering", "--json")
    assert json.loads(result.stdout)["task"] == "clustering"


def test_recommend_ranks_user_clusterers_from_user_knowledge_base(tmp_path):
    tables = {f"{shape}{seed}": make(seed) for shape, make in GENERATORS.items() for seed in (0, 1)}
    algorithms = ["kmeans", {"dbscan": DBSCAN(0.3)}]
    knowledge = sizeup.benchmark(
        tables, tmp_path / "own.db", task="clustering", algorithms=algorithms, n_jobs=1
    )
    X, y = tables["moons0"]
    expected = adjusted_rand_score(y, DBSCAN(0.3).fit_predict((X - X.mean(0)) / X.std(0)))
    assert knowledge.scores().loc["moons0:clustering", "dbscan"] == pytest.approx(1 - expected)
    advice = sizeup.recommend(
        GENERATORS["moons"](2)[0], task="clustering", knowledge=knowledge, algorithms=algorithms
    )
    assert advice.best == "dbscan"


def test_clustering_excludes_target_passed_as_y_or_index():
    frame = make_customer_table()[0]
    for advice in (
        sizeup.recommend(frame, "<b>plan", task="clustering"),
        sizeup.recommend(frame, target=-1, task="clustering"),
    ):
        assert [feature.name for feature in advice.table.schema.features] == ["spend", "age"]


def make_uneven_blobs():
    """Blobs whose order by position differs from their order by size, and scattered noise."""
    rng = np.random.default_rng(0)
    sizes = {0: 15, 5: 60, 10: 30, 15: 45}
    blobs = [rng.normal(centre, 0.3, (size, 2)) for centre, size in sizes.items()]
    return pd.DataFrame(np.vstack([*blobs, rng.uniform(0, 15, (8, 2))]), columns=["a", "b"])


def make_tied_rows():
    """Eight distinct rows, many of them equally near two centres."""
    return pd.DataFrame(np.random.default_rng(0).choice(["p", "q"], (60, 3)), columns=[*"abc"])


@pytest.mark.parametrize("method", get_portfolio("clustering"))
@pytest.mark.parametrize(("make_frame", "k"), [(make_uneven_blobs, 4), (make_tied_rows, 3)])
def test_model_predicts_the_labels(method, make_frame, k):
    frame = make_frame()
    clusters = sizeup.find_clusters(frame, None if method == "hdbscan" else k, method=method)
    model = pickle.loads(pickle.dumps(clusters)).model
    assert model.predict(frame).tolist() == clusters.labels.tolist()
    assert model[-1].labels_.tolist() == clusters.labels.tolist()
    assert clusters.summary["rows"].is_monotonic_decreasing


def test_identical_rows_share_a_cluster_if_k_exceeds_the_distinct_rows():
    frame = make_tied_rows()
    clusters = sizeup.find_clusters(frame, 10, method="average")
    assert clusters.summary.index.tolist() == list(range(8))
    assert clusters.model.predict(frame).tolist() == clusters.labels.tolist()


def test_model_of_a_sampled_table_predicts_the_labels():
    frame = make_uneven_blobs()
    model = sizeup.find_clusters(frame, 4, method="ward").model
    labels = model.set_params(model__clusterer__max_rows=50).fit_predict(frame)
    assert len(model[-1].clusterer_.sample_) == 50
    assert model.predict(frame).tolist() == labels.tolist()
    assert labels[[15, 105, 75, 0]].tolist() == [0, 1, 2, 3]


def test_model_centres_are_numbered_as_the_described_centres():
    clusters = sizeup.find_clusters(make_uneven_blobs(), 4, method="kprototypes")
    np.testing.assert_allclose(clusters.model[-1].cluster_centers_.astype(float), clusters.centres)


@pytest.mark.parametrize("suffix", [".csv", ".npy"])
def test_model_from_disk_predicts_the_labels(tmp_path, suffix):
    frame = make_uneven_blobs()
    path = (tmp_path / "blobs").with_suffix(suffix)
    if suffix == ".csv":
        frame["side"] = np.where(frame["a"] > 7, "east", "west")
        frame.to_csv(path, index=False)
    else:
        np.save(path, np.ascontiguousarray(frame))
    clusters = pickle.loads(pickle.dumps(sizeup.find_clusters(path, 4, disk=True)))
    assert clusters.model.predict(frame).tolist() == clusters.labels.tolist()
    assert clusters.labels[[15, 105, 75, 0]].tolist() == [0, 1, 2, 3]
    centre_order = clusters.model.cluster_centers_[:, 0].argsort()
    assert centre_order.tolist() == clusters.centres.iloc[:, 0].argsort().tolist()


def test_file_is_scanned_on_disk_if_available_memory_is_low(tmp_path, monkeypatch):
    make_uneven_blobs().to_csv(tmp_path / "blobs.csv", index=False)
    monkeypatch.setattr("sizeup.automl.clustering.get_available_memory", lambda: 10_000)
    assert "on disk" in sizeup.find_clusters(tmp_path / "blobs.csv", 4).findings[0]


def test_n_jobs_reaches_every_step_of_the_model():
    model = sizeup.find_clusters(make_uneven_blobs(), method="single", n_jobs=1).model
    sampler = model[-1].clusterer_
    assert (sampler.n_jobs, sampler.clusterer_.n_jobs) == (1, 1)
