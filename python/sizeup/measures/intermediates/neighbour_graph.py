"""The graph that joins each row to the same-class rows among its nearest 15%."""

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import sampled_rows
from sizeup.measures.engine.registry import Undefined, intermediate
from sizeup.measures.intermediates.geometry import requested_geometry
from sizeup.utils.arrays import FloatArray

_MAX_GRAPH_BYTES = 4 * 2**30
_MAX_LANCZOS_STEPS = 200


@intermediate(requested_geometry.points, sampled_rows)
def build_class_graphs(points: _core.Points, sample: Sample) -> list[_core.NeighbourGraph]:
    """Build one graph for each class, which takes one bit for each pair of its rows."""
    byte_count = (np.bincount(sample.labels) ** 2).sum() / 8
    if byte_count > _MAX_GRAPH_BYTES:
        raise Undefined(f"its graph would pass {_MAX_GRAPH_BYTES >> 30} GiB: set max_rows")
    neighbour_count = max(1, round(0.15 * len(sample)))
    return [
        points.build_neighbour_graph(sample.labels == label, neighbour_count)
        for label in range(sample.n_classes)
    ]


@intermediate(build_class_graphs)
def compute_degrees(graphs: list[_core.NeighbourGraph]) -> FloatArray:
    return np.concatenate([graph.compute_degrees() for graph in graphs])


@intermediate(build_class_graphs)
def compute_hub_scores(graphs: list[_core.NeighbourGraph]) -> FloatArray:
    """Compute the leading eigenvector, scaled to a maximum of 1, without other classes' zeros."""
    best_eigenvalue = 0.0
    scores = None
    candidates = [(graph.compute_degrees(), graph) for graph in graphs]
    candidates.sort(key=lambda candidate: -candidate[0].max())
    for degrees, graph in candidates:
        if degrees.max() > best_eigenvalue:  # No eigenvalue exceeds the maximum degree.
            eigenvalue, eigenvector = _compute_leading_eigenpair(graph, degrees, best_eigenvalue)
            if eigenvalue > best_eigenvalue * (1 + 1e-9):
                best_eigenvalue = eigenvalue
                scores = np.abs(eigenvector)
    if scores is None:
        raise Undefined("no row is near another of its class")
    return scores / scores.max()


def _compute_leading_eigenpair(
    graph: _core.NeighbourGraph, initial_vector: FloatArray, best_eigenvalue: float
) -> tuple[float, FloatArray]:
    """Run Lanczos's method, with a loose tolerance if the result is below `best_eigenvalue`.

    ARPACK restarts at random, so its choice among components of equal eigenvalue would vary.
    """
    basis = np.empty((_MAX_LANCZOS_STEPS + 1, len(initial_vector)))
    projection = np.zeros((_MAX_LANCZOS_STEPS, _MAX_LANCZOS_STEPS))
    basis[0] = initial_vector / np.linalg.norm(initial_vector)
    for size in range(1, _MAX_LANCZOS_STEPS + 1):
        current_basis = basis[:size]
        product = graph.multiply(basis[size - 1])
        projection[size - 1, :size] = current_basis @ product
        product -= projection[size - 1, :size] @ current_basis
        product -= (current_basis @ product) @ current_basis
        eigenvalues, eigenvectors = np.linalg.eigh(projection[:size, :size])
        norm = np.linalg.norm(product)
        residual = norm * abs(eigenvectors[-1, -1]) / eigenvalues[-1]
        tolerance = 1e-4 if eigenvalues[-1] < 0.98 * best_eigenvalue else 1e-9
        if residual < tolerance:
            break
        basis[size] = product / norm
    return float(eigenvalues[-1]), eigenvectors[:, -1] @ current_basis
