"""`compare`: test whether algorithms differ significantly, and which do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.rendering.document import Block
from sizeup.rendering.renderable import TextRenderable
from sizeup.stats import view
from sizeup.stats.effect_sizes import cliffs_delta, cohens_d
from sizeup.stats.posthoc import Posthoc, find_homogeneous_subsets
from sizeup.stats.procedure_selection import ProcedureSelection, format_p_value, select_procedure
from sizeup.stats.ranks import compute_mean_ranks, compute_pooled_ranks
from sizeup.stats.samples import HypothesisTestResult, check_alpha, convert_to_groups
from sizeup.stats.score_tables import NamedColumns, read_scores
from sizeup.utils.argument_types import FileLike, FrameLike, PathLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_count, quote, quote_list
from sizeup.utils.validation import to_list

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LOW_POWER_THRESHOLD = 10
"""With fewer datasets or runs, a note says that the tests have little power."""


@runtime_checkable
class ScoreSource(Protocol):
    """The interface of `KnowledgeBase`, which is in a higher layer than this package."""

    def read_comparison_scores(
        self, metric: str, task: str | None
    ) -> tuple[pd.DataFrame, str, list[Note]]:
        """Return the scores, whether "higher" or "lower" is better, and notes."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(TextRenderable):
    """The result of `compare`.

    Attributes
    ----------
    ranks : pandas.Series
        Mean ranks, best first.
    groups : list of list of str
        Algorithms that do not differ significantly, best first. Groups may overlap.
    different : pandas.DataFrame
        Whether each pair differs significantly.
    summary : pandas.DataFrame
        A row for each algorithm, in the order of `groups`: its `rank`, `mean`, `median` and
        `failures`, and its `effect` size against the first, with the bounds `low` and `high`.
    test : HypothesisTestResult
        The omnibus test of whether any algorithms differ.
    posthoc : Posthoc
        The tests of which pairs differ.
    selection : ProcedureSelection
        The reason for these tests, and the checks of their assumptions.
    scores : pandas.DataFrame
        The scores compared, with a column for each algorithm.
    better : {"higher", "lower"}
        The direction of the scores.
    alpha : float
        The significance level.
    notes : list of Note
        What was detected in the scores, and how it was handled.
    """

    ranks: pd.Series
    groups: list[list[str]]
    different: pd.DataFrame
    summary: pd.DataFrame
    test: HypothesisTestResult
    posthoc: Posthoc
    selection: ProcedureSelection
    scores: pd.DataFrame
    better: str
    alpha: float
    notes: list[Note]

    @property
    def p_value(self) -> float:
        """The p-value of the omnibus test."""
        return self.test.p_value

    @property
    def effect_name(self) -> str:
        """The name of the statistic in `summary["effect"]`."""
        if self.selection.uses_means:
            return "paired Cohen's d" if self.selection.paired else "Cohen's d"
        return "paired dominance" if self.selection.paired else "Cliff's delta"

    @property
    def sentences(self) -> list[str]:
        """The reason for the procedure, and its conclusions."""
        return [self.selection.reason, *self._describe_conclusions()]

    def _describe_conclusions(self) -> Iterator[str]:
        p_value_text = format_p_value(self.p_value)
        test_text = f"{self.test.name} ({p_value_text}) at the {100 * self.alpha:g}% level"
        if self.p_value > self.alpha:
            yield (
                f"No difference is shown by {test_text}. That does not prove the algorithms equal."
            )
            return
        yield f"The algorithms differ, by {test_text}."
        best, *others = self.summary.index
        posthoc_name = self.posthoc.name
        tied_with_best = [name for name in others if not self.different.loc[best, name]]
        if len(self.groups) == 1:
            yield f"But no single pair is told apart by {posthoc_name}."
        elif tied_with_best:
            yield (
                f"{quote(best)} comes first, but {posthoc_name} cannot put it above "
                f"{quote_list(tied_with_best)}."
            )
        else:
            yield f"{quote(best)} is better than every other, by {posthoc_name}."
        for higher, lower in combinations(self.summary.index, 2):
            if self.posthoc.conflicting.loc[higher, lower]:
                yield (
                    f"{quote(lower)} beats {quote(higher)} head to head, without the better mean "
                    "rank. The evidence conflicts, so they are not told apart."
                )

    @entry_point
    def diagram(self, path: PathLike | None = None) -> Figure:
        """Draw a critical-difference diagram of `groups`.

        Parameters
        ----------
        path : str or path-like, default=None
            A file to write, whose suffix sets the format. It replaces only an unedited figure
            that sizeup wrote.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        from sizeup.rendering.plots import draw_and_save
        from sizeup.stats.diagram import plot_critical_difference

        return draw_and_save(lambda: plot_critical_difference(self), path)

    def to_markdown(self) -> str:
        """Return `summary` as a Markdown table."""
        return view.format_markdown(self)

    def to_latex(self) -> str:
        """Return `summary` as a LaTeX tabular, which needs the package booktabs."""
        return view.format_latex(self)

    def to_document(self) -> Iterator[Block]:
        """Return the blocks of the text and HTML output."""
        return view.build_document(self)

    def to_dict(self) -> dict[str, object]:
        """Return the content of the JSON output."""
        return view.build_json_dict(self)


@entry_point
def compare(
    scores: FileLike | FrameLike | ScoreSource,
    better: str | None = None,
    *,
    paired: bool = True,
    alpha: float = 0.05,
    procedure: str | None = None,
    missing: str = "worst",
    algorithm: str | None = None,
    dataset: str | None = None,
    score: str | None = None,
    columns: str | Sequence[str] | None = None,
    metric: str = "error",
    task: str | None = None,
) -> Comparison:
    """Test whether algorithms differ, and which do. The default controls the family-wise error.

    Parameters
    ----------
    scores : frame, dict, path or KnowledgeBase
        A row for each dataset and a column for each algorithm, or a row for each score.
    better : {"higher", "lower"}, default=None
        Required, except for a knowledge base.
    paired : bool, default=True
        If False, the scores are independent repeated runs.
    alpha : float, default=0.05
        The probability of declaring any difference where there is none.
    procedure : str, default=None
        Overrides the selection: "wilcoxon", "nemenyi", "mann_whitney", "t", "bonferroni",
        "tamhane", "regwq", "snk" or "duncan".
    missing : {"worst", "drop"}, default="worst"
        A missing paired score is a failed run. It ranks last, or its dataset is excluded.
    algorithm, dataset, score : str, default=None
        The names of these columns. If None, they are detected.
    columns : list of str, default=None
        The score columns of a wide table. If None, they are detected.
    metric : str, default="error"
        The metric of a knowledge base.
    task : str, default=None
        Restricts a knowledge base to the tables of one task.

    Returns
    -------
    comparison : Comparison
    """
    check_alpha(alpha)
    if missing not in ("worst", "drop"):
        raise build_unknown_name_error("rule for missing scores", missing, ["worst", "drop"])
    if isinstance(scores, ScoreSource):
        if columns is not None:
            raise InputError("columns is for a wide table of scores, not for a knowledge base.")
        table, direction, notes = scores.read_comparison_scores(metric, task)
        if better not in (None, direction):
            raise InputError(f"For {metric=}, {direction} is better; got {better=}.")
        better = direction
    else:
        score_names = None if columns is None else to_list(columns)
        named_columns = NamedColumns(algorithm, dataset, score, score_names)
        table, notes = read_scores(scores, named_columns, paired, better)
    if better not in ("higher", "lower"):
        raise InputError(f"better (--better) must be 'higher' or 'lower', not {better!r}.")
    table = _handle_missing_scores(table, paired, missing, notes)
    _check_sample_size(table, paired, notes)
    return _build_comparison(table, better, paired, alpha, procedure, notes)


def _handle_missing_scores(
    table: pd.DataFrame, paired: bool, missing: str, notes: list[Note]
) -> pd.DataFrame:
    """Drop empty rows and columns, and apply the rule `missing`. Append to `notes`."""
    empty_columns = table.columns[table.isna().all()].tolist()
    if empty_columns:
        message = f"Excluded, for having no score at all: {quote_list(empty_columns)}."
        notes.append(Note("missing", message))
    if np.isnan(table.to_numpy()).any():
        table = table.drop(columns=empty_columns).dropna(how="all")
    missing_count = int(np.isnan(table.to_numpy()).sum())
    if not missing_count:
        return table
    if not paired:
        action = "excluded"
    elif missing == "worst":
        action = "taken for failed runs, which rank last on their dataset"
    else:
        action = "excluded with their whole dataset"
        table = table.dropna()
    notes.append(Note("missing", f"Missing scores ({missing_count:,}) are {action}."))
    return table


def _check_sample_size(table: pd.DataFrame, paired: bool, notes: list[Note]) -> None:
    """Raise `InputError` if there is nothing to compare, and append a note if power is low."""
    if table.shape[1] < 2 or table.empty:
        raise InputError("A comparison needs scores of at least two algorithms on one dataset.")
    size = len(table) if paired else int(table.count().min())
    if size < _LOW_POWER_THRESHOLD:
        size_text = format_count(size, "dataset" if paired else "run")
        message = f"With only {size_text}, the tests have little power to find a difference."
        notes.append(Note("few", message))


def _build_comparison(
    table: pd.DataFrame,
    better: str,
    paired: bool,
    alpha: float,
    procedure: str | None,
    notes: list[Note],
) -> Comparison:
    costs = table if better == "lower" else -table
    if paired:
        costs = costs.fillna(np.inf)
    selection = select_procedure(costs, paired, procedure)
    test = selection.run_omnibus_test(costs)
    posthoc = selection.run_posthoc_tests(costs, alpha)
    different = posthoc.different & ~posthoc.conflicting & (test.p_value <= alpha)
    order = posthoc.positions.index.tolist()

    samples = convert_to_groups(costs, min_size=1, allow_infinite=True)
    ranks = compute_mean_ranks(costs) if paired else compute_pooled_ranks(samples)
    ranks = ranks.sort_values(kind="stable")
    compute_effect = cohens_d if selection.uses_means else cliffs_delta
    best_sample = samples[order[0]]
    effects = [
        compute_effect(samples[name], best_sample, paired=paired, alpha=alpha) for name in order[1:]
    ]
    summary = pd.DataFrame(
        {
            "rank": ranks,
            "mean": table.mean(),
            "median": table.median(),
            "failures": table.isna().sum() if paired else 0,
        }
    ).loc[order]
    summary[["effect", "low", "high"]] = [(0.0, 0.0, 0.0), *effects]
    return Comparison(
        ranks=ranks.rename("rank"),
        groups=find_homogeneous_subsets(order, different),
        different=different.loc[order, order],
        summary=summary.rename_axis("algorithm"),
        test=test,
        posthoc=posthoc,
        selection=selection,
        scores=table,
        better=better,
        alpha=alpha,
        notes=notes,
    )
