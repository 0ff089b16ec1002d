"""The worked examples are Agrawal and Srikant's (1994 to 1996), recomputed by brute force."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sizeup
from sizeup.rules import association_rules, find_rules, frequent_itemsets
from tests.rules.tables import get_confidences, get_counts, iter_subsets

APRIORI_BASKETS = [[1, 3, 4], [2, 3, 5], [1, 2, 3, 5], [2, 5]]
TAXONOMY = {
    "jacket": "outerwear",
    "skipants": "outerwear",
    "outerwear": "clothes",
    "shirt": "clothes",
    "shoes": "footwear",
    "boots": "footwear",
}
BASKET_LISTS = st.lists(st.lists(st.integers(0, 6), max_size=7), min_size=1, max_size=140)


def test_itemsets_and_rules_match_the_apriori_example():
    counts = get_counts(frequent_itemsets(APRIORI_BASKETS, 0.5))
    actual = {"".join(map(str, itemset)): count for itemset, count in counts.items()}
    assert actual == {"1": 2, "2": 3, "3": 3, "5": 3, "13": 2, "23": 2, "25": 3, "35": 2, "235": 2}
    rules = association_rules(APRIORI_BASKETS, 2, 0)
    certain_rules = {((1,), (3,)), ((2,), (5,)), ((5,), (2,)), ((2, 3), (5,)), ((3, 5), (2,))}
    assert len(rules) == 14
    assert set(get_confidences(rules.where(confidence=1))) == certain_rules
    assert next(rule for rule in rules if rule.conditions == (1,)).rows.tolist() == [0, 2]


@given(BASKET_LISTS, st.integers(2, 9), st.integers(1, 7), st.sampled_from([0, 0.5, 0.75]))
def test_itemsets_and_rules_match_brute_force(baskets, min_count, max_length, min_confidence):
    counts = {
        itemset: sum(set(itemset) <= set(basket) for basket in baskets)
        for itemset in iter_subsets(range(7), 1)
    }
    frequent = {
        itemset: count
        for itemset, count in counts.items()
        if count >= min_count and len(itemset) <= max_length
    }
    assert get_counts(frequent_itemsets(baskets, min_count, max_length=max_length)) == frequent
    expected = {
        (conditions, tuple(sorted(set(itemset) - set(conditions)))): count / counts[conditions]
        for itemset, count in frequent.items()
        for conditions in iter_subsets(itemset, 1)
        if conditions != itemset and count >= min_confidence * counts[conditions]
    }
    rules = association_rules(baskets, min_count, min_confidence, max_length=max_length)
    assert get_confidences(rules) == expected


def test_result_is_empty_if_no_itemset_is_frequent():
    for baskets in ([[1], [2]], [[], []], []):
        assert frequent_itemsets(baskets, 0.9).columns.tolist() == ["itemset", "count", "support"]
        assert "No rule" in repr(association_rules(baskets, 0.9).sort("lift"))


def test_unreached_min_support_gives_the_highest_support():
    baskets = [["jam", "tea"], ["tea"], ["ale"]]
    expected = "The highest support is 0.666 (2 of 3 rows), that of 'tea'."
    assert expected in association_rules(baskets, 0.9).findings[0]
    assert expected in find_rules(baskets, "association", min_support=0.9).findings[0]


@pytest.mark.parametrize("search", [frequent_itemsets, association_rules])
def test_exponential_search_raises_at_the_limit(search):
    with pytest.raises(sizeup.InputError, match=r"limit of [\d,]+ itemsets. Raise min_support"):
        search([list(range(80))] * 3, 0.5)


def test_taxonomy_adds_ancestors_and_rejects_cycles():
    baskets = [["shirt"], ["jacket", "boots"], ["skipants", "boots"]]
    baskets += [["shoes"], ["shoes"], ["jacket"]]
    assert len(frequent_itemsets(baskets, 2, taxonomy=TAXONOMY)) == 10
    assert get_confidences(association_rules(baskets, 2, 0.6, taxonomy=TAXONOMY)) == {
        (("outerwear",), ("boots",)): 2 / 3,
        (("outerwear",), ("footwear",)): 2 / 3,
        (("boots",), ("outerwear",)): 1,
        (("boots",), ("clothes",)): 1,
    }
    with pytest.raises(sizeup.InputError, match="its own ancestor"):
        frequent_itemsets(baskets, taxonomy=TAXONOMY | {"clothes": "jacket"})


def test_interest_removes_rules_that_their_ancestor_predicts():
    """The confidence of tea is 1 for oat milk, and 0.5 for the other types."""
    baskets = [[milk, "tea"] for milk in ("cow", "goat", "oat", "oat")] * 5
    baskets += [["cow"], ["goat"]] * 5
    taxonomy = dict.fromkeys(["cow", "goat", "oat"], "milk")
    rules = association_rules(baskets, 2, 0.4, taxonomy=taxonomy, interest=1.3, target="tea")
    assert {rule.conditions for rule in rules} == {("milk",), ("oat",)}


def test_max_support_merges_adjacent_bins():
    people = pd.DataFrame({"age": [23, 25, 29, 34, 38], "cars": [1, 1, 0, 2, 2]})
    people["married"] = ["no", "yes", "no", "yes", "yes"]
    options = {"cuts": {"age": [24, 29, 34]}, "max_support": 0.6}
    lengths = frequent_itemsets(people, 2, **options)["itemset"].map(len)
    assert lengths.value_counts().to_dict() == {1: 9, 2: 10, 3: 2}
    rules = {str(rule): rule for rule in association_rules(people, 2, 0.5, **options)}
    assert len(rules) == 32
    assert rules["IF age > 29 AND married = yes THEN cars = 2"].contingency_table[:2] == (2, 0)
    assert rules["IF age <= 29 THEN cars <= 1"].contingency_table[:2] == (3, 0)


def test_context_adds_virtual_items():
    baskets = [["beer", "chips"]] * 3 + [["beer"], ["beer", "milk"], ["chips", "milk"]]
    context = pd.DataFrame({"day": ["sat"] * 3 + ["mon"] * 3})
    confidences = get_confidences(association_rules(baskets, 2, 0.5, context=context))
    assert confidences[("beer",), ("chips",)] == 3 / 5
    assert confidences[("beer", "day = sat"), ("chips",)] == 1


def test_misspelt_option_raises():
    with pytest.raises(sizeup.InputError, match="min_confidnce"):
        association_rules(APRIORI_BASKETS, min_confidnce=1)
