"""The results of the public functions of `rules` and `cluster` pickle, and have a report."""

import html
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup import cluster, rules
from sizeup.rules import relational

X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["<heat>", "flow"])
Y = (X["<heat>"] > 0).rename("alarm")
TABLE_ARGUMENTS = {"table": X.assign(alarm=Y), "target": "alarm", "cuts": {"<heat>": [0]}}
BASKETS = [["<heat>", "tea"], ["<heat>", "tea"], ["jam"]]
FACTS = {"<heat>": [*"abcdef"], "thing": [*"abcdefghijkl"], "alarm": [*"abcdef"]}


def make_graphs():
    graphs = [nx.path_graph(2) for _ in range(8)]
    for index, graph in enumerate(graphs):
        nx.set_node_attributes(graph, "<heat>" if index % 2 else "cold", "label")
    return graphs


RESULTS = {
    "association_rules": lambda: rules.association_rules(BASKETS),
    "bottom_clause": lambda: relational.bottom_clause(FACTS, "alarm", ("a",)),
    "cascade": lambda: rules.cascade(X, Y),
    "chunk": lambda: relational.chunk(make_graphs()),
    "core": lambda: rules.core(**TABLE_ARGUMENTS),
    "describe": lambda: cluster.describe(X, Y),
    "discretise": lambda: rules.discretise(X, Y),
    "elbow": lambda: cluster.elbow(X, 4),
    "event_rules": lambda: rules.event_rules(X, X["<heat>"].diff().shift() > 1, delay=1),
    "find_rules": lambda: rules.find_rules(X.assign(alarm=Y), "roughset", target="alarm"),
    "foil": lambda: relational.foil(FACTS, "alarm", [*"ghijkl"]),
    "frequent_itemsets": lambda: rules.frequent_itemsets(BASKETS),
    "graph_rules": lambda: relational.graph_rules(make_graphs(), [*"ab"] * 4),
    "linkage": lambda: cluster.linkage(X),
    "progol": lambda: relational.progol(FACTS, "alarm", [*"ghijkl"]),
    "reducts": lambda: rules.reducts(**TABLE_ARGUMENTS),
    "RoughSet": lambda: rules.RoughSet(**TABLE_ARGUMENTS),
    "RuleTreeClassifier": lambda: rules.RuleTreeClassifier().fit(X, Y),
    "sequential_patterns": lambda: rules.sequential_patterns([BASKETS]),
    "split_scores": lambda: rules.split_scores(X, Y),
}


@pytest.mark.parametrize("name", RESULTS)
def test_unpickled_result_has_a_report(tmp_path, name):
    result = pickle.loads(pickle.dumps(RESULTS[name]()))
    sizeup.write_report(result, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    expected = {"elbow": "Distortions", "linkage": "height"}.get(name, "<heat>")
    assert html.escape(expected) in page
    assert "<heat>" not in page


@pytest.mark.parametrize("result", [[1, 2], np.ones((3, 3)), frozenset({1})])
def test_other_collections_have_no_report(tmp_path, result):
    with pytest.raises(sizeup.InputError, match="one of sizeup's results"):
        sizeup.write_report(result, tmp_path / "report.html")


ESTIMATOR_NAMES = sorted(set(cluster.__all__) - {"Clusters", "describe", "elbow", "linkage"})


@pytest.mark.parametrize("name", ESTIMATOR_NAMES)
def test_fitted_estimator_pickles(tmp_path, name):
    arguments = {"OnSample": [cluster.Birch(2), 20], "Density": []}.get(name, [2])
    estimator = getattr(cluster, name)(*arguments)
    X.to_csv(tmp_path / "rows.csv", index=False)
    estimator.fit(tmp_path / "rows.csv" if name == "DiskKMeans" else X)
    restored = pickle.loads(pickle.dumps(estimator))
    if name == "PCA":
        np.testing.assert_array_equal(restored.transform(X), estimator.transform(X))
    else:
        labels = restored.predict(X) if hasattr(restored, "predict") else restored.labels_
        np.testing.assert_array_equal(labels, estimator.labels_)
