"""Rule learners: decision trees, rough sets, association rules and the cascade model."""

from sizeup.rules import relational
from sizeup.rules.associations import association_rules, frequent_itemsets
from sizeup.rules.cascade_model import Cascade, cascade
from sizeup.rules.discretisation import discretise
from sizeup.rules.dispatch import find_rules
from sizeup.rules.events import event_rules
from sizeup.rules.gini import between_squares, sum_of_squares
from sizeup.rules.reduct_search import core, reducts
from sizeup.rules.roughsets import RoughSet
from sizeup.rules.rule import Rule, Rules
from sizeup.rules.sequences import sequential_patterns
from sizeup.rules.split_scoring import split_scores
from sizeup.rules.tree import RuleTreeClassifier

__all__ = [
    "Cascade",
    "RoughSet",
    "Rule",
    "RuleTreeClassifier",
    "Rules",
    "association_rules",
    "between_squares",
    "cascade",
    "core",
    "discretise",
    "event_rules",
    "find_rules",
    "frequent_itemsets",
    "reducts",
    "relational",
    "sequential_patterns",
    "split_scores",
    "sum_of_squares",
]
