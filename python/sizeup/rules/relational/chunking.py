"""Graph-based induction (Yoshida and Motoda 1997): linked pairs of nodes are chunked into one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sizeup.data.frames import align_rows
from sizeup.rules.gini import sum_of_squares
from sizeup.utils.arrays import IntArray, compute_entropy
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.validation import check_count

_CRITERIA = ("frequency", "gain", "gini")

type NodeLabel = tuple[int, str]
"""(0, its label) for an original node, and (n, "") for a node of the nth chunk."""


class Pair(NamedTuple):
    """A type of edge: the label of each end, the member of each that it meets, and its label."""

    first_label: NodeLabel
    first_member: int
    second_label: NodeLabel
    second_member: int
    edge_label: str
    is_ring: bool
    """Whether both ends are in the same node."""


@dataclass(frozen=True, eq=False)
class Chunk:
    """A connected pattern that `chunk` finds. `str` gives a notation similar to SMILES.

    Attributes
    ----------
    pair : Pair
        The type of edge whose contraction created it.
    graph : networkx.Graph
        The pattern, with the attribute `label` on nodes and edges.
    counts : ndarray of int
        The number of its node-disjoint occurrences in each graph.
    remaining_node_count : int
        The total number of nodes in all graphs after it was chunked.
    """

    pair: Pair
    graph: nx.Graph
    counts: IntArray
    remaining_node_count: int

    def __str__(self) -> str:
        return _format_graph(self.graph)


class ContractedGraph:
    """A graph under chunking. Each original node is a member of one current node."""

    def __init__(self, graph: nx.Graph, label: str) -> None:
        if not isinstance(graph, nx.Graph):
            raise InputError(f"Expected networkx graphs, not a {type(graph).__name__}.")
        if unlabelled_nodes := [node for node, value in graph.nodes(data=label) if value is None]:
            raise InputError(f"The node {unlabelled_nodes[0]!r} has no attribute {label!r}.")
        self.is_directed = graph.is_directed()
        self.node_labels: dict[Hashable, NodeLabel] = {
            node: (0, str(value)) for node, value in graph.nodes(data=label)
        }
        self._members = {node: [node] for node in graph}
        # By original node, its current node and its index among that node's members.
        self._locations = {node: (node, 0) for node in graph}
        self._edges = {
            edge_index: (start, end, str(value))
            for edge_index, (start, end, value) in enumerate(graph.edges(data=label, default=""))
        }
        self.occurrences = self._find_occurrences()

    def contract_pair(self, pair: Pair, chunk_number: int) -> int:
        """Contract each occurrence of `pair` to a node of the chunk, and return their number."""
        occurrences = self.occurrences.get(pair, [])
        for edge_index, first, second in occurrences:
            del self._edges[edge_index]
            if first != second:
                del self.node_labels[second]
                self._members[first] += self._members.pop(second)
                for member_index, member in enumerate(self._members[first]):
                    self._locations[member] = first, member_index
            self.node_labels[first] = chunk_number, ""
        if occurrences:
            self.occurrences = self._find_occurrences()
        return len(occurrences)

    def _find_occurrences(self) -> dict[Pair, list[tuple[int, Hashable, Hashable]]]:
        """Find node-disjoint occurrences of each pair, greedily in edge order.

        An occurrence is an edge index and the two current nodes.
        """
        labels = self.node_labels
        occurrences = defaultdict(list)
        used_nodes = set()
        for edge_index, (start, end, edge_label) in self._edges.items():
            first, first_member = self._locations[start]
            second, second_member = self._locations[end]
            if not self.is_directed and (labels[second], second_member) < (
                labels[first],
                first_member,
            ):
                first, first_member = self._locations[end]
                second, second_member = self._locations[start]
            is_ring = first == second
            pair = Pair(
                labels[first], first_member, labels[second], second_member, edge_label, is_ring
            )
            if (pair, first) not in used_nodes and (pair, second) not in used_nodes:
                used_nodes.update([(pair, first), (pair, second)])
                occurrences[pair].append((edge_index, first, second))
        return dict(occurrences)


@entry_point
def chunk(
    graphs: Iterable[nx.Graph],
    y: ArrayLike | None = None,
    *,
    criterion: str = "frequency",
    min_count: int = 2,
    max_chunks: int = 50,
    label: str = "label",
) -> list[Chunk]:
    """Repeatedly chunk the best linked pair of nodes. The search is greedy, so it is incomplete.

    Parameters
    ----------
    graphs : networkx.Graph or iterable of networkx.Graph
        Either all directed or all undirected.
    y : array-like, default=None
        The class of each graph.
    criterion : {"frequency", "gain", "gini"}, default="frequency"
        A pair is scored by its frequency, or by how well its presence predicts `y`.
    min_count : int, default=2
        The minimum number of occurrences of a pair.
    max_chunks : int, default=50
        The maximum number of chunks.
    label : str, default="label"
        The attribute that labels nodes and, optionally, edges.

    Returns
    -------
    chunks : list of Chunk
        In the order in which they are chunked.
    """
    if criterion not in _CRITERIA:
        raise build_unknown_name_error("criterion", criterion, _CRITERIA)
    check_count("min_count", min_count, 1)
    check_count("max_chunks", max_chunks, 1)
    if isinstance(graphs, pd.Series):
        y = align_rows(y, graphs.index, "y")
    contracted_graphs = build_contracted_graphs(graphs, label)
    classes = _encode_classes(y, len(contracted_graphs), criterion)
    chunks: list[Chunk] = []
    for chunk_number in range(1, max_chunks + 1):
        pair = _find_best_pair(contracted_graphs, classes, criterion, min_count)
        if pair is None:
            break
        counts = np.array([graph.contract_pair(pair, chunk_number) for graph in contracted_graphs])
        node_count = sum(len(graph.node_labels) for graph in contracted_graphs)
        pattern = _expand_pair(pair, chunks, contracted_graphs[0].is_directed)
        chunks.append(Chunk(pair, pattern, counts, node_count))
    return chunks


def build_contracted_graphs(graphs: Iterable[nx.Graph], label: str) -> list[ContractedGraph]:
    """Prepare one graph, or several, for chunking."""
    if isinstance(graphs, nx.Graph):
        graphs = [graphs]
    contracted_graphs = [ContractedGraph(graph, label) for graph in graphs]
    if len({graph.is_directed for graph in contracted_graphs}) > 1:
        raise InputError("graphs must be all directed or all undirected.")
    return contracted_graphs


def _encode_classes(y: ArrayLike | None, graph_count: int, criterion: str) -> IntArray:
    if criterion == "frequency":
        return np.zeros(graph_count, int)
    if y is None or np.shape(y) != (graph_count,) or pd.isna(np.asarray(y, object)).any():
        raise InputError(f"The criterion {criterion!r} needs a class in y for each graph.")
    return pd.factorize(np.asarray(y))[0]


def _find_best_pair(
    graphs: Sequence[ContractedGraph], classes: IntArray, criterion: str, min_count: int
) -> Pair | None:
    """Find the frequent pair with the lowest impurity, and then the most occurrences."""
    counts: defaultdict[Pair, int] = defaultdict(int)
    supporting_classes = defaultdict(list)
    for graph, class_index in zip(graphs, classes.tolist(), strict=True):
        for pair, occurrences in graph.occurrences.items():
            counts[pair] += len(occurrences)
            supporting_classes[pair].append(class_index)
    class_totals = np.bincount(classes)

    def compute_impurity(pair: Pair) -> float:
        if criterion == "frequency":
            return 0
        class_counts = np.bincount(supporting_classes[pair], minlength=len(class_totals))
        split = np.array([class_counts, class_totals - class_counts])
        if criterion == "gini":
            return round(float(sum_of_squares(split).sum()), 9)
        return round(compute_entropy(split) - compute_entropy(split.sum(axis=1)), 9)

    frequent_pairs = (pair for pair, count in counts.items() if count >= min_count)
    return min(
        frequent_pairs, key=lambda pair: (compute_impurity(pair), -counts[pair], pair), default=None
    )


def _expand_pair(pair: Pair, chunks: list[Chunk], is_directed: bool) -> nx.Graph:
    """Build the graph of original nodes that `pair` stands for."""

    def expand_node(label: NodeLabel) -> nx.Graph:
        chunk_number, text = label
        if chunk_number:
            return chunks[chunk_number - 1].graph.copy()
        graph = nx.DiGraph() if is_directed else nx.Graph()
        graph.add_node(0, label=text)
        return graph

    graph = expand_node(pair.first_label)
    second_node = pair.second_member
    if not pair.is_ring:
        second_node += len(graph)
        graph = nx.disjoint_union(graph, expand_node(pair.second_label))
    graph.add_edge(pair.first_member, second_node, label=pair.edge_label)
    return graph


def _format_graph(graph: nx.Graph) -> str:
    """Format a depth-first tree, with branches in parentheses and numbered ring closures."""
    undirected = graph.to_undirected(as_view=True)

    def rank_root(node: int) -> tuple[int, int, int]:
        in_degree = graph.in_degree(node) if graph.is_directed() else 0
        return in_degree, undirected.degree(node), node

    root = min(undirected, key=rank_root)
    tree = nx.dfs_tree(undirected, root)
    ring_edges = [
        (start, end)
        for start, end in graph.edges
        if not (tree.has_edge(start, end) or tree.has_edge(end, start))
    ]

    def format_edge(start: int, end: int) -> str:
        label = undirected.edges[start, end]["label"]
        text = f"-{label}-" if label.isalnum() else label or "-"
        if not graph.is_directed():
            return text
        return f"{text}>" if graph.has_edge(start, end) else f"<{text}"

    def format_subtree(node: int) -> str:
        text = undirected.nodes[node]["label"]
        for ring_number, (start, end) in enumerate(ring_edges, 1):
            if node == start:
                text += f"{format_edge(start, end)}%{ring_number}"
            elif node == end:
                text += f"%{ring_number}"
        branches = [format_edge(node, child) + format_subtree(child) for child in tree[node]]
        *side_branches, main_branch = branches or [""]
        return text + "".join(f"({branch})" for branch in side_branches) + main_branch

    return format_subtree(root)
