"""Removal of the rules that their more general forms predict (Srikant and Agrawal 1995)."""

from collections.abc import Iterator, Mapping
from itertools import islice, product
from math import prod

from sizeup.rules.items import Items, Itemset

type RuleSides = tuple[Itemset, Itemset]
"""The conditions and the conclusion of a rule."""


def select_interesting_rules(
    rules: list[RuleSides], supports: Mapping[Itemset, int], items: Items, min_ratio: float
) -> list[RuleSides]:
    """Select rules that reach `min_ratio` times what their closest selected ancestors imply."""

    def count_item_ancestors(rule: RuleSides) -> int:
        return sum(len(items.ancestors.get(item, ())) for side in rule for item in side)

    selected_rules: dict[RuleSides, None] = {}  # An ordered set.
    for rule in sorted(rules, key=count_item_ancestors):  # Ancestors precede their descendants.
        ancestors = [
            ancestor
            for ancestor in _iter_ancestor_rules(rule, items)
            if _sort_sides(ancestor) in selected_rules
        ]
        indirect_ancestors = {
            _sort_sides(indirect)
            for ancestor in ancestors
            for indirect in _iter_ancestor_rules(ancestor, items)
        }
        if all(
            _exceeds_expectation(rule, ancestor, supports, min_ratio)
            for ancestor in ancestors
            if _sort_sides(ancestor) not in indirect_ancestors
        ):
            selected_rules[rule] = None
    return list(selected_rules)


def _exceeds_expectation(
    rule: RuleSides, ancestor: RuleSides, supports: Mapping[Itemset, int], min_ratio: float
) -> bool:
    """Test the support and the confidence of `rule` against those expected from `ancestor`."""
    support, confidence = _compute_support_and_confidence(rule, supports)
    ancestor_support, ancestor_confidence = _compute_support_and_confidence(ancestor, supports)
    condition_fraction = _compute_specialised_fraction(rule[0], ancestor[0], supports)
    conclusion_fraction = _compute_specialised_fraction(rule[1], ancestor[1], supports)
    factor = min_ratio * conclusion_fraction * (1 - 1e-12)
    min_support = factor * condition_fraction * ancestor_support
    return support >= min_support or confidence >= factor * ancestor_confidence


def _compute_support_and_confidence(
    rule: RuleSides, supports: Mapping[Itemset, int]
) -> tuple[int, float]:
    conditions, conclusion = rule
    support = supports[tuple(sorted(conditions + conclusion))]
    return support, support / supports[tuple(sorted(conditions))]


def _compute_specialised_fraction(
    itemset: Itemset, ancestors: Itemset, supports: Mapping[Itemset, int]
) -> float:
    """Multiply the ratios of each item's support to that of its counterpart in `ancestors`."""
    pairs = zip(itemset, ancestors, strict=True)
    return prod(supports[(item,)] / supports[(ancestor,)] for item, ancestor in pairs)


def _sort_sides(rule: RuleSides) -> RuleSides:
    return tuple(sorted(rule[0])), tuple(sorted(rule[1]))


def _iter_ancestor_rules(rule: RuleSides, items: Items) -> Iterator[RuleSides]:
    """Yield `rule` with one or more items replaced, at the same positions, by their ancestors."""

    def generalise_side(side: Itemset) -> Iterator[Itemset]:
        return product(*([item, *items.ancestors.get(item, ())] for item in side))

    conditions, conclusion = rule
    generalised_rules = product(generalise_side(conditions), generalise_side(conclusion))
    return islice(generalised_rules, 1, None)  # The first is `rule` itself.
