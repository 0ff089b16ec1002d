"""The selection of measures by name, and their order."""

import pytest

import sizeup
from sizeup.measures import select_measures
from tests.support import make_mixed_table, run_python

GROUP_ORDER = [
    "general",
    "distribution",
    "shapes",
    "pca",
    "complexity",
    "statistics",
    "regression_complexity",
    "ho",
    "landmarks",
    "relative",
    "curves",
    "ratios",
    "trees",
    "clusters",
    "information",
    "itemset",
    "model",
    "separation",
    "concept",
    "structure",
]


def test_groups_are_declared_in_fixed_order():
    """The order of declaration sets the order of the meta-model's input columns."""
    assert list(dict.fromkeys(measure.group for measure in select_measures("all"))) == GROUP_ORDER


def test_group_order_is_same_if_last_group_is_imported_first():
    code = """
import sizeup.measures.groups.structure
print(*dict.fromkeys(measure.group for measure in sizeup.measures.select_measures("all")))
"""
    result = run_python("-c", code)
    assert result.stdout.split() == GROUP_ORDER, result.stderr


def test_profile_suggests_nearest_name_if_misspelt():
    with pytest.raises(sizeup.InputError, match="Did you mean 'complexity'"):
        sizeup.profile(make_mixed_table(), measures="complexty")
