"""`Rule` and `Rules`, the result types of every rule learner."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self, SupportsInt, overload

import numpy as np
import pandas as pd

from sizeup import stats
from sizeup.data.notes import Note
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import TextRenderable
from sizeup.rules import view
from sizeup.rules.formatting import format_conjunction
from sizeup.stats.association import compute_rule_metrics
from sizeup.stats.factor_analysis import Components
from sizeup.stats.posthoc import Posthoc
from sizeup.stats.samples import HypothesisTestResult
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error

if TYPE_CHECKING:
    from sizeup.rules.tree import RuleTreeClassifier


class ContingencyTable(NamedTuple):
    """Row counts, by whether a row satisfies a rule's conditions and its conclusion."""

    both: int
    only_conditions: int
    only_then: int
    neither: int

    @classmethod
    def from_totals(
        cls,
        joint_count: SupportsInt,
        condition_count: SupportsInt,
        conclusion_count: SupportsInt,
        row_count: int,
    ) -> Self:
        """Build the table from its first cell and its marginal totals."""
        both = int(joint_count)
        only_conditions = int(condition_count) - both
        only_then = int(conclusion_count) - both
        return cls(both, only_conditions, only_then, row_count - both - only_conditions - only_then)


@dataclass(frozen=True)
class Rule:
    """An implication: if all of `conditions` hold, then all of `then` hold.

    Attributes
    ----------
    conditions, then : tuple
        Items of baskets, or texts such as "age > 30".
    contingency_table : ContingencyTable
        The counts from which every metric is computed.
    details : mapping
        Values that are specific to the learner.
    text : str
        The text of the rule, if it does not have the form "IF ... THEN ...".
    """

    conditions: tuple[Hashable, ...]
    then: tuple[Hashable, ...]
    contingency_table: ContingencyTable
    _find_rows: Callable[[], pd.Index] = field(repr=False, compare=False)
    details: Mapping[str, object] = field(default_factory=dict, compare=False)
    text: str = field(default="", repr=False, compare=False)

    @property
    def rows(self) -> pd.Index:
        """The labels of the rows that satisfy both the conditions and the conclusion."""
        return self._find_rows()

    @property
    def covered(self) -> int:
        """The number of rows that satisfy the conditions."""
        return self.contingency_table.both + self.contingency_table.only_conditions

    @property
    def coverage(self) -> float:
        """The fraction of the rows that satisfy the conditions."""
        return self.covered / sum(self.contingency_table)

    @property
    def accuracy(self) -> float:
        """The confidence: the fraction of the covered rows that satisfy the conclusion."""
        return self.contingency_table.both / self.covered if self.covered else np.nan

    @property
    def metrics(self) -> dict[str, float]:
        """The nine metrics of `sizeup.stats.rule_metrics`."""
        return stats.rule_metrics(*self.contingency_table)

    def __str__(self) -> str:
        conditions = format_conjunction(self.conditions) or "always"
        return self.text or f"IF {conditions} THEN {format_conjunction(self.then)}"


class MetricAnalysis(NamedTuple):
    """An omnibus test, pairwise tests and principal components of the nine rule metrics."""

    friedman: HypothesisTestResult
    wilcoxon: Posthoc
    components: Components


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Sequence[Rule], TextRenderable):
    """An ordered list of rules.

    Attributes
    ----------
    rules : sequence of Rule
    title : str
    findings : sequence of str
        Sentences about the list as a whole.
    notes : sequence of Note
        Notes about the input.
    tree : RuleTreeClassifier or None
        The fitted tree, if the rules are its leaves. One from `find_rules` predicts the texts of
        their conclusions.
    """

    rules: Sequence[Rule]
    title: str = "Rules"
    findings: Sequence[str] = ()
    notes: Sequence[Note] = ()
    tree: RuleTreeClassifier | None = None

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Rules: ...
    def __getitem__(self, index: int | slice) -> Rule | Rules:
        if isinstance(index, slice):
            return replace(self, rules=self.rules[index])
        return self.rules[index]

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The nine metrics, with a row for each rule."""
        return compute_rule_metrics([rule.contingency_table for rule in self])

    def frame(self) -> pd.DataFrame:
        """Tabulate the rules.

        Returns
        -------
        frame : pandas.DataFrame
            A row for each rule: `conditions`, `then`, `count`, `coverage`, metrics and details.
        """
        rows = [
            (rule.conditions, rule.then, rule.contingency_table.both, rule.coverage)
            for rule in self
        ]
        summary = pd.DataFrame(rows, columns=["conditions", "then", "count", "coverage"])
        details = pd.DataFrame([rule.details for rule in self])
        return pd.concat([summary, self.metrics, details], axis=1)

    @entry_point
    def sort(self, by: str) -> Rules:
        """Sort the rules in descending order.

        Parameters
        ----------
        by : str
            A metric, or another numeric column of `frame`.

        Returns
        -------
        rules : Rules
        """
        sorted_values = self._get_column(by).sort_values(ascending=False, kind="stable")
        return self._take_rules(sorted_values.index)

    @entry_point
    def where(self, **minimums: float) -> Rules:
        """Filter the rules, as in `where(confidence=0.9, lift=2)`.

        Parameters
        ----------
        **minimums : float
            The inclusive lower bound of a metric, or of another numeric column of `frame`.

        Returns
        -------
        rules : Rules
        """
        is_selected = np.ones(len(self), bool)
        for name, minimum in minimums.items():
            is_selected &= (self._get_column(name) >= minimum - 1e-12).to_numpy(bool)
        return self._take_rules(np.flatnonzero(is_selected).tolist())

    def analyse(self) -> MetricAnalysis:
        """Compare the metrics over these rules, after Hervás, Romero and Ventura (2004).

        Returns
        -------
        analysis : MetricAnalysis

        Raises
        ------
        InputError
            If fewer than three rules have all of their metrics defined.
        """
        metrics = self.metrics.dropna()
        if len(metrics) < 3:
            raise InputError(
                f"analyse requires three rules whose metrics are all defined; got {len(metrics)}."
            )
        return MetricAnalysis(
            stats.friedman(metrics),
            stats.wilcoxon_holm(metrics),
            stats.principal_components(metrics),
        )

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)

    def _get_column(self, name: str) -> pd.Series:
        if name == "accuracy":
            name = "confidence"
        columns = self.metrics if name in self.metrics else self.frame().select_dtypes("number")
        if name not in columns and self.rules:
            raise build_unknown_name_error("metric", name, columns.columns)
        return columns.get(name, pd.Series(dtype=float))

    def _take_rules(self, indices: Iterable[int]) -> Rules:
        return replace(self, rules=[self.rules[index] for index in indices])
