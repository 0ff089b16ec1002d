"""`winning_rules`: rules that predict when each algorithm is best, tested on held-out families."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sizeup.analysis.column_rules import build_holdout_details, find_column_rules
from sizeup.analysis.meta_learning.targets import SuitabilityTarget
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.landmarking.losses import ALL_LOSSES
from sizeup.metamodels.error_scale import find_tasks_with_metric
from sizeup.metamodels.features import select_landmarks
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.model_selection.folds import assign_family_folds
from sizeup.rules.rule import Rule, Rules
from sizeup.rules.tree import RuleTreeClassifier
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.validation import check_seed

_TOLERANCE = 0.01
_MIN_FAMILY_COUNT = 9
_MIN_WIN_COUNT = 3
_METHODS = ("tree", "foil", "progol")
_ALGORITHM_WIN_DEFINITION = f"To win is to come within {_TOLERANCE:.0%} of the best error."
_GROUP_WIN_DEFINITION = (
    "A kind wins if the best algorithm is of it: linear or additive, of trees, or smooth (kernels, "
    "neighbours and networks). A fact reads as skewness(Table,Column,Value)."
)


@entry_point
def winning_rules(
    knowledge: PathLike | KnowledgeBase | None = None,
    *,
    method: str = "tree",
    task: str | None = None,
    metric: str = "error",
    seed: int = 0,
) -> Rules:
    """Learn rules that predict when each algorithm of a knowledge base is best.

    Parameters
    ----------
    knowledge : str, path-like or KnowledgeBase, default=None
        A file from `sizeup.benchmark`. If None, the shipped one is used.
    method : {"tree", "foil", "progol"}, default="tree"
        With "tree", a rule is the best leaf of a tree of depth 2 on the tables' measures. With
        "foil" or "progol", clauses about single columns predict the best group of algorithms.
    task : str, default=None
        The task to learn rules for. If None, every task of the knowledge base.
    metric : str, default="error"
        The score that the errors come from.
    seed : int, default=0
        The seed of the split of the families.

    Returns
    -------
    rules : Rules
        They are learnt from two thirds of the families. Their details give their accuracy on the
        other third, and the base rate of their conclusion there.

    Raises
    ------
    InputError
        If an argument is invalid, or if the tables are of fewer than 9 families.
    """
    check_seed(seed)
    if method not in _METHODS:
        raise build_unknown_name_error("method for a knowledge base", method, _METHODS)
    if task == "clustering" and method != "tree":
        raise InputError(f"{method=} requires a supervised task; got {task=}.")
    knowledge_base = KnowledgeBase.open(knowledge)
    tasks = find_tasks_with_metric(knowledge_base, task, metric)
    family_count = knowledge_base.datasets(task)["family"].nunique()
    if family_count < _MIN_FAMILY_COUNT:
        raise InputError(
            f"Learning and testing rules requires tables of {_MIN_FAMILY_COUNT} families; "
            f"got {family_count}."
        )
    rules: list[Rule] = []
    for task_name in tasks:
        data = MetaTrainingData.from_knowledge_base(knowledge_base, task_name, metric)
        rules += _find_task_rules(knowledge_base, data.take_rows(data.real_mask), method, seed)
    return _build_rule_set(rules, method)


def find_selection_rules(
    measures: pd.DataFrame, errors: pd.DataFrame, families: pd.Series, seed: int
) -> Rules:
    """Learn a tree rule for each algorithm from a row for each table; none if families are few."""
    holdout_mask = _select_holdout_families(families, seed)
    if holdout_mask is None:
        return _build_rule_set([])
    training_mask = ~holdout_mask
    X = measures.loc[:, measures[training_mask].nunique() > 1].astype(float)
    rules = []
    for name in errors:
        labels = SuitabilityTarget(errors, str(name), _TOLERANCE).training_targets.argmin(axis=1)
        if _MIN_WIN_COUNT <= labels[training_mask].sum() < training_mask.sum():
            rule = _find_best_leaf(X, labels, holdout_mask)
            if rule.conditions:
                rules.append(replace(rule, then=(f"{name} wins",)))
    return _build_rule_set(sorted(rules, key=lambda rule: -rule.metrics["wracc"]))


def _find_task_rules(
    knowledge: KnowledgeBase, data: MetaTrainingData, method: str, seed: int
) -> list[Rule]:
    """Return the rules of one task, each with the task's name."""
    families = data.tables["family"]
    if method == "tree":
        measures = _normalise_landmarks(data.measures)
        rules = find_selection_rules(measures, data.raw_errors, families, seed)
        return [replace(rule, then=(f"{rule.then[0]} in {data.task}",)) for rule in rules]
    holdout_mask = _select_holdout_families(families, seed)
    if data.task == "clustering" or holdout_mask is None:
        return []
    clauses = find_column_rules(knowledge, data, holdout_mask, method)
    return [replace(rule, text=f"{rule} % in {data.task}") for rule in clauses]


def _select_holdout_families(families: pd.Series, seed: int) -> BoolArray | None:
    """Return the mask of a third of the families, or None if there are too few."""
    if families.nunique() < _MIN_FAMILY_COUNT:
        return None
    return assign_family_folds(families, 3, np.random.default_rng(seed))[0]


def _normalise_landmarks(measures: pd.DataFrame) -> pd.DataFrame:
    """Replace the landmarks by their ratios to the best one, which discriminate better."""
    errors = measures[select_landmarks(measures.columns, "")]
    ratios = (errors + 1e-3).div(errors.min(axis=1) + 1e-3, axis=0).add_suffix(" / best")
    landmarks = [name for loss in ALL_LOSSES for name in select_landmarks(measures.columns, loss)]
    return measures.drop(columns=landmarks).join(ratios)


def _find_best_leaf(X: pd.DataFrame, labels: IntArray, holdout_mask: BoolArray) -> Rule:
    training_mask = ~holdout_mask
    min_leaf_size = max(4, int(training_mask.sum()) // 10)
    tree = RuleTreeClassifier("gini", max_depth=2, min_samples_leaf=min_leaf_size, confidence=None)
    tree.fit(X[training_mask], labels[training_mask])
    training_rules = tree.rules(X[training_mask], labels[training_mask], about=1)
    holdout_rules = tree.rules(X[holdout_mask], labels[holdout_mask], about=1)
    best_index = int(training_rules.metrics["wracc"].argmax())
    true_positives, false_positives = holdout_rules[best_index].contingency_table[:2]
    details = build_holdout_details(labels[holdout_mask], true_positives, false_positives)
    return replace(training_rules[best_index], details=details)


def _build_rule_set(rules: list[Rule], method: str = "tree") -> Rules:
    definition = _ALGORITHM_WIN_DEFINITION if method == "tree" else _GROUP_WIN_DEFINITION
    finding = (
        f"{definition} The first three columns are of the tables that a rule was learnt from, and "
        "flatter it. The next three are of families held out: how many tables it covers, its "
        "accuracy, and how often that algorithm wins at all."
    )
    return Rules(rules, "When does each algorithm win?", [finding])
