"""Measures from discriminant analysis: how well the columns jointly explain the target."""

from functools import partial

import numpy as np

from sizeup.data.sample import Sample
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.measures.engine.cache import sampled_rows
from sizeup.measures.engine.citations import RIVOLLI
from sizeup.measures.engine.histograms import OVERFLOW_REASON
from sizeup.measures.engine.registry import CLASSIFICATION, Undefined, intermediate, measure
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.class_pairs import ClassRows, split_by_class
from sizeup.measures.intermediates.columns import Columns, sampled_columns
from sizeup.utils.arrays import FloatArray, compute_principal_axes, standardise_columns

discriminant_measure = partial(measure, tasks=SUPERVISED_TASKS, citation=RIVOLLI)


@intermediate(sampled_columns)
def compute_orthonormal_basis(columns: Columns) -> FloatArray:
    """Compute orthonormal columns that span the centred columns."""
    values = standardise_columns(columns.values)
    variances, axes = compute_principal_axes(values)
    return values @ (axes / np.sqrt(variances))


@intermediate(compute_orthonormal_basis, sampled_rows)
def compute_squared_correlations(basis: FloatArray, sample: Sample) -> FloatArray:
    """Compute the squared canonical correlations, descending. For regression, only R squared."""
    if not basis.size:
        raise Undefined("no column varies")
    if sample.task == "regression":
        cross_products = (standardise_columns(sample.y) @ basis)[None]
        correlation_count = 1
    else:
        class_sums = np.array([np.bincount(sample.labels, column) for column in basis.T])
        cross_products = class_sums / np.sqrt(np.bincount(sample.labels))
        correlation_count = sample.n_classes - 1
    squares = np.linalg.svd(cross_products, compute_uv=False)[:correlation_count] ** 2
    return np.where(squares > 1 - 1e-9, 1.0, squares)


@intermediate(compute_squared_correlations)
def compute_canonical_roots(squared_correlations: FloatArray) -> FloatArray:
    """Compute the explained over the unexplained variance in each canonical direction."""
    if squared_correlations[0] == 1:
        raise Undefined("it is infinite: the columns fit the target exactly")
    return squared_correlations / (1 - squared_correlations)


@vector_measure(
    "statistics.can_cor", compute_squared_correlations, tasks=SUPERVISED_TASKS, citation=RIVOLLI
)
def compute_canonical_correlations(squared_correlations: FloatArray) -> FloatArray:
    """Each canonical correlation of the columns with the target."""
    return np.sqrt(squared_correlations)


@discriminant_measure("statistics.n_discriminants", compute_squared_correlations)
def count_discriminants(squared_correlations: FloatArray) -> float:
    """The number of canonical correlations."""
    return len(squared_correlations)


@discriminant_measure("statistics.w_lambda", compute_squared_correlations)
def compute_wilks_lambda(squared_correlations: FloatArray) -> float:
    """Wilks' lambda: 0 if the columns fit the target exactly, and 1 if not at all."""
    return float(np.prod(1 - squared_correlations))


@discriminant_measure("statistics.p_trace", compute_squared_correlations)
def compute_pillai_trace(squared_correlations: FloatArray) -> float:
    """Pillai's trace: the sum of the squared canonical correlations."""
    return float(squared_correlations.sum())


@discriminant_measure("statistics.lh_trace", compute_canonical_roots)
def compute_lawley_hotelling_trace(roots: FloatArray) -> float:
    """The Lawley-Hotelling trace: explained over unexplained variance, summed over directions."""
    return float(roots.sum())


@discriminant_measure("statistics.roy_root", compute_canonical_roots)
def get_roy_root(roots: FloatArray) -> float:
    """Roy's largest root: explained over unexplained variance, in the best direction."""
    return float(roots[0])


@discriminant_measure(
    "statistics.gravity",
    split_by_class,
    sampled_columns,
    tasks=CLASSIFICATION,
    unit_free=False,
    version=2,
)
def compute_gravity(classes: list[ClassRows], columns: Columns) -> float:
    """The distance between the means of the majority and the minority class, averaged over ties."""
    sizes = np.array([len(rows) for rows in classes])
    means = np.array([rows.values.mean(axis=0) for rows in classes])
    distances = []
    with np.errstate(over="ignore"):
        for majority_index in np.flatnonzero(sizes == sizes.max()):
            minority_mask = sizes == sizes.min()
            minority_mask[majority_index] = False
            differences = (means[minority_mask] - means[majority_index]) * columns.scale_factors
            distances.append(np.hypot.reduce(differences, axis=1, initial=0.0).mean())
        mean_distance = np.mean(distances)
    if np.isinf(mean_distance):
        raise Undefined(OVERFLOW_REASON)
    return float(mean_distance)


@discriminant_measure(
    "statistics.sd_ratio", compute_orthonormal_basis, sampled_rows, tasks=CLASSIFICATION
)
def compute_sd_ratio(basis: FloatArray, sample: Sample) -> float:
    """From Box's M: 1 if the classes have equal covariances, and more as these differ."""
    dimension = basis.shape[1]
    degrees_of_freedom = np.bincount(sample.labels) - 1
    if not 0 < dimension <= degrees_of_freedom.min():
        raise Undefined("a class has no more rows than there are columns")
    classes = [basis[sample.labels == label] for label in range(sample.n_classes)]
    covariances = np.array([np.atleast_2d(np.cov(rows.T)) for rows in classes]) * len(basis)
    eigenvalues = np.linalg.eigvalsh(covariances)
    if eigenvalues.min() < 1e-11:
        raise Undefined("within a class, a column is constant or follows from others")
    pooled_covariance = np.average(covariances, axis=0, weights=degrees_of_freedom)
    _, pooled_log_determinant = np.linalg.slogdet(pooled_covariance)
    log_determinants = np.log(eigenvalues).sum(axis=1)
    box_m = degrees_of_freedom @ (pooled_log_determinant - log_determinants)
    bias = (2 * dimension**2 + 3 * dimension - 1) / (6 * (dimension + 1) * (len(classes) - 1))
    bias *= (1 / degrees_of_freedom).sum() - 1 / degrees_of_freedom.sum()
    return float(np.exp((1 - bias) * box_m / (dimension * degrees_of_freedom.sum())))
