"""Values whose pandas index is in another order give the result of the ordered ones."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup import cluster, rules
from sizeup.rules import relational

INDEX = pd.Index([f"r{number}" for number in range(40)])
X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), INDEX, ["a", "b"])
Y = (X["a"] > 0).map({True: "high", False: "low"}).rename("level")


def make_graphs():
    graphs = [nx.path_graph(3) for _ in Y]
    for graph, level in zip(graphs, Y, strict=True):
        nx.set_node_attributes(graph, dict(enumerate("CCN" if level == "high" else "CCO")), "label")
    return pd.Series(graphs, INDEX)


def get_plotted_groups(y):
    axes = cluster.PCA(2).fit(X).view(X, y).axes[0]
    return [points.get_offsets().tolist() for points in axes.collections]


CALLS = {
    "describe": lambda y: cluster.describe(X, y).centres.to_dict(),
    "PCA.view": get_plotted_groups,
    "cascade": lambda y: repr(rules.cascade(X, y)),
    "split_scores": lambda y: rules.split_scores(X, y).to_dict(),
    "tree.rules": lambda y: list(rules.RuleTreeClassifier().fit(X, Y).rules(X, y)),
    "graph_rules": lambda y: list(relational.graph_rules(make_graphs(), y)),
    "chunk": lambda y: list(map(str, relational.chunk(make_graphs(), y, criterion="gain"))),
    "context": lambda y: list(rules.association_rules(Y.map(list), 0.3, context=y.to_frame())),
}


@pytest.mark.parametrize("name", CALLS)
def test_values_are_paired_by_index(name):
    assert CALLS[name](Y.sample(frac=1, random_state=0)) == CALLS[name](Y)


def test_shuffled_default_index_raises():
    labels = Y.reset_index(drop=True).sample(frac=1, random_state=0)
    with pytest.raises(sizeup.InputError, match="index of labels"):
        cluster.describe(X.reset_index(drop=True), labels)


def test_list_of_graphs_is_paired_by_position():
    y = Y.set_axis(range(39, -1, -1))
    assert list(relational.graph_rules(list(make_graphs()), y)) == CALLS["graph_rules"](Y)
