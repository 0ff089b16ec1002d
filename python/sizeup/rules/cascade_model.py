"""The cascade model (Okada 1999, 2000): conditions that strongly shift a distribution."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from sizeup.data.notes import Note
from sizeup.io.read_options import TableLike
from sizeup.rules.discretisation import DiscretisationOptions, DiscretisedTable, discretise
from sizeup.rules.formatting import format_conjunction
from sizeup.rules.gini import sum_of_squares
from sizeup.rules.items import Items
from sizeup.rules.lattice import BSS_TOLERANCE, Lattice, Link
from sizeup.rules.rule import Rule, Rules
from sizeup.rules.search_limits import compute_min_count
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.validation import check_count, check_number, check_optional_count

DEFAULT_LINK_LIMIT = 1_000_000
_MAX_VISIBLE_TERMS = 2
_TITLE = "Cascade rules"


@dataclass(frozen=True, eq=False)
class Cascade:
    """The result of `cascade`.

    Attributes
    ----------
    sets : list of Rules
        The principal rule set, followed by alternative ones. The last condition of a rule is its
        main condition, and the others are its preconditions.
    explained : list of float
        The fraction of `total` that each set explains. NaN without a target.
    total : float
        The target's sum of squares. NaN without a target.
    """

    sets: list[Rules]
    explained: list[float]
    total: float
    _lattice: Lattice
    _links: list[Link]
    _min_term_bss: float

    @property
    def rules(self) -> Rules:
        """The first set, which is empty if no link reaches `min_bss`."""
        return self.sets[0] if self.sets else Rules([], _TITLE, notes=self.notes)

    @property
    def notes(self) -> Sequence[Note]:
        """The notes about the table."""
        return self._lattice.items.notes

    def candidates(self) -> Rules:
        """Return a rule for every link that reaches `min_bss`, in descending order of BSS."""
        rules = [_build_rule(self._lattice, link, self._min_term_bss) for link in self._links]
        return Rules(rules, _TITLE, notes=self.notes)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.sets or [self.rules]))


@entry_point
def cascade(
    table: TableLike | DiscretisedTable,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    min_support: float = 0.1,
    threshold: float = 0.1,
    min_bss: float = 0.01,
    min_term_bss: float = 0.02,
    max_length: int | None = None,
    max_sets: int = 3,
    limit: int = DEFAULT_LINK_LIMIT,
    **options: Unpack[DiscretisationOptions],
) -> Cascade:
    """Find rules of the form IF main condition ADDED ON preconditions THEN a distribution shifts.

    A shift is measured by its between-groups sum of squares (BSS). The BSS thresholds are
    fractions of the row count.

    Parameters
    ----------
    table, y, target, task
        As in `discretise`. Without a target, each rule is about the column that shifts most.
    min_support : float, default=0.1
        The minimum fraction of the rows that a rule covers; above 1, their minimum number.
    threshold : float, default=0.1
        Conditions become preconditions only if the last one added has this BSS for its own column.
        This pruning saves time and can lose rules; 0 disables it.
    min_bss : float, default=0.01
        The minimum BSS of a rule.
    min_term_bss : float, default=0.02
        The minimum BSS of another column for a rule to report that it shifts too.
    max_length : int, default=None
        The maximum number of conditions in a rule.
    max_sets : int, default=3
        The maximum number of rule sets.
    limit : int, default=1_000_000
        The maximum number of links to evaluate.
    **options
        Passed to `discretise`: `bins`, `cuts`, `max_columns` and the read options.

    Returns
    -------
    model : Cascade

    Raises
    ------
    InputError
        If the search exceeds `limit`.
    """
    check_number("threshold", threshold, 0, 1)
    check_number("min_bss", min_bss, 0, 1)
    check_number("min_term_bss", min_term_bss, 0, 1)
    check_optional_count("max_length", max_length)
    check_count("max_sets", max_sets, 1)
    check_count("limit", limit, 1)
    discretised = discretise(table, y, target=target, task=task, **options)
    items = Items.from_table(discretised)
    row_count = len(discretised.index)
    lattice = Lattice(
        items,
        item_attributes=np.asarray(items.attributes),
        min_count=compute_min_count(min_support, row_count),
        min_own_bss=threshold * row_count,
        min_bss=min_bss * row_count,
        max_length=max_length,
        limit=limit,
    )
    links = sorted(lattice.find_links(), key=_compute_sort_key)
    classes = None if discretised.target is None else discretised.target.codes
    total_squares = np.nan if classes is None else float(sum_of_squares(np.bincount(classes)))
    min_term_squares = min_term_bss * row_count

    rule_sets = []
    explained_fractions = []
    remaining_links = links
    for set_number in range(1, max_sets + 1):
        selected_links, groups = _select_links(lattice, remaining_links)
        if not selected_links:
            break
        if classes is None:
            fraction = np.nan
            findings = []
        else:
            fraction = 1 - _compute_within_squares(groups, classes) / total_squares
            findings = [f"These rules explain {fraction:.0%} of the target's sum of squares."]
        rules = [_build_rule(lattice, link, min_term_squares) for link in selected_links]
        rule_sets.append(Rules(rules, f"{_TITLE}, set {set_number}", findings, items.notes))
        explained_fractions.append(fraction)
        remaining_links = [link for link in remaining_links if link not in selected_links]
    return Cascade(rule_sets, explained_fractions, total_squares, lattice, links, min_term_squares)


def _compute_sort_key(link: Link) -> tuple[float, int, tuple[int, ...], int]:
    """Order links by descending BSS, then by length, then by their items."""
    return -round(link.bss, 9), len(link.preconditions), link.itemset, link.shifted_attribute


def _select_links(lattice: Lattice, links: list[Link]) -> tuple[list[Link], IntArray]:
    """Select links greedily, by BSS times the fraction of their rows that is not yet covered.

    Also return the group of each row: the 1-based number of its first selected link, or 0.
    """
    items = lattice.items
    supports = items.count_support([link.itemset for link in links])[:, 0]
    bss_per_row = np.array([link.bss for link in links]) / supports
    min_score = lattice.min_bss - BSS_TOLERANCE
    selected_links = []
    groups = np.zeros(len(items), np.int64)
    candidate_indices = np.arange(len(links))
    while len(candidate_indices):
        uncovered_mask = groups == 0
        itemsets = [links[index].itemset for index in candidate_indices]
        uncovered_counts = items.count_support(itemsets, row_mask=uncovered_mask)[:, 0]
        scores = (bss_per_row[candidate_indices] * uncovered_counts).round(9)
        if scores.max() < max(min_score, BSS_TOLERANCE):
            break
        best_link = links[candidate_indices[scores.argmax()]]
        selected_links.append(best_link)
        support_mask = items.baskets.compute_support_mask(best_link.itemset)
        groups[support_mask & uncovered_mask] = len(selected_links)
        candidate_indices = candidate_indices[scores >= min_score]  # Scores never increase.
    return selected_links, groups


def _compute_within_squares(groups: IntArray, classes: NDArray[np.int32]) -> float:
    """Compute the within-group sum of squares of the classes."""
    class_count = classes.max() + 1
    group_count = groups.max() + 1
    counts = np.bincount(groups * class_count + classes, minlength=group_count * class_count)
    return float(sum_of_squares(counts.reshape(-1, class_count)).sum())


def _build_rule(lattice: Lattice, link: Link, min_term_bss: float) -> Rule:
    items = lattice.items
    item_attributes = lattice.item_attributes
    all_items = np.arange(len(item_attributes))
    counts = items.count_support([link.preconditions, link.itemset], all_items.tolist())
    counts_before, counts_after = counts[:, 1:]
    fractions_before, fractions_after = counts[:, 1:] / counts[:, :1]

    def find_most_increased_item(attribute: int) -> int:
        increases = fractions_after - fractions_before
        return int(np.where(item_attributes == attribute, increases, -np.inf).argmax())

    def format_shift(item: int) -> str:
        return f"{items.names[item]} ({fractions_before[item]:.0%} -> {fractions_after[item]:.0%})"

    # A term is the shift of an attribute that is in neither the conditions nor the conclusion.
    attribute_bss = lattice.compute_bss(counts[:1], counts[1:], all_items)[0]
    attribute_bss[[link.shifted_attribute, *item_attributes[list(link.itemset)]]] = -1
    term_bss = {
        find_most_increased_item(attribute): float(attribute_bss[attribute])
        for attribute in np.argsort(-attribute_bss, kind="stable")
        if attribute_bss[attribute] >= min_term_bss - BSS_TOLERANCE
    }
    conclusion = find_most_increased_item(link.shifted_attribute)

    text = f"IF {items.names[link.main_item]}"
    if link.preconditions:
        text += f" ADDED ON {format_conjunction(items.get_names(link.preconditions))}"
    text += f" THEN {format_shift(conclusion)}"
    for item in list(term_bss)[:_MAX_VISIBLE_TERMS]:
        text += f"; also {format_shift(item)}"

    shifted_items = np.flatnonzero(item_attributes == link.shifted_attribute).tolist()
    details = {
        "bss": float(link.bss),
        "before": {items.names[item]: int(counts_before[item]) for item in shifted_items},
        "after": {items.names[item]: int(counts_after[item]) for item in shifted_items},
        "terms": {items.names[item]: bss for item, bss in term_bss.items()},
    }
    totals = counts_after[conclusion], counts[1, 0], items.supports[conclusion]
    return items.build_rule(link.itemset, (conclusion,), totals, details, text)
