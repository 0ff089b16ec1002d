"""Clauses over column summaries that predict the best algorithm (Todorovski and Džeroski 1999)."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sizeup.knowledge.reader import KnowledgeBase
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.rules import relational
from sizeup.rules.rule import Rule
from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_ALGORITHM_GROUPS = {
    "linear": ("ridge", "lasso", "huber", "pls", "logistic", "lda", "naive_bayes", "splines"),
    "tree": (
        "tree",
        "random_forest",
        "extra_trees",
        "hist_boosting",
        "gradient_boosting",
        "adaboost",
        "m5p",
        "bagged_m5p",
    ),
    "smooth": ("svm", "svm_quadratic", "mlp", "knn"),
}
"""No single algorithm is best often enough for a clause's accuracy to exceed one half."""
_NOISE = 0.35
"""The fraction of a clause's tables that may be negative, as the best group is partly random."""


def find_column_rules(
    knowledge: KnowledgeBase, data: MetaTrainingData, holdout_mask: BoolArray, method: str
) -> list[Rule]:
    """Learn clauses for each group of algorithms, and score them on the held-out tables."""
    relations = _build_relations(knowledge, data)
    facts = relational.Facts(relations)
    learn_program = relational.foil if method == "foil" else relational.progol
    names = data.errors.index
    training_mask = ~holdout_mask
    groups = {name: group for group, members in _ALGORITHM_GROUPS.items() for name in members}
    best_groups = data.errors.idxmin(axis=1).astype(str).replace(groups)
    rules = []
    for group in sorted(set(best_groups[training_mask])):
        is_best = (best_groups == group).to_numpy()
        if is_best[training_mask].all():
            continue
        target = f"{group}_wins"
        positives = names[is_best & training_mask]
        negatives = names[~is_best & training_mask]
        program = learn_program(
            relations | {target: positives}, target, negatives, noise=_NOISE, max_length=4
        )
        holdout_labels = is_best[holdout_mask]
        for clause, rule in zip(program.clauses, program.rules, strict=True):
            holdout_examples = facts.encode([(name,) for name in names[holdout_mask]])
            is_covered = clause.covers(facts, holdout_examples)
            true_positives = int((is_covered & holdout_labels).sum())
            false_positives = int((is_covered & ~holdout_labels).sum())
            details = build_holdout_details(holdout_labels, true_positives, false_positives)
            rules.append(replace(rule, details=details))
    min_support = max(3, int(training_mask.sum()) // 20)
    return [rule for rule in rules if rule.contingency_table.both >= min_support]


def build_holdout_details(
    labels: BoolArray | IntArray, true_positives: int, false_positives: int
) -> dict[str, float]:
    """Return a rule's coverage and accuracy on held-out tables, and their base rate."""
    covered_count = true_positives + false_positives
    return {
        "held_out_rows": int(covered_count),
        "held_out_accuracy": float(true_positives / covered_count) if covered_count else np.nan,
        "held_out_base": float(labels.mean()),
    }


def _build_relations(knowledge: KnowledgeBase, data: MetaTrainingData) -> dict[str, pd.DataFrame]:
    """Return relations such as skewness(Table, Column, Value) and rows(Table, Count)."""
    summaries = knowledge.read_column_summaries(data.task)
    summaries = summaries[summaries["dataset"].isin(data.errors.index)]
    if summaries.empty:
        raise InputError(f"{quote(knowledge.path, 200)} has no column summaries for {data.task}.")
    summaries["column"] = summaries["dataset"] + " " + summaries["position"].astype(str)
    relations = {
        str(name): rows[["dataset", "column", "value"]] for name, rows in summaries.groupby("name")
    }
    relations["rows"] = data.tables[["rows_used"]].reset_index()
    relations["columns"] = data.tables[["n_features"]].reset_index()
    return relations
