import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from networkx.algorithms import isomorphism

from sizeup.rules.relational import GraphPatterns, chunk
from tests.rules.relational.examples import make_path_graph


def test_chunk_finds_frequent_command_sequences():
    """The example follows Yoshida and Motoda (1997)."""
    lines = ["emacs latex xdvi"] * 2 + ["emacs latex dvi2ps lpr"] * 2 + ["emacs latex dvi2ps"]
    chunks = chunk([make_path_graph(line.split()) for line in lines])
    actual = [
        (str(pattern), pattern.counts.sum(), pattern.remaining_node_count) for pattern in chunks
    ]
    assert actual == [
        ("emacs->latex", 5, 12),
        ("emacs->latex->dvi2ps", 3, 9),
        ("emacs->latex->xdvi", 2, 7),
        ("emacs->latex->dvi2ps->lpr", 2, 5),
    ]
    assert chunk(make_path_graph("aaaaa"))[0].counts.tolist() == [2]


@given(st.integers(0, 1000), st.booleans())
def test_every_chunk_is_a_connected_subgraph_where_it_is_counted(seed, is_directed):
    rng = np.random.default_rng(seed)
    graphs = [nx.gnm_random_graph(7, 9, seed + offset, is_directed) for offset in range(5)]
    for graph in graphs:
        nx.set_node_attributes(graph, dict(enumerate(rng.choice(["a", "b"], 7))), "label")
        edge_labels = {edge: "-="[rng.integers(2)] for edge in graph.edges}
        nx.set_edge_attributes(graph, edge_labels, "label")
    patterns = GraphPatterns(max_chunks=12).fit(graphs)
    count_columns = patterns.transform(graphs).to_numpy().T
    matcher_class = isomorphism.DiGraphMatcher if is_directed else isomorphism.GraphMatcher
    for pattern, counts in zip(patterns.chunks_, count_columns, strict=True):
        assert pattern.counts.tolist() == counts.tolist()
        assert nx.is_connected(pattern.graph.to_undirected())
        for index in np.flatnonzero(counts):
            matcher = matcher_class(graphs[index], pattern.graph, dict.__eq__, dict.__eq__)
            assert matcher.subgraph_is_monomorphic()
