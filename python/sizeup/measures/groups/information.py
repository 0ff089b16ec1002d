"""Entropies and associations of the discretised columns and target."""

from functools import partial

import numpy as np

from sizeup.data.sample import Sample
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.measures.engine.cache import sampled_rows
from sizeup.measures.engine.citations import RIVOLLI
from sizeup.measures.engine.registry import Undefined, intermediate, measure
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.contingency import (
    CooccurrenceMatrix,
    compute_cooccurrences,
    discretise_column,
    discretise_columns,
)
from sizeup.utils.arrays import FloatArray, IntArray, compute_entropy

unsupervised_vector = partial(vector_measure, citation=RIVOLLI)
supervised_vector = partial(vector_measure, tasks=SUPERVISED_TASKS, citation=RIVOLLI)
supervised_measure = partial(measure, tasks=SUPERVISED_TASKS, citation=RIVOLLI)


@intermediate(discretise_columns, sampled_rows)
def compute_contingency_tables(column_codes: list[IntArray], sample: Sample) -> list[FloatArray]:
    """Compute the joint distribution of each column's levels (rows) and the target's (columns)."""
    if sample.task == "classification":
        target_codes = sample.labels
    else:
        target_codes = discretise_column(sample.y, is_categorical=False)
    target_level_count = target_codes.max() + 1
    tables = []
    for codes in column_codes:
        cell_count = (codes.max() + 1) * target_level_count
        counts = np.bincount(codes * target_level_count + target_codes, minlength=cell_count)
        tables.append(counts.reshape(-1, target_level_count) / len(target_codes))
    return tables


@intermediate(discretise_columns)
def compute_column_entropies(column_codes: list[IntArray]) -> FloatArray:
    return np.array([compute_entropy(np.bincount(codes)) for codes in column_codes])


@intermediate(compute_contingency_tables)
def compute_joint_entropies(tables: list[FloatArray]) -> FloatArray:
    return np.array([compute_entropy(table) for table in tables])


@intermediate(compute_contingency_tables)
def compute_target_entropy(tables: list[FloatArray]) -> float:
    return compute_entropy(tables[0].sum(axis=0))


@intermediate(compute_column_entropies, compute_target_entropy, compute_joint_entropies)
def compute_mutual_information(
    column_entropies: FloatArray, target_entropy: float, joint_entropies: FloatArray
) -> FloatArray:
    information = column_entropies + target_entropy - joint_entropies
    return np.where(information > 1e-12, information, 0.0)


@intermediate(compute_mutual_information)
def compute_mean_information(information: FloatArray) -> float:
    if not information.any():
        raise Undefined("it is infinite: no column tells anything of the target")
    return float(information.mean())


unsupervised_vector(
    "information.attr_ent", compute_column_entropies, meaning="Each column's entropy, in bits."
)(np.asarray)
supervised_vector(
    "information.joint_ent",
    compute_joint_entropies,
    meaning="The joint entropy of each column and the target.",
)(np.asarray)
supervised_vector(
    "information.mut_inf",
    compute_mutual_information,
    meaning="The mutual information of each column and the target.",
)(np.asarray)


@supervised_measure("information.eq_num_attr", compute_target_entropy, compute_mean_information)
def compute_equivalent_column_count(target_entropy: float, mean_information: float) -> float:
    """The number of independent average columns needed to determine the target."""
    return target_entropy / mean_information


@supervised_measure("information.ns_ratio", compute_column_entropies, compute_mean_information)
def compute_noise_signal_ratio(column_entropies: FloatArray, mean_information: float) -> float:
    """The columns' entropy that is not about the target, over that which is."""
    return float(column_entropies.mean()) / mean_information - 1


def _compute_tau(agreement: FloatArray, chance_agreement: FloatArray) -> FloatArray:
    """Compute Goodman and Kruskal's tau, which is 0 for a column with one level."""
    tau = (agreement - chance_agreement) / (1 - chance_agreement).clip(min=1e-6)
    return tau.round(12).clip(min=0)


@supervised_vector("information.class_conc", compute_contingency_tables)
def compute_target_concentration(tables: list[FloatArray]) -> FloatArray:
    """How well the target predicts each column's level, by Goodman and Kruskal's tau."""
    agreement = np.array([(table**2 / table.sum(axis=0)).sum() for table in tables])
    chance_agreement = np.array([(table.sum(axis=1) ** 2).sum() for table in tables])
    return _compute_tau(agreement, chance_agreement)


@unsupervised_vector("information.attr_conc", compute_cooccurrences)
def compute_column_concentration(cooccurrences: CooccurrenceMatrix) -> FloatArray:
    """How well each column predicts each other's level, by Goodman and Kruskal's tau."""
    marginals = np.diag(cooccurrences.fractions)
    offsets = cooccurrences.column_offsets
    agreement_by_level = np.add.reduceat(cooccurrences.fractions**2 / marginals, offsets)
    agreement = np.add.reduceat(agreement_by_level, offsets, axis=1)
    chance_agreement = np.add.reduceat(marginals**2, offsets)[:, None]
    taus = _compute_tau(agreement, chance_agreement)
    off_diagonal_mask = ~np.eye(len(taus), dtype=bool)
    return taus[off_diagonal_mask]
