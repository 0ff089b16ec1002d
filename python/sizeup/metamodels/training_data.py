"""The content of a knowledge base for one task and metric, as aligned frames."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sizeup.datasets.collection import ARTIFICIAL_COLLECTIONS
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.measures.engine.registry import Measure
from sizeup.measures.presets import BUILT_IN_NAMES, select_applicable
from sizeup.metamodels.error_scale import ErrorScale, get_stored_metric
from sizeup.metamodels.failures import penalise_failures
from sizeup.portfolio.registry import get_portfolio
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote, quote_list


def list_input_measures(task: str) -> list[Measure]:
    """Return the meta-model's measures. A user's are excluded: a knowledge base may lack them."""
    default_measures = select_applicable(["default"], task)
    return [measure for measure in default_measures if measure.name in BUILT_IN_NAMES]


@dataclass(frozen=True, eq=False)
class MetaTrainingData:
    """A row for each table. A failed run has an infinite raw error and its row's longest time."""

    task: str
    error_scale: ErrorScale
    tables: pd.DataFrame
    measures: pd.DataFrame
    raw_errors: pd.DataFrame
    fit_seconds: pd.DataFrame

    @classmethod
    def from_knowledge_base(
        cls, knowledge: KnowledgeBase, task: str, metric: str = "error"
    ) -> MetaTrainingData:
        """Read the algorithms that were run on most tables, and the tables that have all of them.

        A table on which every algorithm failed has no best algorithm, and is excluded.
        """
        metric = get_stored_metric(task, metric)
        tables = knowledge.datasets(task)
        error_scale = ErrorScale.from_knowledge_base(knowledge, task, metric)
        if metric == "error":
            errors = knowledge.scores(task=task)
        else:
            scores = knowledge.scores(metric, task).dropna(axis=1, how="all")
            errors = error_scale.to_error(scores, tables["target_std"])

        portfolio_first = dict.fromkeys([*get_portfolio(task), *errors])
        scored_algorithms = [name for name in portfolio_first if name in errors]
        attempted = knowledge.read_attempted_mask(task)[scored_algorithms]
        attempt_counts = attempted.sum()
        algorithms = attempted.columns[attempt_counts >= attempt_counts.max() / 2]

        measures = knowledge.measures(task)
        is_complete = attempted[algorithms].all(axis=1) & errors[algorithms].notna().any(axis=1)
        names = attempted.index[is_complete].intersection(measures.index)
        if len(names) < 2:
            table_count = format_count(len(names), f"finished {task} table")
            raise InputError(
                f"{quote(knowledge.path, 200)} has {table_count} on which an algorithm succeeded; "
                "a meta-model requires at least 2."
            )
        fit_seconds = knowledge.scores("fit_seconds", task)
        return cls(
            task,
            error_scale,
            tables.loc[names],
            measures.loc[names],
            errors.loc[names, algorithms].fillna(np.inf),
            _fill_missing_with_row_max(fit_seconds.loc[names, algorithms]),
        )

    @classmethod
    def build_for_advice(
        cls, knowledge: KnowledgeBase, task: str, metric: str = "error"
    ) -> MetaTrainingData:
        """Read a row for each sample size of each table, and only `list_input_measures`."""
        _check_versions(knowledge, task)
        data = cls.from_knowledge_base(knowledge.include_all_sizes(), task, metric)
        required_names = [measure.name for measure in list_input_measures(task)]
        missing_names = [name for name in required_names if name not in data.measures]
        if missing_names:
            raise InputError(
                f"{quote(knowledge.path, 200)} lacks the measures {quote_list(missing_names, 3)}. "
                "Run the benchmark again with measures='default'."
            )
        return replace(data, measures=data.measures[required_names])

    def __len__(self) -> int:
        return len(self.tables)

    def take_rows(self, row_mask: BoolArray) -> MetaTrainingData:
        frames = (self.tables, self.measures, self.raw_errors, self.fit_seconds)
        return MetaTrainingData(self.task, self.error_scale, *(frame[row_mask] for frame in frames))

    @cached_property
    def errors(self) -> pd.DataFrame:
        """The errors, with a finite penalty for each failed run."""
        return penalise_failures(self.raw_errors)

    @property
    def real_mask(self) -> BoolArray:
        """Selects the tables that were not generated, or all if every table was."""
        is_generated = self.tables["collection"].isin(ARTIFICIAL_COLLECTIONS).to_numpy()
        return is_generated if is_generated.all() else ~is_generated

    @property
    def scored_mask(self) -> BoolArray:
        """Selects one row for each real table: that of its current sample size."""
        current_mask = self.real_mask & self.tables["is_current"].to_numpy(bool)
        return current_mask if current_mask.any() else self.real_mask

    @property
    def weights(self) -> FloatArray:
        """The row weights. A family's tables are correlated, so n of them weigh sqrt(n) in all."""
        family_sizes = self.tables.groupby(["family", "is_current"])["family"].transform("size")
        return 1 / np.sqrt(family_sizes.to_numpy(dtype=float))

    @property
    def single_best(self) -> str:
        """The algorithm with the lowest mean error on the real tables."""
        return str(self.errors[self.scored_mask].mean().idxmin())


def _fill_missing_with_row_max(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.T.fillna(frame.max(axis=1)).T


def _check_versions(knowledge: KnowledgeBase, task: str) -> None:
    """Raise `InputError` if results are of another version of a built-in algorithm or measure."""
    current_versions = {name: algorithm.version for name, algorithm in get_portfolio(task).items()}
    current_versions |= {measure.name: measure.version for measure in list_input_measures(task)}
    stale_names = {
        name
        for name, version in knowledge.read_versions(task)
        if str(current_versions.get(name, version)) != version
    }
    if stale_names:
        raise InputError(
            f"{quote(knowledge.path, 200)} holds results of other versions of "
            f"{quote_list(sorted(stale_names))}. Run the benchmark again to recompute only those."
        )
