import json

import networkx as nx
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from sizeup.rules.relational import GraphPatterns, chunk
from tests.rules.relational.examples import make_word_graphs
from tests.support import run_command


@pytest.mark.parametrize("criterion", ["gain", "gini"])
def test_supervised_patterns_predict_the_class_in_a_pipeline(criterion):
    graphs, y = make_word_graphs()
    assert str(chunk(graphs, y, criterion=criterion)[0]) == "x->y"
    model = make_pipeline(GraphPatterns(criterion, max_chunks=3), DecisionTreeClassifier())
    assert cross_val_score(model, graphs, y, cv=2).min() == 1


def test_rules_of_a_node_link_file_have_patterns_as_items(tmp_path):
    graphs, y = make_word_graphs()
    for graph, label in zip(graphs, y, strict=True):
        graph.graph["kind"] = "odd" if label else "plain"
    path = tmp_path / "graphs.json"
    path.write_text(json.dumps([nx.node_link_data(graph, edges="edges") for graph in graphs]))
    result = run_command("rules", path, "--method", "graph", "-t", "kind", "--json")
    best_rule = json.loads(result.stdout)["rules"][0]
    assert best_rule["text"] == "IF has x->y THEN kind = odd"
    assert best_rule["count"] == y.sum()
