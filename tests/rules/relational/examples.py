"""Facts and graphs that the tests of the relational learners share."""

import networkx as nx
import numpy as np

FAMILY = {"parent": [(1, 2), (1, 3), (2, 4), (3, 5)], "grandparent": [(1, 4), (1, 5)]}
GRANDPARENT_CLAUSE = "grandparent(A,B) :- parent(A,C), parent(C,B)."


def make_path_graph(labels):
    graph = nx.path_graph(len(labels), nx.DiGraph)
    nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
    return graph


def make_word_graphs():
    """Make a path for each of 80 random words. Its class is whether the word contains "xy"."""
    letters = np.random.default_rng(0).choice(list("aabxy"), (80, 8))
    words = list(map("".join, letters))
    return list(map(make_path_graph, words)), np.array(["xy" in word for word in words])
